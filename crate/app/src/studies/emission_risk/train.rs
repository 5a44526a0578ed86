//! The Train step.

use emberlens_client::emission_risk::sentences::{holdout, strategy};
use emberlens_client::tr;
use emberlens_protocol::risk::Screening;
use emberlens_protocol::{Augment, SplitChoice, Stage};
use leptos::prelude::*;

use super::label::{level_counts, planned};
use super::{report, review, state};
use crate::project::{Curve, Project};
use crate::steps::{folded_settings, fractional, listed, run_fields, stage_cards, training_page, whole};
use crate::text;
use crate::widgets::{Axis, Layer, Plot, Scale, Shape, figures, maybe, plot};

pub fn screen(project: Project) -> AnyView {
    let (plan, report, live) = (planned(project), report(project), state(project));
    let summary = move || {
        let levels = &plan.get()?.levels;
        let rows = text::count(levels.counts.iter().sum::<u32>() as usize, tr!("row|rows"));
        Some(tr!("{rows} in {}", text::count(levels.classes.len(), tr!("level|levels"))))
    };
    // Between runs, and after a reload, the stages are shown from the model's report.
    let finished = move || report.get().filter(|_| !project.run.is_training());
    let prepared = move || finished().map(|report| (report.levels.clone(), report.holdout)).or(live.prepared.get());
    let prepare = maybe(prepared, |(levels, how)| (level_counts(&levels), view! { <p>{holdout(&how)}</p> }).into_any());
    let screening = move || finished()?.screening.clone();
    let curve = move || match screening() {
        Some(Screening { curve, stable_at, candidates, .. }) => {
            let kept = candidates.iter().map(|candidate| (candidate.step.into(), candidate.mmd)).collect();
            Some((curve.into_iter().map(|(step, mmd)| (step.into(), mmd)).collect(), stable_at, kept))
        }
        None => {
            Some(live.mmd.signal.get()).filter(|live| !live.0.is_empty()).map(|live| (live.0, live.1, Curve::new()))
        }
    };
    let generate = view! { <div class="columns">{maybe(curve, mmd_chart)} {maybe(screening, candidates)}</div> };
    let fitted = move || finished().map(|report| strategy(report.applied_strategy()));
    let fit = maybe(fitted, |strategy| view! { <p>{tr!("The final forest uses: {strategy}.")}</p> }.into_any());
    let cards = vec![
        (Stage::Prepare, prepare),
        (Stage::Generate, generate.into_any()),
        (Stage::Select, review::panel(project)),
        (Stage::Fit, fit),
    ];
    let advice = tr!("Virtual rows are kept only if they do better on real rows that were set aside.");
    training_page(project, summary.into_any(), advice, settings, stage_cards(project, cards))
}

fn mmd_chart((curve, stable_at, kept): (Curve, Option<u32>, Curve)) -> AnyView {
    let highest = curve.iter().map(|point| point.1).fold(0.0, f64::max);
    let stable = stable_at.map(|step| {
        let line = vec![(step.into(), 0.0), (step.into(), highest)];
        Layer::new(tr!("Stable from step {step}"), "var(--muted)", Shape::Dashes, line)
    });
    let kept = (!kept.is_empty()).then(|| Layer::new(tr!("Candidate sets"), "var(--class-0)", Shape::Crosses, kept));
    plot(Plot {
        title: tr!("Distance between virtual and real rows").into(),
        x_axis: Axis::new(tr!("Training step"), Scale::Count).spanning([0.0]),
        y_axis: Axis::new("MMD", Scale::Linear).spanning([0.0]),
        layers: [Some(Layer::new("MMD", "var(--accent)", Shape::Line, curve)), stable, kept]
            .into_iter()
            .flatten()
            .collect(),
        size: (540.0, 220.0),
    })
}

fn candidates(screening: Screening) -> AnyView {
    let row = |(rank, candidate): (usize, &emberlens_protocol::risk::Candidate)| {
        vec![
            (rank + 1).to_string(),
            candidate.step.to_string(),
            (candidate.set + 1).to_string(),
            text::measure(candidate.mmd),
            if rank == 0 { tr!("Chosen") } else { "" }.into(),
        ]
    };
    let headings = [tr!("Rank"), tr!("Generator's step"), tr!("Set"), "MMD", tr!("Outcome")];
    let unstable = screening
        .stable_at
        .is_none()
        .then_some(tr!(" The steps ran out first, so they come from the last generators."));
    view! {
        <figure>
            <figcaption>{tr!("Candidate sets of {}, ranked.", text::count(screening.rows as usize, tr!("row|rows")))} {unstable}</figcaption>
            <div class="short">{figures(tr!("Candidate sets"), &headings, screening.candidates.iter().enumerate().map(row).collect())}</div>
        </figure>
    }
    .into_any()
}

fn settings(project: Project) -> AnyView {
    let recipe = project.recipe;
    let strategies = [
        (Augment::Auto, tr!("Whichever validates best")),
        (Augment::None, tr!("None")),
        (Augment::Classic, "SMOTE"),
        (Augment::Gan, tr!("Virtual rows")),
        (Augment::Mixed, tr!("SMOTE and virtual rows")),
    ];
    let splits = [
        (SplitChoice::Auto, tr!("As the rows' order needs")),
        (SplitChoice::Time, tr!("Blocks of rows")),
        (SplitChoice::Random, tr!("Random rows")),
    ];
    let gan = vec![
        whole(recipe, tr!("GAN steps"), |recipe| &mut recipe.steps),
        whole(recipe, tr!("Batch size"), |recipe| &mut recipe.batch),
        fractional(recipe, tr!("Learning rate"), |recipe| &mut recipe.risk.learning_rate),
        fractional(recipe, tr!("Share of the MMD that counts as stable"), |recipe| &mut recipe.risk.stability),
    ];
    let forest = vec![
        listed(recipe, tr!("Added rows"), &strategies, |recipe| &mut recipe.augment),
        whole(recipe, tr!("Trees"), |recipe| &mut recipe.risk.trees),
    ];
    let scoring = vec![
        listed(recipe, tr!("Hold out"), &splits, |recipe| &mut recipe.split),
        whole(recipe, tr!("Folds"), |recipe| &mut recipe.folds),
        whole(recipe, tr!("Repeats"), |recipe| &mut recipe.repeats),
    ];
    folded_settings(
        project,
        vec![(tr!("Run"), run_fields(project)), ("GAN", gan), (tr!("Forest"), forest), (tr!("Scoring"), scoring)],
    )
}
