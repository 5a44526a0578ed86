//! The Train step.

use emberlens_client::soft_sensor::sentences::{amount, history, holdout, method};
use emberlens_client::tr;
use emberlens_protocol::sensor::Method;
use emberlens_protocol::{Regressor, SplitChoice, Stage};
use leptos::prelude::*;

use super::{ensemble, has_pictures, report, state};
use crate::project::Project;
use crate::steps::{folded_settings, fractional, listed, run_fields, stage_cards, training_page, whole};
use crate::widgets::{Rank, keyed, maybe, ranking};

pub fn screen(project: Project) -> AnyView {
    let (report, live) = (report(project), state(project));
    let summary = move || project.recipe.read().target.as_ref().map(|target| tr!("Predicting “{target}”"));
    // Between runs, and after a reload, the stages are shown from the model's report.
    let finished = move || report.get().filter(|_| !project.run.is_training());
    let sentence = |words: String| view! { <p>{words}</p> }.into_any();
    let prepare =
        maybe(move || finished().map(|report| report.split).or(live.split.get()).as_ref().map(holdout), sentence);
    let past = move || {
        let report = finished().filter(|report| !report.inputs.is_empty())?;
        Some(report.history.as_ref().map_or(tr!("Each prediction draws on its own row alone.").into(), history))
    };
    let validated = move || match finished() {
        Some(report) => {
            report.candidates.iter().map(|candidate| (candidate.method, candidate.validation_rmse)).collect()
        }
        None => live.validated.get(),
    };
    let machines = move || finished().map_or_else(|| live.ensemble.get(), |report| report.ensemble.clone());
    let fit = (keyed(validated, candidates), maybe(machines, |machines| ensemble::gallery(&machines)));
    let mut cards =
        vec![(Stage::Prepare, prepare), (Stage::Select, maybe(past, sentence)), (Stage::Fit, fit.into_any())];
    if untrack(|| has_pictures(project) && project.recipe.read().inputs.is_none() && past().is_none()) {
        cards.remove(1);
    }
    let advice = tr!("Several models compete, and those that do best on validation samples are blended.");
    training_page(project, summary.into_any(), advice, settings, stage_cards(project, cards))
}

fn candidates(mut validated: Vec<(Method, f64)>) -> AnyView {
    validated.sort_by(|first, second| first.1.total_cmp(&second.1));
    let rank = |&(kind, rmse): &(Method, f64)| Rank {
        name: method(kind).into(),
        length: rmse,
        is_muted: kind == Method::Mean,
        cells: vec![amount(rmse, validated[0].1)],
    };
    (!validated.is_empty())
        .then(|| {
            ranking(
                tr!("Candidates side by side"),
                &[tr!("Candidate"), tr!("Validation RMSE")],
                validated.iter().map(rank).collect(),
            )
        })
        .into_any()
}

fn settings(project: Project) -> AnyView {
    let recipe = project.recipe;
    let regressors = [
        (Regressor::Auto, tr!("The best blend")),
        (Regressor::Lssvr, tr!("LSSVR alone")),
        (Regressor::DbmLssvr, tr!("The Boltzmann ensemble alone")),
    ];
    let splits = [
        (SplitChoice::Auto, tr!("As the samples' order needs")),
        (SplitChoice::Time, tr!("Blocks of time")),
        (SplitChoice::Random, tr!("Random samples (optimistic)")),
    ];
    let model = vec![
        listed(recipe, tr!("Kind"), &regressors, |recipe| &mut recipe.regressor),
        whole(recipe, tr!("Earlier rows to draw on"), |recipe| &mut recipe.sensor.history),
        fractional(recipe, tr!("Seconds of video to draw on"), |recipe| &mut recipe.context),
    ];
    let machines = vec![
        whole(recipe, tr!("Most epochs"), |recipe| &mut recipe.steps),
        whole(recipe, tr!("Batch size"), |recipe| &mut recipe.batch),
    ];
    let scoring = vec![
        listed(recipe, tr!("Hold out"), &splits, |recipe| &mut recipe.split),
        whole(recipe, tr!("Folds"), |recipe| &mut recipe.folds),
        fractional(recipe, tr!("Share held out, from 0.05 to 0.6"), |recipe| &mut recipe.sensor.test_share),
    ];
    let groups = vec![
        (tr!("Run"), run_fields(project)),
        (tr!("Model"), model),
        (tr!("Boltzmann machines"), machines),
        (tr!("Scoring"), scoring),
    ];
    folded_settings(project, groups)
}
