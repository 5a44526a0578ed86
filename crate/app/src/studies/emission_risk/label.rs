//! The Label step: the target, its levels, and the inputs.

use std::sync::Arc;

use emberlens_client::emission_risk::plan;
use emberlens_client::emission_risk::sentences::named;
use emberlens_client::tr;
use emberlens_protocol::risk::{LevelPreview, Levels};
use futures::FutureExt;
use leptos::prelude::*;

use super::limits;
use crate::project::{Project, Step};
use crate::tables::{inputs_card, rows_card, surveyed, table_recipe, target_choice};
use crate::text;
use crate::widgets::{Computed, Legend, card, choice, computed, maybe, show};

pub fn planned(project: Project) -> Computed<LevelPreview> {
    let columns = table_recipe(project);
    let recipe = Memo::new(move |_| {
        let (mut recipe, chosen) = (columns.get(), &project.recipe.read().risk);
        (recipe.risk.limits, recipe.risk.highest) = (chosen.limits.clone(), chosen.highest.clone());
        recipe
    });
    computed(move |control| {
        let (tables, recipe) = (project.tables.get(), recipe.get());
        async move { plan(&tables, &recipe, &control).await }.boxed_local()
    })
}

pub fn screen(project: Project) -> AnyView {
    let (survey, plan) = (surveyed(project), planned(project));
    let target = Memo::new(move |_| {
        let survey = survey.get()?;
        let column = survey.columns.iter().find(|column| column.name == survey.target)?;
        Some(text::with_unit(&column.name, column.unit.as_deref()))
    });
    let is_number = move || plan.get().is_some_and(|plan| !plan.values.is_empty());
    let levels = move || {
        view! {
            {show(is_number, move || limits::editor(project, plan, target))}
            {maybe(move || plan.get(), |plan: Arc<LevelPreview>| level_counts(&named(&plan.levels)))}
        }
        .into_any()
    };
    let content = view! {
        <div class="reading wide">{target_choice(project, survey)} {maybe(move || plan.get(), move |plan| highest(project, &plan.levels))}</div>
        {plan.given(tr!("Reading the tables…"), levels)}
    };
    view! {
        <div class="page">
            <div class="heading">
                <h1>{tr!("Label")}</h1>
                <a class="button primary" href=project.address(Step::Train)>{tr!("Next: train")}</a>
            </div>
            {card(tr!("Risk levels"), tr!("A column of classes, or a concentration that limits cut into levels."), content.into_any())}
            {inputs_card(project, survey)}
            {rows_card(project, survey)}
        </div>
    }
    .into_any()
}

/// Asks which class to warn of. For a concentration it is always the highest level, so nothing is asked.
fn highest(project: Project, levels: &Levels) -> AnyView {
    let options = levels.classes.iter().map(|class| (class.clone(), class.clone())).collect();
    let chosen = levels.classes[levels.highest as usize].clone();
    let choose = move |class| project.recipe.write().risk.highest = Some(class);
    levels.limits.is_empty().then(|| choice(tr!("Warn of"), options, move || chosen.clone(), choose)).into_any()
}

/// A level's limits, and how many rows lie between them.
pub fn level_extent(levels: &Levels, class: usize) -> String {
    let range = match (class.checked_sub(1).and_then(|below| levels.limits.get(below)), levels.limits.get(class)) {
        (None, None) => String::new(),
        (None, Some(high)) => tr!("below {high}: "),
        (Some(low), None) => tr!("from {low}: "),
        (Some(low), Some(high)) => tr!("{low} to {high}: "),
    };
    range + &text::count(levels.counts[class] as usize, tr!("row|rows"))
}

pub fn level_counts(levels: &Levels) -> AnyView {
    let legend = Legend::of_levels(&levels.classes);
    let level = |class: usize| {
        view! { <li class="row">{legend.chip(class)} <span class="hint">{level_extent(levels, class)}</span></li> }
    };
    let levels = (0..levels.classes.len()).map(level).collect_view();
    view! { <ul class="row roomy levels" aria-label=tr!("Rows in each level")>{levels}</ul> }.into_any()
}
