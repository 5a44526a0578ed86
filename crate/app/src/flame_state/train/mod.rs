//! The Train step: one button, and the run's stages as they happen.

pub mod generate;
mod select;
mod settings;
mod stages;

use emberlens_client::finding;
use emberlens_protocol::Goal;
use leptos::prelude::*;

use crate::project::{Project, Step};
use crate::text;
use crate::widgets::{button_when, callout, keyed, maybe, run_ending, run_progress};

pub fn screen(project: Project) -> AnyView {
    let summary = move || {
        let tally = project.tally.read();
        let classes = tally.classes.iter().filter(|&&frames| frames > 0).count();
        format!(
            "{} in {}",
            text::count(tally.frames - tally.unlabelled, "labelled frame"),
            text::count(classes, "class")
        )
    };
    let control = move |running| match running {
        Some(Goal::Train) => run_progress(project, Goal::Train),
        Some(goal) => {
            (callout("", "A comparison is running. Training can start when it ends."), run_progress(project, goal))
                .into_any()
        }
        None => (starter(project), run_ending(project, Goal::Train), settings::settings(project)).into_any(),
    };
    view! {
        <div class="page">
            <div class="heading">
                <h1>"Train"</h1>
                <p class="hint spread">{summary}</p>
            </div>
            <section class="card" class:pinned=move || project.run.is_training()>
                {keyed(move || project.run.goal.get(), control)}
            </section>
            {model_so_far(project)}
            {stages::stages(project)}
        </div>
    }
    .into_any()
}

fn starter(project: Project) -> AnyView {
    let free = move || project.obstacle().is_none();
    let start = move || project.start(Goal::Train);
    let start_over = move || {
        project.discard_checkpoints();
        start();
    };
    let main = move |label| button_when("primary large", label, free, start);
    let buttons = move |(resumable, trained)| match (resumable, trained) {
        (true, _) => (main("Resume training"), button_when("", "Start over", free, start_over)).into_any(),
        (false, true) => main("Train again"),
        (false, false) => main("Train"),
    };
    let advice = move || match project.obstacle() {
        Some(obstacle) => obstacle,
        None if project.can_resume(Goal::Train) => "A run was interrupted. It can go on from its last checkpoint.",
        None => "A quick model comes first, and you can use it while the rest of the run goes on. Keep this tab open.",
    };
    view! {
        <div class="row roomy">
            {keyed(move || (project.can_resume(Goal::Train), project.trained.read().is_some()), buttons)}
            <p class="hint">{advice}</p>
        </div>
    }
    .into_any()
}

fn model_so_far(project: Project) -> AnyView {
    // While a new run has no model of its own yet, the old one would be mistaken for its result.
    let report = move || project.report.get().filter(|report| report.provisional || !project.run.is_training());
    maybe(report, move |report| {
        let outgrown = move || project.has_outgrown_model().then_some(" The frames or labels have changed since.");
        view! {
            <section class="card outcome" role="status">
                <div>
                    <h2>{if report.provisional { "The quick model is ready" } else { "The model is ready" }}</h2>
                    <p>{finding(&report)} <strong>{outgrown}</strong></p>
                </div>
                <a class="button" href=project.address(Step::Results)>"See the results"</a>
            </section>
        }
        .into_any()
    })
}
