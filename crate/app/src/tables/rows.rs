//! Choosing which rows count, and how they are ordered and grouped.

use std::sync::Arc;

use emberlens_client::sentences::table::note;
use emberlens_client::tr;
use emberlens_protocol::{RowOrder, StretchKind, Survey, TableNote};
use leptos::prelude::*;

use super::join::join_fields;
use crate::project::Project;
use crate::text;
use crate::widgets::{Axis, Computed, Layer, Plot, Scale, Shape, card, check_box, choice, maybe, plot, sentences};

pub fn rows_card(project: Project, survey: Computed<Survey>) -> AnyView {
    let content = move |survey: Arc<Survey>| {
        let notes = survey.notes.iter().map(note);
        let count = tr!(
            "{} of {} can be learned from.",
            text::number(survey.usable_rows),
            text::count(survey.rows, tr!("row|rows"))
        );
        view! {
            <div class="reading">{order(project, &survey)} {group(project, &survey)}</div>
            {join_fields(project, &survey)}
            <div class="hint">{sentences([count].into_iter().chain(notes).collect())}</div>
            {held(project, &survey)}
            {stretches(project, &survey)}
        }
        .into_any()
    };
    // The last survey that worked stays on show after an error, so that the field which caused it can be put right.
    let shown = Memo::new(move |last: Option<&Option<Arc<Survey>>>| survey.get().or_else(|| last?.clone()));
    card(
        tr!("Rows"),
        tr!("Their order decides how they are held out for testing."),
        maybe(move || shown.get(), content),
    )
}

fn order(project: Project, survey: &Survey) -> AnyView {
    let automatic = match (project.recipe.read_untracked().table.in_time_order, survey.order) {
        (_, RowOrder::Timed) => {
            return view! { <p class="hint">{tr!("The rows are sorted by their time column.")}</p> }.into_any();
        }
        (Some(_), _) => tr!("Automatic"),
        (None, RowOrder::InTimeOrder) => tr!("In time order (assumed)"),
        (None, RowOrder::Unordered) => tr!("In no order (assumed)"),
    };
    let options = [(None, automatic), (Some(true), tr!("In time order")), (Some(false), tr!("In no order"))];
    let chosen = move || project.recipe.read().table.in_time_order;
    let options = options.map(|(value, name)| (value, name.into())).into();
    choice(tr!("The rows are"), options, chosen, move |order| project.recipe.write().table.in_time_order = order)
}

fn group(project: Project, survey: &Survey) -> Option<AnyView> {
    let fitting = survey.columns.iter().filter(|column| !column.categories.is_empty() && column.name != survey.target);
    let options = fitting.map(|column| (Some(column.name.clone()), column.name.clone()));
    let options: Vec<_> = [(None, tr!("Nothing").into())].into_iter().chain(options).collect();
    let chosen = move || project.recipe.read().table.group.clone();
    (options.len() > 1).then(|| {
        choice(tr!("Keep together by"), options, chosen, move |group| project.recipe.write().table.group = group)
    })
}

/// Offered where a held target was found, and for as long as the user has overruled that.
fn held(project: Project, survey: &Survey) -> Option<AnyView> {
    let kept = move || project.recipe.read().table.keep_held;
    let is_held = survey.notes.iter().any(|note| matches!(note, TableNote::HeldTarget { .. }));
    let keep = move |keep| project.recipe.write().table.keep_held = keep;
    (is_held || untrack(kept)).then(|| check_box(tr!("Learn from held and interpolated values too"), kept, keep))
}

fn stretches(project: Project, survey: &Survey) -> Option<AnyView> {
    if survey.stretches.is_empty() {
        return None;
    }
    let trace: Vec<(f64, f64)> = survey.trace.iter().map(|&(row, value)| (f64::from(row) + 1.0, value)).collect();
    let (low, high) =
        trace.iter().fold((f64::MAX, f64::MIN), |(low, high), point| (point.1.min(low), point.1.max(high)));
    let kinds = [
        (StretchKind::Shutdown, tr!("Shutdown"), "var(--faint)"),
        (StretchKind::Calibration, tr!("Calibration"), "var(--class-2)"),
        (StretchKind::Frozen, tr!("Frozen reading"), "var(--class-0)"),
    ];
    let bands = kinds.map(|(kind, name, colour)| {
        let corners = survey.stretches.iter().filter(|stretch| stretch.kind == kind).flat_map(|stretch| {
            let [start, end] = [stretch.start + 1, stretch.end].map(f64::from);
            [(start, low), (start, high), (end, high), (end, low)]
        });
        Layer::new(name, colour, Shape::Area, corners.collect())
    });
    let layers = bands.into_iter().filter(|band| !band.points.is_empty());
    let chart = plot(Plot {
        title: tr!("Stretches in which the plant or its analyser was not working").into(),
        x_axis: Axis::new(tr!("Row"), Scale::Count),
        y_axis: Axis::new(&survey.target, Scale::Linear),
        layers: layers.chain([Layer::new("", "var(--accent)", Shape::Line, trace)]).collect(),
        size: (1140.0, 220.0),
    });
    let kept = move || project.recipe.read().table.keep_stretches;
    let keep = check_box(tr!("Learn from these stretches too"), kept, move |keep| {
        project.recipe.write().table.keep_stretches = keep
    });
    Some((chart, keep).into_any())
}
