//! Choosing the target and the inputs.

use std::collections::{HashMap, HashSet};

use emberlens_client::sentences::table::unfit;
use emberlens_client::{summarise, tr};
use emberlens_protocol::{ColumnKind, ColumnSummary, Error, Survey, TableError};
use futures::FutureExt;
use leptos::prelude::*;

use super::MAX_COLUMNS;
use crate::project::Project;
use crate::text;
use crate::widgets::{Computed, button, card, check_box, choice, computed, keyed, show};

fn tags(columns: &[ColumnSummary]) -> impl Iterator<Item = String> {
    columns.iter().filter(|column| column.kind != ColumnKind::Time).map(|column| column.name.clone())
}

fn failure(survey: Computed<Survey>) -> Option<Error> {
    survey.outcome.get()?.err()
}

/// Names of the columns that are not times. After an error they come from the files themselves, so that another choice
/// can be made.
fn column_names(project: Project, survey: Computed<Survey>) -> Memo<Vec<String>> {
    let has_failed = Memo::new(move |_| failure(survey).is_some());
    let in_files = computed(move |control| {
        let tables = if has_failed.get() { project.tables.get() } else { Vec::new() };
        async move {
            let (mut names, mut seen) = (Vec::new(), HashSet::new());
            for table in &tables {
                if let Ok(summary) = summarise(table, &control).await {
                    names.extend(tags(&summary.columns).filter(|name| seen.insert(name.clone())));
                }
            }
            Ok(names)
        }
        .boxed_local()
    });
    Memo::new(move |last: Option<&Vec<String>>| match survey.get() {
        Some(survey) => tags(&survey.columns).collect(),
        None => in_files.get().filter(|names| !names.is_empty()).as_deref().or(last).cloned().unwrap_or_default(),
    })
}

/// The one that was chosen or found, even where nothing can be trained for it.
fn target(project: Project, survey: Computed<Survey>) -> Option<String> {
    let failed = || match failure(survey)? {
        Error::Table(TableError::NoInputs { target: column } | TableError::NoUsableRows { column }) => Some(column),
        _ => None,
    };
    project.recipe.read().target.clone().or_else(|| Some(survey.get()?.target.clone())).or_else(failed)
}

pub fn target_choice(project: Project, survey: Computed<Survey>) -> AnyView {
    let chosen = move || target(project, survey);
    let choose = move |target: Option<String>| project.recipe.write().set_target(target);
    let start_over = move || {
        choose(None);
        project.recipe.write().table = Default::default();
    };
    let names = column_names(project, survey);
    let list = move |names: Vec<String>| {
        choice(tr!("Target"), names.into_iter().map(|name| (Some(name.clone()), name)).collect(), chosen, choose)
    };
    let has_failed = move || failure(survey).is_some();
    (keyed(move || names.get(), list), show(has_failed, move || button("", tr!("Undo my choices"), start_over)))
        .into_any()
}

pub fn inputs_card(project: Project, survey: Computed<Survey>) -> AnyView {
    let inputs = Memo::new(move |_| {
        let chosen = project.recipe.read().inputs.clone();
        HashSet::<String>::from_iter(
            chosen.or_else(|| survey.get().map(|survey| survey.inputs.clone())).unwrap_or_default(),
        )
    });
    let reasons =
        Memo::new(move |_| survey.get().iter().flat_map(|survey| survey.left_out.clone()).collect::<HashMap<_, _>>());
    let (names, filter) = (column_names(project, survey), RwSignal::new(String::new()));
    let shown = move || {
        let (target, filter) = (target(project, survey), filter.get().to_lowercase());
        let names = names.get().into_iter();
        names.filter(|name| Some(name) != target.as_ref() && name.to_lowercase().contains(&filter)).collect::<Vec<_>>()
    };
    let set = move |changed: &[String], is_used: bool| {
        let (old, changed) = (inputs.get_untracked(), HashSet::<&String>::from_iter(changed));
        let new = names
            .get_untracked()
            .into_iter()
            .filter(|name| if changed.contains(name) { is_used } else { old.contains(name) });
        project.recipe.write().inputs = Some(new.collect());
    };
    let entry = move |name: String| {
        let name = StoredValue::new(name);
        let reason = move || reasons.read().get(&*name.read_value()).copied().map(unfit);
        let label = view! { <span>{name.get_value()} " " <small>{reason}</small></span> };
        check_box(
            label,
            move || inputs.read().contains(&*name.read_value()),
            move |is_used| set(&[name.get_value()], is_used),
        )
    };
    let list = move |names: Vec<String>| {
        let rest = (names.len() > MAX_COLUMNS).then(|| tr!("…and {} more.", text::number(names.len() - MAX_COLUMNS)));
        let entries = names.into_iter().take(MAX_COLUMNS).map(entry).collect_view();
        (entries, rest.map(|rest| view! { <p class="hint">{rest}</p> })).into_any()
    };
    let content = view! {
        <div class="toolbar">
            <input type="search" placeholder=tr!("Find columns") aria-label=tr!("Find columns") bind:value=filter />
            {button("quiet", tr!("Use these"), move || set(&untrack(shown), true))}
            {button("quiet", tr!("Leave these out"), move || set(&untrack(shown), false))}
            {button("quiet", tr!("Automatic"), move || project.recipe.write().inputs = None)}
            <span class="hint spread end" role="status">{move || text::count(inputs.read().len(), tr!("input|inputs"))}</span>
        </div>
        <div class="inputs">{keyed(shown, list)}</div>
    };
    let explanation =
        tr!("Leave out whatever will not be known when you predict. Missing cells and spikes are handled for \
                       you, and listed with the results.");
    card(tr!("Inputs"), explanation, content.into_any())
}
