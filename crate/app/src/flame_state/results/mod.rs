//! The Results step: how good the model is, starting with one plain sentence.

mod comparisons;
mod mistakes;
mod scores;

use std::sync::Arc;

use emberlens_client::{finding, note_sentence};
use emberlens_protocol::{Note, Report};
use leptos::prelude::*;

use crate::project::{MODEL_EXTENSION, Project, Step};
use crate::widgets::{button, callout, maybe, sentences, show, simulated_mark};
use crate::{browser, text};

pub fn screen(project: Project) -> AnyView {
    maybe(move || project.report.get(), move |report| page(project, report))
}

fn page(project: Project, report: Arc<Report>) -> AnyView {
    let save = move || {
        if let Some(made) = project.trained.get_untracked() {
            browser::download(&made.value.file, &format!("{}{MODEL_EXTENSION}", project.name.get_untracked()));
        }
    };
    let outgrown =
        || callout("warning", "The frames or labels have changed since this model was trained. Train again.");
    let provisional = report.provisional.then(|| {
        let outlook = move || match project.run.is_training() {
            true => format!(
                "This is the quick model. The run is {} done, and its final model will take this one's place.",
                text::percent(project.run.training.progress.signal.read().fraction)
            ),
            false => "This is the quick model, from a run that did not finish.".into(),
        };
        view! { <p class="callout">{outlook}</p> }
    });
    // The confusion matrix picks which wrong frames are shown.
    let confusion = RwSignal::new(None);
    view! {
        <div class="page">
            <div class="heading">
                <h1>"Results"</h1>
                {report.simulated.then(simulated_mark)}
                <span class="spread"></span>
                {button("", "Save the model", save)}
                <a class="button primary" href=project.address(Step::Use)>"Next: use it"</a>
            </div>
            {show(move || project.has_outgrown_model(), outgrown)}
            {provisional}
            <section class="card" aria-label="Finding">
                <p class="finding">{finding(&report)}</p>
                {scores::headline(&report)}
                <div class="hint">{notes(&report)}</div>
            </section>
            <div class="columns">
                {scores::confusion(project, &report, confusion)}
                {scores::recall(project, &report)}
            </div>
            {mistakes::mistakes(project, report.clone(), confusion)}
            <div class="columns">{scores::members(&report)} {scores::trials(&report)}</div>
            {show(move || project.tally.read().files > 0, move || comparisons::comparisons(project))}
        </div>
    }
    .into_any()
}

fn notes(report: &Report) -> AnyView {
    let refitted = format!(
        "The score comes from {} held out from training. The model that you use was then refitted on every \
         labelled frame.",
        text::count(report.split.test_frames as usize, "frame")
    );
    let mut notes: Vec<&Note> = report.notes.iter().collect();
    // There may be hundreds of these, which must not bury the rest.
    notes.sort_by_key(|note| matches!(note, Note::SkippedFile(_)));
    sentences([refitted].into_iter().chain(notes.into_iter().map(note_sentence)).collect())
}

fn card(title: &'static str, explanation: &'static str, content: AnyView) -> AnyView {
    view! {
        <section class="card" aria-label=title>
            <div><h2>{title}</h2><p class="hint">{explanation}</p></div>
            {content}
        </section>
    }
    .into_any()
}
