//! The Train step: one button, and the run's stages as they happen.

use emberlens_client::{finding, tr};
use emberlens_protocol::{Goal, Stage};
use leptos::prelude::*;

use crate::project::{Project, Step};
use crate::screens::{self, Lesson};
use crate::text;
use crate::widgets::{button_when, callout, keyed, maybe, run_failure, run_progress};

/// `advice` stands beside the button.
pub fn training_page(
    project: Project,
    summary: AnyView,
    advice: &'static str,
    settings: fn(Project) -> AnyView,
    stages: AnyView,
) -> AnyView {
    let control = move |running| match running {
        Some(Goal::Train) => run_progress(project, Goal::Train),
        Some(goal) => {
            (callout("", tr!("A comparison is running. Training can start when it ends.")), run_progress(project, goal))
                .into_any()
        }
        None => (start_panel(project, advice), run_failure(project, Goal::Train), settings(project)).into_any(),
    };
    view! {
        <div class="page">
            <div class="heading">
                <h1>{tr!("Train")}</h1>
                <p class="hint spread">{summary}</p>
            </div>
            <section class="card" class:pinned=move || project.run.is_training()>
                {keyed(move || project.run.goal.get(), control)}
            </section>
            {model_so_far(project)}
            {stages}
        </div>
    }
    .into_any()
}

fn start_panel(project: Project, usual_advice: &'static str) -> AnyView {
    let free = move || project.blocker().is_none();
    let start = move || screens::start_run(project, Goal::Train);
    let start_over = move || {
        project.discard_checkpoints(Goal::Train);
        start();
    };
    let main = move |label| button_when("primary large", label, free, start);
    let buttons = move |(resumable, trained)| match (resumable, trained) {
        (true, _) => (main(tr!("Resume training")), button_when("", tr!("Start over"), free, start_over)).into_any(),
        (false, true) => main(tr!("Train again")),
        (false, false) => main(tr!("Train")),
    };
    let advice = move || match project.blocker() {
        Some(blocker) => blocker,
        None if project.can_resume(Goal::Train) => tr!("A run was interrupted. It can go on from its last checkpoint."),
        None => usual_advice,
    };
    view! {
        <div class="row roomy">
            {keyed(move || (project.can_resume(Goal::Train), !project.runs.read().is_empty()), buttons)}
            <p class="hint">{advice}</p>
        </div>
    }
    .into_any()
}

fn model_so_far(project: Project) -> AnyView {
    // While a new run has no model of its own yet, the old one would be mistaken for its result.
    let report = move || project.report.get().filter(|report| report.is_provisional() || !project.run.is_training());
    // Nor is the ready-made model the result of any run.
    let report = move || report().filter(|report| !report.is_ready_made());
    maybe(report, move |report| {
        let stale = move || project.is_model_stale().then_some(tr!(" The data or labels have changed since."));
        view! {
            <section class="card outcome" role="status">
                <div>
                    <h2>{if report.is_provisional() { tr!("The quick model is ready") } else { tr!("The model is ready") }}</h2>
                    <p>{finding(&report)} <strong>{stale}</strong></p>
                </div>
                <a class="button" href=project.address(Step::Results)>{tr!("See the results")}</a>
            </section>
        }
        .into_any()
    })
}

/// Each stage comes with what it has to show.
pub fn stage_cards(project: Project, cards: Vec<(Stage, AnyView)>) -> AnyView {
    let (run, progress) = (project.run, project.run.training.signal);
    let screens = screens::of_project(project);
    let lessons = (screens.lessons)();
    let card = |(stage, content): (Stage, AnyView)| {
        let lesson @ &Lesson { title, purpose, .. } = lessons.iter().find(|lesson| lesson.stage == stage)?;
        let finished = move || *run.last_result.read() == Some((Goal::Train, Ok(())));
        let state = move || match progress.read().stages[stage as usize] {
            Some((step, steps)) if step >= steps || finished() => tr!("Done").into(),
            Some((step, steps)) if run.is_training() => text::percent(f64::from(step) / f64::from(steps)),
            None if finished() => tr!("Not part of this run").into(),
            _ => String::new(),
        };
        Some(view! {
            <section class="card phase" aria-label=title>
                <div class="heading">
                    <h2>{title}</h2>
                    <p class="hint spread">{purpose}</p>
                    <span class="figure">{state}</span>
                </div>
                {content}
                {super::lesson::note(screens, lesson)}
            </section>
        })
    };
    cards.into_iter().map(card).collect_view().into_any()
}
