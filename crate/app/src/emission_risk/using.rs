//! The Use step: a level, its probability and its reasons for each row of new tables.

use std::cell::RefCell;
use std::sync::Arc;

use emberlens_client::emission_risk as client;
use emberlens_client::{Destination, Dropped, ImportEvent, finding, import, tr};
use emberlens_protocol::risk::{Prediction, Predictions, Report};
use emberlens_protocol::{Error, Reading, Study, TableError};
use futures::FutureExt;
use leptos::prelude::*;

use super::{report, state};
use crate::project::Project;
use crate::tables::reading_fields;
use crate::widgets::{
    Legend, button, button_when, computed, drop_zone, keyed, maybe, sheet, show, simulated_mark, task_bar,
};
use crate::{browser, text};

const SHOWN: u32 = 200;

fn take(project: Project, files: Vec<Dropped>) {
    project.notice.set(None);
    project.spawn(project.predicting.perform(tr!("Reading files"), async move |control| {
        let tables = RefCell::new(Vec::new());
        let receive = |event| match event {
            ImportEvent::Table(table) => tables.borrow_mut().push(table),
            ImportEvent::Skipped(error) => project.complain(&error),
            _ => {}
        };
        match import(files, Study::EmissionRisk, Destination::New, control, receive).await {
            Err(error) => project.complain(&error),
            Ok(_) if !tables.borrow().is_empty() => state(project).new_tables.set(tables.take()),
            Ok(_) if project.notice.read_untracked().is_none() => project.complain(&Error::Table(TableError::NoTables)),
            Ok(_) => {}
        }
    }));
}

fn simulate(project: Project) {
    // Far from the seed of the example that the model learned from.
    let seed = 1000 + (js_sys::Math::random() * 1e6) as u32;
    project.spawn(async move {
        match client::simulate(seed, 24).await {
            Ok(table) => state(project).new_tables.set(vec![table]),
            Err(error) => project.complain(&error),
        }
    });
}

pub fn screen(project: Project) -> AnyView {
    let report = report(project);
    let used = move || !state(project).new_tables.read().is_empty();
    let zone = move |used: bool| {
        let hint = tr!("Columns are matched by name. The target is not needed.");
        drop_zone(if used { "wide" } else { "large" }, tr!("Drop new tables"), hint, move |files| take(project, files))
    };
    let simulated = move || report.read().as_ref().is_some_and(|report| report.simulated);
    view! {
        <div class="page">
            <div class="heading">
                <h1>{tr!("Use")}</h1>
                <p class="hint spread">{move || project.report.get().map(|report| finding(&report))}</p>
                {show(simulated, move || button("", tr!("Try new simulated rows"), move || simulate(project)))}
            </div>
            {task_bar(project.predicting)}
            {keyed(used, zone)}
            {show(used, move || predictions(project, report))}
        </div>
    }
    .into_any()
}

fn predictions(project: Project, report: Memo<Option<Arc<Report>>>) -> AnyView {
    let (tables, table) = (state(project).new_tables, StoredValue::new_local(None));
    let found = computed(move |control| {
        let (made, tables) = (project.trained.get(), tables.get());
        async move {
            let (predictions, all) =
                client::predict(&made.ok_or(Error::NotAModel)?.value, &tables, Some(SHOWN), &control).await?;
            table.try_set_value(Some(all));
            Ok(predictions)
        }
        .boxed_local()
    });
    let export = move || {
        if let Some(table) = table.get_value() {
            browser::download(&table, &tr!("{} predictions.csv", project.name.get_untracked()));
        }
    };
    let listing = move |(report, found): (Arc<Report>, Arc<Predictions>)| {
        let (legend, files) = (Legend::of_levels(&report.levels.classes), tables.get_untracked());
        let rows = found.class_counts.iter().sum::<u32>() as usize;
        let level = &report.levels.classes[report.levels.highest as usize];
        let counts = found.class_counts.iter().enumerate().map(|(class, &rows)| {
            view! { <span class="row">{legend.chip(class)} <span class="hint">{text::number(rows as usize)}</span></span> }
        });
        let headings =
            [tr!("Row"), tr!("Level"), tr!("Probability"), &tr!("Probability of “{level}”"), tr!("Driven by")];
        let line = |prediction: &Prediction| {
            let file = files.get(prediction.file as usize).filter(|_| files.len() > 1);
            row(&report, &legend, prediction, file.map(|file| text::file_name(&file.info.name)))
        };
        view! {
            <p class="finding" role="status">
                {tr!("{} of {} warned of as “{level}”. ", text::number(found.warnings as usize), text::count(rows, tr!("row|rows")))}
                {files.iter().any(|file| file.info.simulated).then(simulated_mark)}
            </p>
            <div class="row roomy">{counts.collect_view()}</div>
            {sheet(tr!("Predictions"), &headings, found.rows.iter().map(line).collect())}
            {(rows > found.rows.len()).then(|| view! { <p class="hint">{tr!("These are the first {}. The CSV has them all.", SHOWN)}</p> })}
        }
        .into_any()
    };
    let content = move || {
        view! {
            <section class="card predictions">
                {button_when("primary", tr!("Download CSV"), move || !found.is_busy.get(), export)}
                {maybe(move || report.get().zip(found.get()), listing)}
            </section>
        }
        .into_any()
    };
    let reading =
        Signal::derive(move || tables.read().first().map(|table| table.info.reading.clone()).unwrap_or_default());
    let change =
        move |edit: &dyn Fn(&mut Reading), _| tables.write().iter_mut().for_each(|table| edit(&mut table.info.reading));
    let has_failed = move || matches!(*found.outcome.read(), Some(Err(Error::Table(_))));
    (found.given(tr!("Predicting…"), content), show(has_failed, move || reading_fields(reading, None, change)))
        .into_any()
}

fn row(report: &Report, legend: &Legend, prediction: &Prediction, file: Option<&str>) -> Vec<AnyView> {
    let share =
        |class: u32| text::percent(prediction.probabilities.get(class as usize).map_or(0.0, |&share| share.into()));
    let input = |input: u32| report.inputs.get(input as usize).cloned().unwrap_or_default();
    let drivers = prediction.drivers.iter().map(|driver| {
        let value = driver.value.clone().unwrap_or(tr!("missing").into());
        view! { <span>{input(driver.input)} " " <strong>{value}</strong> <small>{format!(" +{:.0}", 100.0 * driver.share)}</small></span> }
    });
    let outside: Vec<_> = prediction.outside.iter().copied().map(input).collect();
    let outside = (!outside.is_empty()).then(|| {
        view! { <small title=outside.join(", ")>{text::count(outside.len(), tr!("input|inputs"))} {tr!(" outside the training range")}</small> }
    });
    let warning = prediction.warning.then(|| view! { <span class="warned">{tr!("Warning")}</span> });
    vec![
        view! { <small>{file.map(|file| format!("{file} "))}</small>{prediction.row + 1} }.into_any(),
        legend.chip(prediction.class as usize),
        share(prediction.class).into_any(),
        (share(report.levels.highest), " ", warning).into_any(),
        view! { <div class="drivers">{drivers.collect_view()} {outside}</div> }.into_any(),
    ]
}
