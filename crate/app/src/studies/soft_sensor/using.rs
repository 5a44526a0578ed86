//! The Use step: a number with its interval for each new picture or row.

use std::sync::Arc;

use emberlens_client::soft_sensor::sentences::{amount, assessment_notes, date, quantity};
use emberlens_client::soft_sensor::{assess, prediction_table, simulate};
use emberlens_client::{Control, finding, tr};
use emberlens_protocol::Status;
use emberlens_protocol::sensor::{Assessment, Axis, Estimate, Example, Report, Trace};
use leptos::prelude::*;

use super::label::start_field;
use super::report;
use super::trace::zoomable;
use crate::project::Project;
use crate::steps::{Inputs, new_file_list, predict_together, use_notices};
use crate::tables::status_cell;
use crate::widgets::{
    Computed, button, button_when, callout, drop_zone, keyed, maybe, sentences, sheet, show, simulated_mark,
};
use crate::{browser, text};

const ROWS_SHOWN: usize = 100;

pub fn screen(project: Project) -> AnyView {
    let report = report(project);
    let used = move || !project.new_files.tables.read().is_empty() || !project.new_sources().0.is_empty();
    let zone = move |(used, report): (bool, Option<Arc<Report>>)| {
        let (title, hint) = match report.map(|report| (report.sampling.is_some(), report.inputs.is_empty())) {
            Some((true, true)) => {
                (tr!("Drop new pictures or video"), tr!("Add their table of readings to see how well it does."))
            }
            Some((true, false)) => {
                (tr!("Drop new pictures, a table, or both together"), tr!("Both give the best prediction."))
            }
            _ => (
                tr!("Drop new tables"),
                tr!("Columns are matched by name. If the target is there too, you get a score."),
            ),
        };
        drop_zone(if used { "wide" } else { "large" }, title, hint, move |files| project.add_new_files(files))
    };
    let example = move || {
        report
            .get()
            .filter(|report| report.simulated)
            .map(|report| if report.sampling.is_some() { Example::Radicals } else { Example::Boiler })
    };
    let try_out = move |example| {
        button("", tr!("Try new simulated data"), move || {
            project.add_new(tr!("Reading files"), async move |to, control, on| {
                simulate(example, true, to, control, on).await
            })
        })
    };
    view! {
        <div class="page sensor">
            <div class="heading">
                <h1>{tr!("Use")}</h1>
                <p class="hint spread">{move || project.report.get().map(|report| finding(&report))}</p>
                {maybe(example, try_out)}
            </div>
            {use_notices(project)}
            {keyed(move || (used(), report.get()), zone)}
            {show(used, move || predictions(project, report))}
            {new_file_list(project)}
        </div>
    }
    .into_any()
}

fn predictions(project: Project, report: Memo<Option<Arc<Report>>>) -> AnyView {
    let files = project.new_files;
    let is_joined = move || {
        let has_both = !files.library.read().sources().is_empty() && !files.tables.read().is_empty();
        has_both && report.get().is_some_and(|report| report.timing.is_some())
    };
    let start = move || {
        let field = start_field(files.start.into(), move |start| project.set_new_start(start));
        view! { <div class="reading wide">{field}</div> }.into_any()
    };
    let predict = async |Inputs { model, sources, tables, start }, control: &Control| {
        assess(&model, &sources, &tables, start, control).await
    };
    let content = move |found: Computed<Assessment>| {
        maybe(
            move || report.get().zip(found.get()),
            move |(report, assessment)| listing(project, report, assessment, found.is_busy),
        )
    };
    (show(is_joined, start), predict_together(project, predict, content)).into_any()
}

fn listing(project: Project, report: Arc<Report>, found: Arc<Assessment>, is_busy: RwSignal<bool>) -> AnyView {
    // Each band's image repeats its sample's value.
    let mut ordered: Vec<&Estimate> = found.estimates.iter().collect();
    ordered.sort_by(|first, second| first.place.total_cmp(&second.place));
    ordered.dedup_by(|first, second| {
        first.sample.is_some() && (&first.sample, first.place) == (&second.sample, second.place)
    });
    let Some(last) = ordered.last() else {
        return callout("warning", tr!("These files hold nothing to predict from."));
    };
    let each = |value: fn(&Estimate) -> f64| ordered.iter().map(|estimate| value(estimate)).collect();
    let trace = Trace {
        axis: found.axis,
        places: each(|estimate| estimate.place),
        measured: each(|estimate| estimate.measured.unwrap_or(f64::NAN)),
        predicted: each(|estimate| estimate.value.map_or(f64::NAN, |(value, _)| value)),
        half_width: ordered
            .iter()
            .map(|estimate| estimate.value.map_or(f32::NAN, |(_, half_width)| half_width as f32))
            .collect(),
    };
    let (measure, figure) =
        (text::with_unit(&report.target, report.unit.as_deref()), |value: f64| amount(value, found.half_width));
    let count = text::count(ordered.len(), tr!("prediction|predictions"));
    let headline = match last.value {
        Some((value, half_width)) => {
            tr!("{}. The last is {} ± {}. ", count, figure(value), quantity(half_width, &report))
        }
        None if last.health.status == Status::Stopped => {
            tr!("{count}. The last has no value, because the plant is stopped. ")
        }
        None => tr!("{count}. The last has no value, because its inputs have failed. "),
    };
    let row = |estimate: &&Estimate| {
        let file = text::file_name(&found.files[estimate.file as usize]);
        let name = match (estimate.row, estimate.frame, estimate.sample.as_deref().unwrap_or(file)) {
            (Some(_), ..) if found.axis == Axis::Time => date(estimate.place),
            (Some(row), _, name) => tr!("{name}, row {}", row + 1),
            (_, Some((_, seconds)), name) => tr!("{name} at {}", text::clock(seconds)),
            (.., name) => name.into(),
        };
        let [value, interval] = estimate.value.map_or(["–".into(), "–".into()], |(value, half_width)| {
            [figure(value), tr!("{} to {}", figure(value - half_width), figure(value + half_width))]
        });
        let cells = [name, value, interval, estimate.measured.map_or("–".into(), figure)].map(IntoAny::into_any);
        let outside = estimate.value.map(|_| estimate.outside.join(", "));
        cells.into_iter().chain([status_cell(&estimate.health, &report.inputs), outside.into_any()]).collect()
    };
    let headings = [
        tr!("Sample"),
        &measure,
        tr!("90% interval"),
        tr!("Measured"),
        tr!("Status"),
        tr!("Outside the training range"),
    ];
    let table = sheet(tr!("Predictions"), &headings, ordered.iter().take(ROWS_SHOWN).map(row).collect());
    let rest = (ordered.len() > ROWS_SHOWN)
        .then(|| view! { <p class="hint">{tr!("These are the first {}. The CSV has them all.", ROWS_SHOWN)}</p> });
    let chart = (ordered.len() > 1 && ordered.iter().any(|estimate| estimate.value.is_some()))
        .then(|| zoomable(tr!("Predictions"), measure.clone(), trace));
    let (notes, mark) = (sentences(assessment_notes(&report, &found)), found.simulated.then(simulated_mark));
    let export = move || {
        let name = tr!("{} predictions.csv", project.name.get_untracked());
        browser::download_table(&prediction_table(&report, &found), &name);
    };
    view! {
        <section class="card predictions" aria-label=tr!("Predictions")>
            {button_when("primary", tr!("Download CSV"), move || !is_busy.get(), export)}
            <p class="finding" role="status">{headline} {mark}</p>
            {notes} {chart} {table} {rest}
        </section>
    }
    .into_any()
}
