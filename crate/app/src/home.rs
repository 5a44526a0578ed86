//! The first screen: a drop zone, the examples, and the saved projects.

use emberlens_client::{Dropped, Model, sentence, suggest, tr};
use emberlens_protocol::Study;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::app::App;
use crate::project::{MODEL_EXTENSION, Project, Step};
use crate::storage::PROJECT_EXTENSION;
use crate::widgets::{Pick, add_parts, drop_zone, file_picker, part_picker, simulated_mark};
use crate::{browser, shelf, speed, studies, text};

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
    let open_project = move |files: Vec<Dropped>| {
        app.notice.set(None);
        files.into_iter().take(1).for_each(|file| spawn_local(app.import(file)));
    };
    let start = move |files: Vec<Dropped>| match files.as_slice() {
        [file] if file.name.ends_with(PROJECT_EXTENSION) => open_project(files),
        [file] if file.name.ends_with(".safetensors") => add_parts(app.notice, files),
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
    let hint = tr!("Flame or furnace video, images, folders, a ZIP, or process tables as CSV, text or Excel.");
    view! {
        <main>
            <div class="page home">
                <h1>{tr!("From furnace video and process tables to a working model")}</h1>
                <p class="lead">
                    {tr!("Label, train, and get an honest score. It all runs in this tab: your files never leave this device.")}
                </p>
                {drop_zone("large", tr!("Drop your files"), hint, start)}
                <h2>{tr!("Or try an example")}</h2>
                <div class="examples">{studies::ALL.map(|screens| (screens.examples)(app))}</div>
                <div class="heading">
                    <h2>{tr!("Your projects")}</h2>
                    <span class="hint" role="status">{move || opening.get().then_some(tr!("Opening…"))}</span>
                    {file_picker(tr!("Open a project file"), Pick::One, open_project)}
                    {file_picker(tr!("Open a model file"), Pick::One, open_model)}
                </div>
                {shelf::shelf(app)}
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
            {if simulated { simulated_mark() } else { view! { <span class="hint">{tr!("Real data")}</span> }.into_any() }}
        </button>
    }
    .into_any()
}

/// The dropped folder, or the first file, as a name for the project.
fn name_for(files: &[Dropped]) -> String {
    let Some(first) = files.first() else { return tr!("Project").into() };
    let stem = text::split_extension(text::file_name(&first.name)).0;
    match first.name.split_once('/') {
        Some((folder, _)) if files.iter().all(|file| file.name.starts_with(folder)) => folder.into(),
        _ if files.len() == 1 => stem.into(),
        _ => tr!("{} and {} more", stem, text::number(files.len() - 1)),
    }
}
