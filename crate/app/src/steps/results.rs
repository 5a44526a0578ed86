//! The Results step: how good the model is, starting with one plain sentence.

use emberlens_client::{finding, sentences::notes, tr};
use emberlens_protocol::Goal;
use leptos::prelude::*;

use crate::browser;
use crate::project::{MODEL_EXTENSION, Made, Project, Step};
use crate::widgets::{
    button, button_when, callout, keyed, maybe, run_ending, run_progress, sentences, show, simulated_mark,
};

/// `headline` stands between the finding and the report's notes.
pub fn results_page(project: Project, headline: AnyView, details: AnyView) -> AnyView {
    let save = move || {
        if let Some(made) = project.trained.get_untracked() {
            browser::download(&made.value.file, &format!("{}{MODEL_EXTENSION}", project.name.get_untracked()));
        }
    };
    let outgrown =
        || callout("warning", tr!("The data or labels have changed since this model was trained. Train again."));
    let words =
        move || project.report.read().as_ref().map(|report| (finding(report), notes(report))).unwrap_or_default();
    let words = Memo::new(move |_| words());
    view! {
        <div class="page">
            <div class="heading">
                <h1>{tr!("Results")}</h1>
                {show(move || project.report.read().as_ref().is_some_and(|report| report.is_simulated()), simulated_mark)}
                <span class="spread"></span>
                {button("", tr!("Save the model"), save)}
                <a class="button primary" href=project.address(Step::Use)>{tr!("Next: use it")}</a>
            </div>
            {show(move || project.has_outgrown_model(), outgrown)}
            <section class="card" aria-label=tr!("Finding")>
                <p class="finding">{move || words.get().0}</p>
                {headline}
                <div class="hint">{keyed(move || words.get().1, sentences)}</div>
            </section>
            {details}
            {super::runs::runs(project)}
        </div>
    }
    .into_any()
}

/// The button that runs a comparison, its progress, and what it last found.
pub fn comparison<Value: Clone + PartialEq + Send + Sync + 'static>(
    project: Project,
    goal: Goal,
    label: &'static str,
    made: RwSignal<Option<Made<Value>>>,
    view: impl Fn(Value) -> AnyView + Send + 'static,
) -> AnyView {
    (control(project, goal, label), result(project, made, view)).into_any()
}

fn control(project: Project, goal: Goal, label: &'static str) -> AnyView {
    let idle = move || {
        let advice = move || {
            project.obstacle().or(project.can_resume(goal).then_some(tr!("It will go on from where it stopped.")))
        };
        view! {
            <div class="row">
                {button_when("", label, move || project.obstacle().is_none(), move || project.start(goal))}
                <span class="hint">{advice}</span>
            </div>
            {run_ending(project, goal)}
        }
        .into_any()
    };
    keyed(
        move || project.run.goal.get() == Some(goal),
        move |running| if running { run_progress(project, goal) } else { idle() },
    )
}

fn result<Value: Clone + PartialEq + Send + Sync + 'static>(
    project: Project,
    made: RwSignal<Option<Made<Value>>>,
    view: impl Fn(Value) -> AnyView + Send + 'static,
) -> AnyView {
    let outgrown = move || made.read().as_ref().is_some_and(|made| project.has_outgrown(made));
    let caution = || callout("warning", tr!("The data or labels have changed since this comparison."));
    (show(outgrown, caution), maybe(move || made.get(), move |made| view(made.value))).into_any()
}
