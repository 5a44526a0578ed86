//! The saved projects on the first screen, and the choices of how they are kept.

use emberlens_client::tr;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::app::{App, new_id};
use crate::storage::{Listed, Storage, Trouble, erase_everything};
use crate::widgets::{button, callout, check_box, keyed, simulated_mark};
use crate::{browser, passphrase, text};

pub fn shelf(app: App) -> AnyView {
    let content = move |trouble| match (trouble, app.storage.get_untracked()) {
        (_, Ok(storage)) => {
            let label = tr!("Keep new projects in memory only, as on a borrowed laptop");
            let memory_only = check_box(label, move || app.is_memory_only(), move |only| app.set_memory_only(only));
            let lock = browser::is_on_disk().then(|| passphrase::locker(app));
            view! { {saved_projects(app, storage)} <div class="heading">{memory_only} <div class="row">{lock} {eraser(app)}</div></div> }.into_any()
        }
        (Some(Trouble::FromDisk), _) => passphrase::form(app, eraser(app)),
        (_, Err(trouble)) => callout("warning", trouble.sentence()),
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
                    Err(Trouble::InAnotherTab) => {
                        app.notice.set(Some(
                            tr!("A project is open in another tab, so nothing was erased. Close it first.").into(),
                        ));
                    }
                    Err(trouble) => app.notice.set(Some(trouble.sentence().into())),
                }
            });
        }
    };
    button("quiet", tr!("Erase all stored data"), erase)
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
            None => view! { <p class="hint">{tr!("Looking for saved projects…")}</p> }.into_any(),
            Some(projects) if projects.is_empty() => {
                view! { <p class="hint">{tr!("None yet. Projects are saved in this browser as you work.")}</p> }
                    .into_any()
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
        let Listed { id, name, .. } = stored.get_value();
        let answer = window().prompt_with_message_and_default(tr!("A new name for the project"), &name);
        if let Some(name) = answer.ok().flatten().filter(|name| !name.trim().is_empty()) {
            shelf.change(async move |storage| storage.rename(&id, name.trim()).await);
        }
    };
    let duplicate =
        move || shelf.change(async move |storage| storage.duplicate(&stored.get_value().id, &new_id()).await);
    let delete = move || {
        let Listed { id, name, .. } = stored.get_value();
        if browser::confirm(&tr!("Delete “{name}” with its labels and model? Your own files stay as they are.")) {
            shelf.change(async move |storage| storage.delete(&id).await);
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
