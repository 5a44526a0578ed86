//! Which project is open, kept in step with the address: `#/<project>/<step>`.

use emberlens_client::{Language, NamedBlob, sentence, tr};
use emberlens_protocol::{Error, Recipe, StudyId};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::project::{Project, Step};
use crate::storage::{Lock, Snapshot, Storage, StorageError};
use crate::{address, browser, lab, language, recipes, speed};

/// The key of the "memory only" setting in the browser's local storage.
const MEMORY_ONLY: &str = "emberlens-memory-only";

#[derive(Clone, Copy, PartialEq)]
pub enum Screen {
    Opening,
    Home,
    Speed,
    Lab(StudyId),
    Project(Project),
}

#[derive(Clone, Copy)]
pub struct App {
    pub screen: RwSignal<Screen>,
    pub language: RwSignal<Language>,
    pub storage: RwSignal<Result<Storage, StorageError>, LocalStorage>,
    /// Whether new projects stay out of storage.
    memory_only: RwSignal<bool>,
    /// A sentence about something that could not be done.
    pub notice: RwSignal<Option<String>>,
    /// A project that has been left, and is still writing its last changes.
    closing: StoredValue<Option<Project>>,
    root: StoredValue<Owner>,
    /// Keeps the open project's signals alive.
    project_owner: StoredValue<Option<Owner>>,
}

impl App {
    pub fn start() -> Self {
        let app = Self {
            screen: RwSignal::new(Screen::Opening),
            language: language::start(),
            storage: RwSignal::new_local(Err(StorageError::Forbidden)),
            memory_only: RwSignal::new(is_memory_only()),
            notice: RwSignal::new(None),
            closing: StoredValue::new(None),
            root: StoredValue::new(Owner::new()),
            project_owner: StoredValue::new(None),
        };
        spawn_local(async move {
            app.storage.set(Storage::open().await);
            app.screen.set(Screen::Home);
            app.follow_address();
        });
        browser::listen("hashchange", move |_: &web_sys::Event| app.follow_address());
        browser::listen("beforeunload", move |event: &web_sys::Event| {
            if app.project().or(app.closing.get_value()).is_some_and(Project::has_unsaved_work) {
                event.prevent_default();
            }
        });
        browser::listen("storage", move |_: &web_sys::Event| app.memory_only.set(is_memory_only()));
        // A file dropped beside a drop zone would otherwise replace the page.
        browser::listen("dragover", web_sys::Event::prevent_default);
        browser::listen("drop", web_sys::Event::prevent_default);
        app
    }

    fn project(self) -> Option<Project> {
        match self.screen.get_untracked() {
            Screen::Project(project) => Some(project),
            _ => None,
        }
    }

    /// Opens a new, empty project.
    pub fn create(self, name: &str, step: Step) -> Project {
        let id = new_id();
        let (project, owner) = self.blank(id.clone(), self.storage_for_new());
        self.notice.set(None);
        project.name.set(name.into());
        project.step.set(step);
        project.spawn(async move { project.start_saving(Lock::take(&id).await) });
        self.show(project, owner);
        project.go(step);
        project
    }

    pub fn create_from(self, recipe: Recipe) {
        self.create(tr!("Project"), Step::Data).recipe.set(recipe);
    }

    /// Opens a project file as a new project.
    pub async fn import(self, file: NamedBlob) {
        self.screen.set(Screen::Opening);
        let (project, owner) = self.blank(new_id(), self.storage_for_new());
        let opened = match Snapshot::from_file(&file).await {
            Ok(snapshot) => project.import(&snapshot).await.map_err(|_| Error::DamagedProject { file: file.name }),
            Err(error) => Err(error),
        };
        if let Err(error) = opened {
            self.notice.set(Some(sentence(&error)));
            return self.screen.set(Screen::Home);
        }
        self.show(project, owner);
        project.go(project.step.get_untracked());
    }

    pub fn is_memory_only(self) -> bool {
        self.memory_only.get()
    }

    /// It holds for every tab, and after a reload.
    pub fn set_memory_only(self, is_on: bool) {
        self.memory_only.set(is_on);
        if let Ok(Some(settings)) = window().local_storage() {
            drop(if is_on { settings.set_item(MEMORY_ONLY, "true") } else { settings.remove_item(MEMORY_ONLY) });
        }
    }

    fn storage_for_new(self) -> Result<Storage, StorageError> {
        if self.memory_only.get_untracked() { Err(StorageError::MemoryOnly) } else { self.storage.get_untracked() }
    }

    fn blank(self, id: String, storage: Result<Storage, StorageError>) -> (Project, Owner) {
        let owner = self.root.with_value(Owner::child);
        (owner.with(|| Project::new(id, &owner, storage, self.notice)), owner)
    }

    fn show(self, project: Project, owner: Owner) {
        self.project_owner.set_value(Some(owner));
        self.screen.set(Screen::Project(project));
    }

    fn follow_address(self) {
        if self.screen.get_untracked() == Screen::Opening {
            return;
        }
        let (id, rest) = address::read();
        match self.project() {
            Some(project) if Some(project.id()) == id => project.step.set(Step::from_key(&rest).unwrap_or_default()),
            Some(project) if !may_leave(project) => project.go(project.step.get_untracked()),
            open => {
                self.screen.set(Screen::Opening);
                spawn_local(self.switch(open));
            }
        }
    }

    async fn switch(self, open: Option<Project>) {
        if let Some(project) = open {
            let was_saving = project.saver.storage_error.get_untracked().is_none();
            self.closing.set_value(Some(project));
            project.close().await;
            self.closing.set_value(None);
            if was_saving && project.saver.storage_error.get_untracked().is_some() {
                // The last writes failed. It stays open, with its warning, so that it can be saved to a file.
                project.relock().await;
                address::replace(&project.address(project.step.get_untracked()));
                return self.screen.set(Screen::Project(project));
            }
            self.project_owner.set_value(None);
        }
        self.notice.set(None);
        // It may have changed again while the project closed.
        let (id, rest) = address::read();
        match id.as_deref() {
            Some(speed::ADDRESS) => return self.screen.set(Screen::Speed),
            Some(lab::ADDRESS) => return self.screen.set(Screen::Lab(lab::study(&rest))),
            Some(recipes::ADDRESS) => {
                // Otherwise going back would make yet another project.
                address::replace("#/");
                match recipes::from_link(&rest) {
                    Ok(recipe) => return self.create_from(recipe),
                    Err(sentence) => self.notice.set(Some(sentence)),
                }
            }
            Some(id) if self.storage.with_untracked(Result::is_ok) => {
                let (project, owner) = self.blank(id.into(), self.storage.get_untracked());
                match project.load().await {
                    Ok(()) => {
                        project.step.update(|stored| *stored = Step::from_key(&rest).unwrap_or(*stored));
                        address::replace(&project.address(project.step.get_untracked()));
                        return self.show(project, owner);
                    }
                    Err(storage_error) => self.notice.set(Some(storage_error.sentence().into())),
                }
            }
            _ => {}
        }
        if !location().hash().unwrap_or_default().is_empty() {
            address::replace("#/");
        }
        self.screen.set(Screen::Home);
    }
}

fn is_memory_only() -> bool {
    window().local_storage().ok().flatten().and_then(|settings| settings.get_item(MEMORY_ONLY).ok()?).is_some()
}

pub fn new_id() -> String {
    format!("{:x}{:06x}", js_sys::Date::now() as u64, (js_sys::Math::random() * 16_777_216.0) as u32)
}

fn may_leave(project: Project) -> bool {
    if project.saver.storage_error.get_untracked().is_some() && project.has_unsaved_work() {
        browser::confirm(tr!("This project is not saved, and leaving it loses the work. Leave it?"))
    } else {
        !untrack(|| project.is_busy())
            || browser::confirm(tr!("Leaving this project stops the work in progress. Leave it?"))
    }
}
