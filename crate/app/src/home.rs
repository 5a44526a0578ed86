//! The first screen: a drop zone, the examples, and the saved projects.

use emberlens_client::{Dropped, Model, sentence, suggest};
use emberlens_protocol::Study;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::app::App;
use crate::project::{MODEL_EXTENSION, Project, Step};
use crate::storage::{Listed, Storage, Trouble};
use crate::widgets::{Pick, button, callout, drop_zone, file_picker, keyed, simulated_mark};
use crate::{browser, speed, studies, text};

pub fn home(app: App) -> AnyView {
    let opening = RwSignal::new(false);
    let open_model = move |files: Vec<Dropped>| {
        let Some(file) = files.into_iter().next() else { return };
        opening.set(true);
        spawn_local(async move {
            let loaded = Model::load(file.blob).await;
            // The user may have opened something else meanwhile.
            if opening.try_set(false).is_some() {
                return;
            }
            match loaded {
                Ok(model) => app.create(text::split_extension(&file.name).0, Step::Use).adopt(model),
                Err(error) => app.notice.set(Some(sentence(&error))),
            }
        });
    };
    let start = move |files: Vec<Dropped>| match files.as_slice() {
        [file] if file.name.ends_with(MODEL_EXTENSION) => open_model(files),
        _ => {
            opening.set(true);
            spawn_local(async move {
                let study = suggest(&files).await;
                if opening.try_set(false).is_none() {
                    let project = app.create(&name_for(&files), Step::Data);
                    project.recipe.write().study = study;
                    project.add_files(files);
                }
            });
        }
    };
    let projects = match app.storage.get_untracked() {
        Ok(storage) => saved_projects(app, storage),
        Err(trouble) => callout("warning", trouble.sentence()),
    };
    let hint = "Flame or furnace video, images, folders, a ZIP, or process tables as CSV, text or Excel.";
    view! {
        <main>
            <div class="page home">
                <h1>"From furnace video and process tables to a working model"</h1>
                <p class="lead">
                    "Label, train, and get an honest score. It all runs in this tab: your files never leave this device."
                </p>
                {drop_zone("large", "Drop your files", hint, start)}
                <h2>"Or try an example"</h2>
                <div class="examples">{studies::ALL.map(|screens| (screens.examples)(app))}</div>
                <div class="heading">
                    <h2>"Your projects"</h2>
                    <span class="hint" role="status">{move || opening.get().then_some("Opening…")}</span>
                    {file_picker("Open a model file", Pick::One, open_model)}
                </div>
                {projects}
                <p class="hint"><a href=format!("#/{}", speed::ADDRESS)>"How fast is this computer?"</a></p>
            </div>
        </main>
    }
    .into_any()
}

pub struct Example {
    pub study: Study,
    /// Also the name of its project.
    pub title: &'static str,
    pub hint: &'static str,
    pub simulated: bool,
    /// An SVG, drawn for a square.
    pub illustration: AnyView,
    /// Fills a new project.
    pub open: fn(Project),
}

pub fn example_card(app: App, Example { study, title, hint, simulated, illustration, open }: Example) -> AnyView {
    let start = move |_| {
        let project = app.create(title, Step::Data);
        project.recipe.write().study = study;
        open(project);
    };
    view! {
        <button class="card example" on:click=start>
            {illustration}
            <span class="title">{title}</span>
            <span class="hint">{hint}</span>
            {if simulated { simulated_mark() } else { view! { <span class="hint">"Real data"</span> }.into_any() }}
        </button>
    }
    .into_any()
}

/// The dropped folder, or the first file, as a name for the project.
fn name_for(files: &[Dropped]) -> String {
    let Some(first) = files.first() else { return "Project".into() };
    let stem = text::split_extension(text::file_name(&first.name)).0;
    match first.name.split_once('/') {
        Some((folder, _)) if files.iter().all(|file| file.name.starts_with(folder)) => folder.into(),
        _ if files.len() == 1 => stem.into(),
        _ => format!("{} and {} more", stem, text::number(files.len() - 1)),
    }
}

#[derive(Clone, Copy)]
struct Shelf {
    app: App,
    storage: StoredValue<Storage, LocalStorage>,
    projects: RwSignal<Option<Vec<Listed>>>,
}

impl Shelf {
    /// Makes a change, then lists the projects afresh.
    fn change(self, change: impl AsyncFnOnce(&Storage) -> Result<(), Trouble> + 'static) {
        let storage = self.storage.get_value();
        spawn_local(async move {
            let changed = change(&storage).await;
            let listed = storage.list().await.map(|projects| drop(self.projects.try_set(Some(projects))));
            if let Err(trouble) = changed.and(listed) {
                self.app.notice.set(Some(trouble.sentence().into()));
            }
        });
    }
}

fn saved_projects(app: App, storage: Storage) -> AnyView {
    let shelf = Shelf { app, storage: StoredValue::new_local(storage), projects: RwSignal::new(None) };
    shelf.change(async |_| Ok(()));
    keyed(
        move || shelf.projects.get(),
        move |projects| match projects {
            None => view! { <p class="hint">"Looking for saved projects…"</p> }.into_any(),
            Some(projects) if projects.is_empty() => {
                view! { <p class="hint">"None yet. Projects are saved in this browser as you work."</p> }.into_any()
            }
            Some(projects) => {
                let rows = projects.into_iter().map(|listed| project_row(shelf, listed)).collect_view();
                view! { <ul class="card projects">{rows}</ul> }.into_any()
            }
        },
    )
}

fn project_row(shelf: Shelf, listed: Listed) -> AnyView {
    let when = browser::date(listed.modified);
    let detail = match listed.newer {
        true => "Saved by a newer Emberlens".into(),
        false if listed.frames == 0 => format!("{} · {when}", text::count(listed.files, "file")),
        false => format!("{} · {} · {when}", text::count(listed.files, "file"), text::count(listed.frames, "frame")),
    };
    let stored = StoredValue::new(listed.clone());
    let rename = move || {
        let Listed { id, name, .. } = stored.get_value();
        let answer = window().prompt_with_message_and_default("A new name for the project", &name);
        if let Some(name) = answer.ok().flatten().filter(|name| !name.trim().is_empty()) {
            shelf.change(async move |storage| storage.rename(&id, name.trim()).await);
        }
    };
    let delete = move || {
        let Listed { id, name, .. } = stored.get_value();
        if browser::confirm(&format!("Delete “{name}” with its labels and model? Your own files stay as they are."))
        {
            shelf.change(async move |storage| storage.delete(&id).await);
        }
    };
    view! {
        <li>
            <a href=format!("#/{}", listed.id)>{listed.name}</a>
            {listed.simulated.then(simulated_mark)}
            <span class="hint">{detail}</span>
            {(!listed.newer).then(|| (button("quiet", "Rename", rename), button("quiet", "Delete", delete)))}
        </li>
    }
    .into_any()
}
