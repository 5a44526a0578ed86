//! The Train step.

use emberlens_client::sentences::risk::{holdout, remedy};
use emberlens_protocol::risk::Screening;
use emberlens_protocol::{Augment, SplitChoice, Stage};
use leptos::prelude::*;

use super::label::{level_counts, planned};
use super::{report, review};
use crate::project::{Curve, Project};
use crate::steps::{folded_settings, fractional, listed, run_fields, stage_cards, training_page, whole};
use crate::text;
use crate::widgets::{Axis, Layer, Plot, Scale, Shape, maybe, plot};

pub fn screen(project: Project) -> AnyView {
    let (plan, report, live) = (planned(project), report(project), project.risk);
    let summary = move || {
        let levels = &plan.get()?.levels;
        let rows = text::count(levels.counts.iter().sum::<u32>() as usize, "row");
        Some(format!("{rows} in {}", text::count(levels.classes.len(), "level")))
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
    let fitted = move || finished().map(|report| remedy(report.applied_remedy()));
    let fit = maybe(fitted, |remedy| view! { <p>"The final forest uses: " {remedy} "."</p> }.into_any());
    let cards = vec![
        (Stage::Prepare, "Prepare", "Sets real rows aside for testing before anything is learned.", prepare),
        (
            Stage::Generate,
            "Generate",
            "A GAN learns to draw virtual rows of each level, until their distance from the real ones settles.",
            generate.into_any(),
        ),
        (
            Stage::Select,
            "Review",
            "People who know the plant judge the closest set of virtual rows.",
            review::panel(project),
        ),
        (Stage::Fit, "Fit", "Grows forests with and without virtual rows, with a new GAN in each fold.", fit),
    ];
    let advice = "Virtual rows are kept only if they do better on real rows that were set aside.";
    training_page(project, summary.into_any(), advice, settings, stage_cards(project, cards))
}

fn mmd_chart((curve, stable_at, kept): (Curve, Option<u32>, Curve)) -> AnyView {
    let highest = curve.iter().map(|point| point.1).fold(0.0, f64::max);
    let stable = stable_at.map(|step| {
        let line = vec![(step.into(), 0.0), (step.into(), highest)];
        Layer::new(format!("Stable from step {step}"), "var(--muted)", Shape::Dashes, line)
    });
    let kept = (!kept.is_empty()).then(|| Layer::new("Candidate sets", "var(--class-0)", Shape::Crosses, kept));
    plot(Plot {
        title: "Distance between virtual and real rows".into(),
        across: Axis::new("Training step", Scale::Count).spanning([0.0]),
        up: Axis::new("MMD", Scale::Linear).spanning([0.0]),
        layers: [Some(Layer::new("MMD", "var(--accent)", Shape::Line, curve)), stable, kept]
            .into_iter()
            .flatten()
            .collect(),
        size: (540.0, 220.0),
    })
}

fn candidates(screening: Screening) -> AnyView {
    let row = |(rank, candidate): (usize, &emberlens_protocol::risk::Candidate)| {
        let cells = [
            (rank + 1).to_string(),
            candidate.step.to_string(),
            (candidate.set + 1).to_string(),
            text::measure(candidate.mmd),
        ];
        view! { <tr>{cells.map(|cell| view! { <td>{cell}</td> })}<td class="hint">{(rank == 0).then_some("Chosen")}</td></tr> }
    };
    let headings =
        ["Rank", "Generator's step", "Set", "MMD", "Outcome"].map(|name| view! { <th scope="col">{name}</th> });
    let unstable =
        screening.stable_at.is_none().then_some(" The steps ran out first, so they come from the last generators.");
    view! {
        <figure>
            <figcaption>"Candidate sets of " {text::count(screening.rows as usize, "row")} ", ranked." {unstable}</figcaption>
            <div class="sheet short" tabindex="0" role="region" aria-label="Candidate sets">
                <table><thead><tr>{headings}</tr></thead><tbody>{screening.candidates.iter().enumerate().map(row).collect_view()}</tbody></table>
            </div>
        </figure>
    }
    .into_any()
}

fn settings(project: Project) -> AnyView {
    let recipe = project.recipe;
    let remedies = [
        (Augment::Auto, "Whichever validates best"),
        (Augment::None, "None"),
        (Augment::Classic, "SMOTE"),
        (Augment::Gan, "Virtual rows"),
        (Augment::Mixed, "SMOTE and virtual rows"),
    ];
    let splits = [
        (SplitChoice::Auto, "As the rows' order needs"),
        (SplitChoice::Time, "Blocks of rows"),
        (SplitChoice::Random, "Random rows"),
    ];
    let gan = vec![
        whole(recipe, "GAN steps", |recipe| &mut recipe.steps),
        whole(recipe, "Batch size", |recipe| &mut recipe.batch),
        fractional(recipe, "Learning rate", |recipe| &mut recipe.risk.learning_rate),
        fractional(recipe, "Share of the MMD that counts as stable", |recipe| &mut recipe.risk.stability),
    ];
    let forest = vec![
        listed(recipe, "Added rows", &remedies, |recipe| &mut recipe.augment),
        whole(recipe, "Trees", |recipe| &mut recipe.risk.trees),
    ];
    let scoring = vec![
        listed(recipe, "Hold out", &splits, |recipe| &mut recipe.split),
        whole(recipe, "Folds", |recipe| &mut recipe.folds),
        whole(recipe, "Repeats", |recipe| &mut recipe.repeats),
    ];
    folded_settings(project, vec![("Run", run_fields(project)), ("GAN", gan), ("Forest", forest), ("Scoring", scoring)])
}
