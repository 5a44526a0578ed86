//! The saved projects on the first screen, and the choices of how they are kept.

use emberlens_client::tr;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::app::{App, new_id};
use crate::storage::{ProjectSummary, Storage, StorageError, erase_everything};
use crate::widgets::{button, callout, check_box, keyed, simulated_mark};
use crate::{browser, passphrase, text};

pub fn project_list(app: App) -> AnyView {
    let content = move |storage_error| match (storage_error, app.storage.get_untracked()) {
        (_, Ok(storage)) => {
            let label = tr!("Keep new projects in memory only, as on a borrowed laptop");
            let memory_only = check_box(label, move || app.is_memory_only(), move |only| app.set_memory_only(only));
            let lock = browser::is_on_disk().then(|| passphrase::lock_control(app));
            view! { {saved_projects(app, storage)} <div class="heading">{memory_only} <div class="row">{lock} {eraser(app)}</div></div> }.into_any()
        }
        (Some(StorageError::FromDisk), _) => passphrase::form(app, eraser(app)),
        (_, Err(storage_error)) => callout("warning", storage_error.sentence()),
    };
    keyed(move || app.storage.read().as_ref().err().copied(), content)
}

fn eraser(app: App) -> AnyView {
    let erase = move || {
        if browser::confirm(tr!(
            "Erase every project that Emberlens has stored in this browser? This cannot be undone."
        )) {
            spawn_local(async move {
                match erase_everything().await {
                    Ok(()) => location().reload().unwrap_or_default(),
                    Err(StorageError::InAnotherTab) => {
                        app.notice.set(Some(
                            tr!("A project is open in another tab, so nothing was erased. Close it first.").into(),
                        ));
                    }
                    Err(storage_error) => app.notice.set(Some(storage_error.sentence().into())),
                }
            });
        }
    };
    button("quiet", tr!("Erase all stored data"), erase)
}

#[derive(Clone, Copy)]
struct ProjectList {
    app: App,
    storage: StoredValue<Storage, LocalStorage>,
    projects: RwSignal<Option<Vec<ProjectSummary>>>,
}

impl ProjectList {
    /// Makes a change, then lists the projects afresh.
    fn change(self, change: impl AsyncFnOnce(&Storage) -> Result<(), StorageError> + 'static) {
        let storage = self.storage.get_value();
        spawn_local(async move {
            let changed = change(&storage).await;
            let listed = storage.list().await.map(|projects| drop(self.projects.try_set(Some(projects))));
            if let Err(storage_error) = changed.and(listed) {
                self.app.notice.set(Some(storage_error.sentence().into()));
            }
        });
    }
}

fn saved_projects(app: App, storage: Storage) -> AnyView {
    let project_list = ProjectList { app, storage: StoredValue::new_local(storage), projects: RwSignal::new(None) };
    project_list.change(async |_| Ok(()));
    keyed(
        move || project_list.projects.get(),
        move |projects| match projects {
            None => view! { <p class="hint">{tr!("Looking for saved projects…")}</p> }.into_any(),
            Some(projects) if projects.is_empty() => {
                view! { <p class="hint">{tr!("None yet. Projects are saved in this browser as you work.")}</p> }
                    .into_any()
            }
            Some(projects) => {
                let rows = projects.into_iter().map(|listed| project_row(project_list, listed)).collect_view();
                view! { <ul class="card projects">{rows}</ul> }.into_any()
            }
        },
    )
}

fn project_row(project_list: ProjectList, listed: ProjectSummary) -> AnyView {
    let when = browser::date(listed.modified);
    let detail = match listed.newer {
        true => tr!("Saved by a newer Emberlens").into(),
        false if listed.frames == 0 => format!("{} · {when}", text::count(listed.files, tr!("file|files"))),
        false => format!(
            "{} · {} · {when}",
            text::count(listed.files, tr!("file|files")),
            text::count(listed.frames, tr!("frame|frames"))
        ),
    };
    let detail =
        if listed.bytes > 0.0 && !listed.newer { format!("{detail} · {}", text::bytes(listed.bytes)) } else { detail };
    let stored = StoredValue::new(listed.clone());
    let rename = move || {
        let ProjectSummary { id, name, .. } = stored.get_value();
        let answer = window().prompt_with_message_and_default(tr!("A new name for the project"), &name);
        if let Some(name) = answer.ok().flatten().filter(|name| !name.trim().is_empty()) {
            project_list.change(async move |storage| storage.rename(&id, name.trim()).await);
        }
    };
    let duplicate =
        move || project_list.change(async move |storage| storage.duplicate(&stored.get_value().id, &new_id()).await);
    let delete = move || {
        let ProjectSummary { id, name, .. } = stored.get_value();
        if browser::confirm(&tr!("Delete “{name}” with its labels and model? Your own files stay as they are.")) {
            project_list.change(async move |storage| storage.delete(&id).await);
        }
    };
    view! {
        <li>
            <a href=format!("#/{}", listed.id)>{listed.name}</a>
            {listed.simulated.then(simulated_mark)}
            <span class="hint">{detail}</span>
            {(!listed.newer).then(|| (button("quiet", tr!("Rename"), rename), button("quiet", tr!("Duplicate"), duplicate), button("quiet", tr!("Delete"), delete)))}
        </li>
    }
    .into_any()
}
