//! The expert review: people score the virtual rows, and accept them or have others drawn.

use std::sync::Arc;

use emberlens_client::emission_risk as client;
use emberlens_client::emission_risk::sentences::review_state;
use emberlens_client::tr;
use emberlens_protocol::risk::{Report, Review, Reviewer};
use leptos::prelude::*;

use super::{State, maps, report, state};
use crate::project::Project;
use crate::widgets::{button, button_when, callout, figures, keyed, maybe, optional_number, task_bar};
use crate::{browser, text};

pub const DEFAULT_THRESHOLD: f64 = 70.0;

fn views() -> [&'static str; 3] {
    ["PCA", "t-SNE", tr!("Densities")]
}

/// A row of the form. No score is ever filled in for anyone.
#[derive(Clone, Default, PartialEq)]
pub struct Draft {
    name: String,
    /// The weight, which is 1 while blank, then the three scores.
    numbers: [Option<f64>; 4],
}

pub(super) fn clear_scores(state: State) {
    state.reviewers.write().iter_mut().for_each(|draft| draft.numbers[1..].fill(None));
}

/// `None` until every row that was begun is complete.
fn drafted(state: State) -> Option<Review> {
    let complete = |Draft { name, numbers: [weight, pca, tsne, densities] }: &Draft| {
        let name = Some(name.trim().to_owned()).filter(|name| !name.is_empty())?;
        Some(Reviewer { name, weight: weight.unwrap_or(1.0), scores: [(*pca)?, (*tsne)?, (*densities)?] })
    };
    let reviewers = state
        .reviewers
        .read()
        .iter()
        .filter(|draft| **draft != Draft::default())
        .map(complete)
        .collect::<Option<_>>()?;
    Some(Review { reviewers, threshold: state.threshold.get(), accepted: false })
        .filter(|review| review.mean().is_some())
}

pub fn panel(project: Project) -> AnyView {
    let report = report(project);
    maybe(
        move || report.get().filter(|_| !project.run.is_training()),
        move |report: Arc<Report>| {
            let Some(screening) = &report.screening else { return ().into_any() };
            let is_accepted = report.reviews.last().is_some_and(|review| review.accepted);
            let is_unused = !report.strategy.is_virtual();
            view! {
            {is_unused.then(|| callout("", tr!("These rows did not validate better, so the model leaves them out whatever the review says.")))}
            {maps::maps(&report, screening)}
            {maps::overlays(report.clone())}
            <div class="toolbar">
                <h3>{tr!("Reviewers' scores")}</h3>
                <span class="hint spread">{review_state(&report)}</span>
                {button("", tr!("Download the virtual rows"), move || download(project))}
            </div>
            {history(&report)}
            {(!is_accepted).then(|| form(project))}
        }
        .into_any()
        },
    )
}

fn download(project: Project) {
    let Some(artifact) = project.trained.get_untracked() else { return };
    project.spawn(async move {
        match client::reviewed_rows(&artifact.value).await {
            Ok(rows) => browser::download(&rows.blob, &tr!("{} virtual rows.csv", project.name.get_untracked())),
            Err(error) => project.show_error(&error),
        }
    });
}

fn form(project: Project) -> AnyView {
    let state = super::state(project);
    let row = move |index: usize| {
        let number = move |(column, label): (usize, &'static str)| {
            let value = Signal::derive(move || {
                state.reviewers.read().get(index)?.numbers[column].or((column == 0).then_some(1.0))
            });
            let set = move |value: Option<f64>| {
                state.reviewers.write()[index].numbers[column] = value.map(|value| value.clamp(0.0, 100.0))
            };
            optional_number(label, "any", value, Box::new(set))
        };
        let name = move || state.reviewers.read().get(index).map(|draft| draft.name.clone());
        let rename = move |event| state.reviewers.write()[index].name = event_target_value(&event);
        view! {
            <div class="reading reviewer" role="group" aria-label=tr!("Reviewer {}", index + 1)>
                <label class="field"><span>{tr!("Name")}</span><input prop:value=name on:input=rename /></label>
                {[tr!("Weight")].into_iter().chain(views()).enumerate().map(number).collect_view()}
            </div>
        }
    };
    let blocker = move || match () {
        _ if project.is_model_stale() || project.tables.read().is_empty() => {
            Some(tr!("A review needs the tables and choices that this model was trained on. Train again first."))
        }
        _ => project.blocker().or(project.model_task.is_busy().then_some("")),
    };
    let standing = move || match (blocker(), drafted(state).and_then(|review| review.mean())) {
        (Some(blocker), _) => blocker.into(),
        (None, Some(mean)) => tr!("The weighted mean is {mean:.1}."),
        (None, None) => {
            tr!("Each reviewer gives a name, and scores each view out of 100 for how real it looks.").into()
        }
    };
    let may = move |accept: bool| {
        move || blocker().is_none() && drafted(state).is_some_and(|review| !accept || review.passes())
    };
    let set_threshold =
        move |value: Option<f64>| state.threshold.set(value.map_or(DEFAULT_THRESHOLD, |value| value.clamp(0.0, 100.0)));
    view! {
        {keyed(move || state.reviewers.read().len(), move |count| (0..count).map(row).collect_view().into_any())}
        <div class="reading">
            {optional_number(tr!("Threshold"), "any", Signal::derive(move || Some(state.threshold.get())), Box::new(set_threshold))}
            {button("", tr!("Add a reviewer"), move || state.reviewers.write().push(Draft::default()))}
            {button_when("primary", tr!("Accept"), may(true), move || decide(project, true))}
            {button_when("", tr!("Reject and draw again"), may(false), move || decide(project, false))}
            <p class="hint" role="status">{standing}</p>
        </div>
        {task_bar(project.model_task)}
    }
    .into_any()
}

fn decide(project: Project, accepted: bool) {
    let (Some(review), Some(artifact)) = (untrack(|| drafted(state(project))), project.trained.get_untracked()) else {
        return;
    };
    let title = if accepted { tr!("Refitting the forest") } else { tr!("Drawing other virtual rows") };
    project.spawn(project.model_task.run(title, async move |control| {
        match client::review(&artifact.value, &project.tables.get_untracked(), Review { accepted, ..review }, control)
            .await
        {
            Ok(model) => {
                clear_scores(state(project));
                project.replace_model(&artifact.value, model);
            }
            Err(error) => project.show_error(&error),
        }
    }));
}

/// Every score that people have given.
pub fn history(report: &Report) -> Option<AnyView> {
    let rows = (1..).zip(&report.reviews).flat_map(|(draw, review): (u32, &Review)| {
        let verdict = if review.accepted { tr!("Accepted") } else { tr!("Rejected") };
        let outcome =
            tr!("{verdict}: {} against {}", text::measure(review.mean().unwrap_or_default()), review.threshold);
        review.reviewers.iter().map(move |reviewer| {
            let numbers = [reviewer.weight].into_iter().chain(reviewer.scores).map(|number| number.to_string());
            [draw.to_string(), reviewer.name.clone()].into_iter().chain(numbers).chain([outcome.clone()]).collect()
        })
    });
    let headings = [tr!("Set"), tr!("Reviewer"), tr!("Weight")].into_iter().chain(views()).chain([tr!("Outcome")]);
    let table = || figures(tr!("Reviews"), &Vec::from_iter(headings), rows.collect());
    (!report.reviews.is_empty()).then(table)
}
