//! The Use step: a number with its interval for each new picture or row.

use std::cell::RefCell;
use std::sync::Arc;

use emberlens_client::soft_sensor::sentences::{amount, assessment_notes, date, quantity};
use emberlens_client::soft_sensor::{assess, destination, prediction_table, simulate};
use emberlens_client::{Control, Destination, ImportEvent, Source, TableSource, finding, import, tr};
use emberlens_protocol::sensor::{Assessment, Axis, Estimate, Example, Report, Trace};
use emberlens_protocol::{Error, Reading, Sampling, Study};
use futures::FutureExt;
use leptos::prelude::*;

use super::label::start_field;
use super::trace::zoomable;
use super::{report, state};
use crate::project::Project;
use crate::tables::reading_fields;
use crate::widgets::{
    button, callout, computed, drop_zone, keyed, maybe, sentences, sheet, show, simulated_mark, task_bar,
};
use crate::{browser, text};

const ROWS_SHOWN: usize = 100;

#[derive(Clone, Default)]
pub struct NewFiles {
    sources: Vec<Source>,
    tables: Vec<TableSource>,
    /// That of the model for which the pictures were read.
    sampling: Option<Sampling>,
    /// The log's time at the first frame.
    start: Option<f64>,
}

fn take(
    project: Project,
    read: impl AsyncFnOnce(Destination, &Control, &dyn Fn(ImportEvent)) -> Result<(), Error> + 'static,
) {
    let Some(report) = project.report.get_untracked() else { return };
    project.notice.set(None);
    project.spawn(project.predicting.perform(tr!("Reading files"), async move |control| {
        let Some(report) = report.soft_sensor() else { return };
        let files = RefCell::new(NewFiles { sampling: report.sampling, ..NewFiles::default() });
        let receive = |event| match event {
            ImportEvent::Source(source) => files.borrow_mut().sources.push(source),
            ImportEvent::Table(table) => files.borrow_mut().tables.push(table),
            ImportEvent::Skipped(error) => project.complain(&error),
            ImportEvent::Progress { fraction } => project.predicting.advance(fraction),
            ImportEvent::Planned { .. } => {}
        };
        match read(destination(report), control, &receive).await.map(|()| files.take()) {
            Ok(files) if files.sources.is_empty() && files.tables.is_empty() => {}
            Ok(files) => state(project).new_files.set(Some(files)),
            Err(error) => project.complain(&error),
        }
    }));
}

pub fn screen(project: Project) -> AnyView {
    let (report, files) = (report(project), state(project).new_files);
    // Pictures that were read for a model with another crop are of no use to this one.
    let used = move || {
        files.read().as_ref().zip(report.get()).is_some_and(|(files, report)| files.sampling == report.sampling)
    };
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
        drop_zone(if used { "wide" } else { "large" }, title, hint, move |dropped| {
            take(project, async move |to, control, on| {
                import(dropped, Study::SoftSensor, to, control, on).await.map(drop)
            });
        })
    };
    let example = move || {
        report
            .get()
            .filter(|report| report.simulated)
            .map(|report| if report.sampling.is_some() { Example::Radicals } else { Example::Boiler })
    };
    let try_out = move |example| {
        button("", tr!("Try new simulated data"), move || {
            take(project, async move |to, control, on| simulate(example, true, to, control, on).await)
        })
    };
    view! {
        <div class="page sensor">
            <div class="heading">
                <h1>{tr!("Use")}</h1>
                <p class="hint spread">{move || project.report.get().map(|report| finding(&report))}</p>
                {maybe(example, try_out)}
            </div>
            {task_bar(project.predicting)}
            {keyed(move || (used(), report.get()), zone)}
            {show(used, move || predictions(project, report))}
        </div>
    }
    .into_any()
}

fn predictions(project: Project, report: Memo<Option<Arc<Report>>>) -> AnyView {
    let files = state(project).new_files;
    let found = computed(move |control| {
        let (made, NewFiles { sources, tables, start, .. }) = (project.trained.get(), files.get().unwrap_or_default());
        async move { assess(&made.ok_or(Error::NotAModel)?.value, &sources, &tables, start, &control).await }
            .boxed_local()
    });
    let edit = move |change: &dyn Fn(&mut NewFiles)| files.write().iter_mut().for_each(change);
    let is_joined = move || {
        let has_both = files.read().as_ref().is_some_and(|files| !files.sources.is_empty() && !files.tables.is_empty());
        has_both && report.get().is_some_and(|report| report.timing.is_some())
    };
    let start = move || {
        let field = start_field(Signal::derive(move || files.read().as_ref()?.start), move |start| {
            edit(&|files| files.start = start)
        });
        view! { <div class="reading wide">{field}</div> }.into_any()
    };
    let reading = Signal::derive(move || {
        files.read().as_ref().and_then(|files| Some(files.tables.first()?.info.reading.clone())).unwrap_or_default()
    });
    let reread = move |change: &dyn Fn(&mut Reading), _| {
        edit(&|files| files.tables.iter_mut().for_each(|table| change(&mut table.info.reading)))
    };
    let has_failed = move || matches!(*found.outcome.read(), Some(Err(Error::Table(_))));
    let content =
        move || maybe(move || report.get().zip(found.get()), move |(report, found)| listing(project, report, found));
    (
        show(is_joined, start),
        found.given(tr!("Predicting…"), content),
        show(has_failed, move || reading_fields(reading, None, reread)),
    )
        .into_any()
}

fn listing(project: Project, report: Arc<Report>, found: Arc<Assessment>) -> AnyView {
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
        predicted: each(|estimate| estimate.value),
        reach: vec![found.reach as f32; ordered.len()],
    };
    let (measure, figure) =
        (text::with_unit(&report.target, report.unit.as_deref()), |value: f64| amount(value, found.reach));
    let headline = tr!(
        "{}. The last is {} ± {}. ",
        text::count(ordered.len(), tr!("prediction|predictions")),
        figure(last.value),
        quantity(found.reach, &report)
    );
    let row = |estimate: &&Estimate| {
        let file = text::file_name(&found.files[estimate.file as usize]);
        let name = match (estimate.row, estimate.frame, estimate.sample.as_deref().unwrap_or(file)) {
            (Some(_), ..) if found.axis == Axis::Time => date(estimate.place),
            (Some(row), _, name) => tr!("{name}, row {}", row + 1),
            (_, Some((_, seconds)), name) => tr!("{name} at {}", text::clock(seconds)),
            (.., name) => name.into(),
        };
        let interval = tr!("{} to {}", figure(estimate.value - found.reach), figure(estimate.value + found.reach));
        let cells = [
            name,
            figure(estimate.value),
            interval,
            estimate.measured.map_or("–".into(), figure),
            estimate.outside.join(", "),
        ];
        cells.map(IntoAny::into_any).into()
    };
    let headings = [tr!("Sample"), &measure, tr!("90% interval"), tr!("Measured"), tr!("Outside the training range")];
    let table = sheet(tr!("Predictions"), &headings, ordered.iter().take(ROWS_SHOWN).map(row).collect());
    let rest = (ordered.len() > ROWS_SHOWN)
        .then(|| view! { <p class="hint">{tr!("These are the first {}. The CSV has them all.", ROWS_SHOWN)}</p> });
    let chart = (ordered.len() > 1).then(|| zoomable(tr!("Predictions"), measure.clone(), trace));
    let (notes, mark) = (sentences(assessment_notes(&report, &found)), found.simulated.then(simulated_mark));
    let export = move || {
        let name = tr!("{} predictions.csv", project.name.get_untracked());
        browser::download_table(&prediction_table(&report.target, &found), &name);
    };
    view! {
        <section class="card predictions" aria-label=tr!("Predictions")>
            {button("primary", tr!("Download CSV"), export)}
            <p class="finding" role="status">{headline} {mark}</p>
            {notes} {chart} {table} {rest}
        </section>
    }
    .into_any()
}
