//! The Results step: how good the model is, starting with one plain sentence.

use emberlens_client::{sentences::notes, tr};
use emberlens_protocol::{Findings, Goal};
use leptos::prelude::*;

use super::finding::finding_card;
use super::report;
use crate::project::{Artifact, MODEL_EXTENSION, Project, Step};
use crate::widgets::{
    button, button_when, callout, card, in_report, keyed, maybe, run_failure, run_progress, sentences, show,
    simulated_mark,
};
use crate::{browser, screens};

pub fn results_screen(project: Project) -> AnyView {
    let save = move || {
        if let Some(artifact) = project.trained.get_untracked() {
            browser::download(&artifact.value.file, &format!("{}{MODEL_EXTENSION}", project.name.get_untracked()));
        }
    };
    let export = move || {
        let Some(artifact) = project.trained.get_untracked() else { return };
        project.spawn(project.file_task.run(tr!("Writing the ONNX file"), async move |control| {
            match control.guard(artifact.value.onnx()).await {
                Ok(file) => browser::download(&file, &format!("{}.onnx", project.name.get_untracked())),
                Err(error) => project.show_error(&error),
            }
        }));
    };
    let notes = move || project.report.read().as_deref().map(notes).unwrap_or_default();
    view! {
        <div class="page">
            <div class="heading">
                <h1>{tr!("Results")}</h1>
                {show(move || project.report.read().as_ref().is_some_and(|report| report.is_simulated()), simulated_mark)}
                <span class="spread"></span>
                {button("", tr!("Save the model"), save)}
                {button("", tr!("Save as ONNX"), export)}
                {report::offer(project)}
                <a class="button primary" href=project.address(Step::Use)>{tr!("Next: use it")}</a>
            </div>
            {finding_card(project, view! { <div class="hint">{keyed(notes, sentences)}</div> }.into_any())}
            {(screens::of_project(project).details)(project)}
            {super::runs::runs(project)}
        </div>
    }
    .into_any()
}

/// A card with the button that runs a comparison, its progress, and what it last found.
pub fn comparison(
    project: Project,
    goal: Goal,
    [title, explanation, label]: [&'static str; 3],
    view: impl Fn(Findings) -> AnyView + Send + 'static,
) -> AnyView {
    let artifact =
        Memo::new(move |_| project.findings.read().iter().find(|found| found.0 == goal).map(|found| found.1.clone()));
    match in_report() {
        true if artifact.read_untracked().is_none() => ().into_any(),
        true => card(title, explanation, result(project, artifact, view)),
        false => card(title, explanation, (control(project, goal, label), result(project, artifact, view)).into_any()),
    }
}

fn control(project: Project, goal: Goal, label: &'static str) -> AnyView {
    let idle = move || {
        let advice = move || {
            project.blocker().or(project.can_resume(goal).then_some(tr!("It will go on from where it stopped.")))
        };
        view! {
            <div class="row">
                {button_when("", label, move || project.blocker().is_none(), move || screens::start_run(project, goal))}
                <span class="hint">{advice}</span>
            </div>
            {run_failure(project, goal)}
        }
        .into_any()
    };
    keyed(
        move || project.run.goal.get() == Some(goal),
        move |running| if running { run_progress(project, goal) } else { idle() },
    )
}

fn result(
    project: Project,
    artifact: Memo<Option<Artifact<Findings>>>,
    view: impl Fn(Findings) -> AnyView + Send + 'static,
) -> AnyView {
    let stale = move || artifact.read().as_ref().is_some_and(|artifact| project.is_stale(artifact));
    let caution = || callout("warning", tr!("The data or labels have changed since this comparison."));
    (show(stale, caution), maybe(move || artifact.get(), move |artifact| view(artifact.value))).into_any()
}
