//! The report: one HTML file, made of the Results step's own views.

use std::collections::BTreeMap;

use emberlens_client::sentences::notes;
use emberlens_client::tr;
use emberlens_protocol::{Report, with_report};
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::finding::finding_card;
use super::lesson::formulas;
use crate::project::{FrameIndex, Project};
use crate::screens::{self, Facts, Lesson};
use crate::widgets::{ReportOptions, button, captioned, check_box, may_show_pictures, menu, sentences, simulated_mark};
use crate::{browser, recipes, snapshots, text};

const MAX_SAMPLE_FRAMES: usize = 4;

pub fn offer(project: Project) -> AnyView {
    let has_pictures = RwSignal::new(true);
    let save = move || project.spawn(save(project, ReportOptions { has_pictures: has_pictures.get_untracked() }));
    let choices = (
        check_box(tr!("Include the plant's pictures"), move || has_pictures.get(), move |has| has_pictures.set(has)),
        button("quiet", tr!("Save the report"), save),
    );
    menu("", tr!("Report").into(), tr!("Report").into_any(), choices.into_any())
}

async fn save(project: Project, options: ReportOptions) {
    let (Some(report), Ok(sheet)) = (project.report.get_untracked(), document().create_element("main")) else { return };
    let _shown = leptos::mount::mount_to(sheet.clone().unchecked_into(), move || {
        provide_context(options);
        untrack(|| contents(project, &report))
    });
    let name = tr!("{} report", project.name.get_untracked());
    match snapshots::standalone(&sheet, &name, options.has_pictures).await {
        Ok(file) => browser::download(&file, &format!("{name}.html")),
        Err(_) => {
            project.notice.set(Some(tr!("The report could not be written. Reload the page, and try again.").into()))
        }
    }
}

fn contents(project: Project, report: &Report) -> AnyView {
    let screens = screens::of(report.recipe().study);
    let lesson = |lesson: Lesson| {
        view! { <div class="stack"><p><strong>{lesson.title} " · "</strong>{lesson.explanation}</p>{formulas(&lesson)}</div> }
    };
    let data = [files(project), (screens.facts)(report).unwrap_or_default()].concat();
    let general =
        tr!("The score holds for data like this. It says little about another camera, plant or season. The model is \
         advisory, and no safety system.");
    view! {
        <div class="page">
            <header>
                <h1>{project.name.get()}</h1>
                <p class="row hint">{(screens.title)()} " · " {browser::date(js_sys::Date::now())} {report.is_simulated().then(simulated_mark)}</p>
            </header>
            {finding_card(project, ().into_any())}
            <section class="card"><h2>{tr!("Data and split")}</h2>{list(data)}{sample_frames(project)}</section>
            <section class="card"><h2>{tr!("Notes and limits")}</h2>{sentences([notes(report), vec![general.into()]].concat())}</section>
            {(screens.details)(project)}
            <section class="card">
                <h2>{tr!("Method")}</h2>
                {(screens.lessons)().into_iter().map(lesson).collect_view()}
                <p class="hint"><cite lang="en">{screens.paper}</cite> ". " {tr!("The paper's data is not public, so its scores are not reproduced here.")}</p>
            </section>
            <section class="card"><h2>{tr!("Recipe")}</h2>{list(recipe(report))}</section>
        </div>
    }
    .into_any()
}

fn list(facts: Facts) -> AnyView {
    let known = facts.into_iter().filter(|(_, value)| !value.is_empty());
    view! { <dl>{known.map(|(name, value)| view! { <dt>{name}</dt><dd>{value}</dd> }).collect_view()}</dl> }.into_any()
}

/// A model that was opened from a file, or trained before a change, did not come from the project's files.
fn is_made_from_these(project: Project) -> bool {
    project.trained.read().as_ref().is_some_and(|artifact| project.is_current(&artifact.fingerprint))
}

fn files(project: Project) -> Facts {
    let (library, tables) = (project.library.read(), project.tables.read());
    let names = library.infos().map(|info| &info.name).chain(tables.iter().map(|table| &table.info.name));
    let names: Vec<String> = names.map(|name| text::file_name(name).into()).collect();
    is_made_from_these(project).then(|| (tr!("Files"), text::some_of(&names))).into_iter().collect()
}

/// A frame of each class, or without classes a few from all along the files.
fn sample_frames(project: Project) -> Option<AnyView> {
    let library = project.library.read();
    let mut classes: BTreeMap<&str, Vec<FrameIndex>> = BTreeMap::new();
    for at in library.frames() {
        classes.entry(library.sources()[at.file].info.label_of(at.frame).unwrap_or_default()).or_default().push(at);
    }
    if classes.len() > 1 {
        classes.remove("");
    }
    let each = (MAX_SAMPLE_FRAMES / classes.len().max(1)).max(1);
    let sample_frames = classes.iter().flat_map(|(&class, frames)| {
        let spread = frames.chunks(frames.len().div_ceil(each)).map(|run| run[run.len() / 2]);
        spread.map(|at| captioned(&library.sources()[at.file], at.frame, class.into())).collect::<Vec<_>>()
    });
    (may_show_pictures() && is_made_from_these(project))
        .then(|| view! { <div class="plates">{sample_frames.take(MAX_SAMPLE_FRAMES).collect_view()}</div> }.into_any())
}

fn recipe(report: &Report) -> Facts {
    let recipe = report.recipe();
    let changed = recipes::in_words(recipe).into_iter().filter(|(name, _)| name != "seed");
    let changed = Vec::from_iter(changed.map(|(name, value)| format!("{name} = {value}")));
    vec![
        (tr!("Settings"), if changed.is_empty() { tr!("The defaults").into() } else { changed.join("; ") }),
        (tr!("Seed"), recipe.seed.to_string()),
        (tr!("Compute on"), text::backend(with_report!(report, report => report.backend)).into()),
        (tr!("Version"), format!("{} {}", "Emberlens", env!("CARGO_PKG_VERSION"))),
    ]
}
