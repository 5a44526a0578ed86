//! The first screen: a drop zone, the examples, and the saved projects.

use emberlens_client::{Model, NamedBlob, sentence, suggest, tr};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::app::App;
use crate::project::{MODEL_EXTENSION, Step};
use crate::screens::{self, Screens};
use crate::steps::example_cards;
use crate::storage::PROJECT_EXTENSION;
use crate::widgets::{Pick, add_parts, drop_zone, file_picker, part_picker};
use crate::{browser, lab, project_list, recipes, speed, text};

pub fn home(app: App) -> AnyView {
    let opening = RwSignal::new(false);
    let open_model = move |files: Vec<NamedBlob>| {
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
    let open_project = move |files: Vec<NamedBlob>| {
        app.notice.set(None);
        files.into_iter().take(1).for_each(|file| spawn_local(app.import(file)));
    };
    let open_recipe = move |files| recipes::open(files, app.notice, move |recipe| app.create_from(recipe));
    let start = move |files: Vec<NamedBlob>| match files.as_slice() {
        [file] if file.name.ends_with(PROJECT_EXTENSION) => open_project(files),
        [file] if file.name.ends_with(".safetensors") => add_parts(app.notice, files),
        [file] if file.name.ends_with(MODEL_EXTENSION) => open_model(files),
        [file] if file.name.ends_with(recipes::EXTENSION) => open_recipe(files),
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
    let examples = move |screens: &'static Screens| {
        example_cards(screens, move || {
            let project = app.create("", Step::Data);
            project.recipe.write().study = screens.study;
            project
        })
    };
    let hint = tr!("Flame or furnace video, images, folders, a ZIP, or process tables as CSV, text or Excel.");
    view! {
        <main>
            <div class="page home">
                <h1>{tr!("From furnace video and process tables to a working model")}</h1>
                <p class="lead">
                    {tr!("Label, train, and get an honest score. It all runs in this tab: your files never leave this device.")}
                </p>
                {drop_zone("large", tr!("Drop your files"), hint, start)}
                <div class="heading"><h2>{tr!("Or try an example")}</h2><a class="hint" href=lab::address(screens::all()[0].study) target="_blank">{tr!("Lab sheets")}</a></div>
                <div class="examples">{screens::all().iter().copied().map(examples).collect_view()}</div>
                <div class="heading">
                    <h2>{tr!("Your projects")}</h2>
                    <span class="hint" role="status">{move || opening.get().then_some(tr!("Opening…"))}</span>
                    {file_picker(tr!("Open a project file"), Pick::One, open_project)}
                    {file_picker(tr!("Open a model file"), Pick::One, open_model)}
                </div>
                {project_list::project_list(app)}
                {downloads(app)}
            </div>
        </main>
    }
    .into_any()
}

/// The site offers the single file and the parts that it leaves out, and the single file takes those parts.
fn downloads(app: App) -> AnyView {
    let offered = match browser::is_on_disk() {
        true => part_picker(app.notice),
        false => view! {
            <a href="emberlens.html" download>{tr!("Download Emberlens as one file")}</a>
            <a href="models/inception.safetensors" download>{tr!("Inception-v3 for it (optional)")}</a>
        }
        .into_any(),
    };
    view! { <p class="row roomy hint"><a href=format!("#/{}", speed::ADDRESS)>{tr!("How fast is this computer?")}</a>{offered}</p> }.into_any()
}

/// The dropped folder, or the first file, as a name for the project.
fn name_for(files: &[NamedBlob]) -> String {
    let Some(first) = files.first() else { return tr!("Project").into() };
    let stem = text::split_extension(text::file_name(&first.name)).0;
    match first.name.split_once('/') {
        Some((folder, _)) if files.iter().all(|file| file.name.starts_with(folder)) => folder.into(),
        _ if files.len() == 1 => stem.into(),
        _ => tr!("{} and {} more", stem, text::number(files.len() - 1)),
    }
}
