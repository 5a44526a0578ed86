//! The Use step: a level, its probability and its reasons for each row of new tables.

use std::sync::Arc;

use emberlens_client::emission_risk as client;
use emberlens_client::sentences::health;
use emberlens_client::{Control, ImportEvent, finding, tr};
use emberlens_protocol::TableFile;
use emberlens_protocol::risk::{Prediction, Predictions, Report};
use leptos::prelude::*;
use web_sys::Blob;

use super::report;
use crate::project::Project;
use crate::steps::{Inputs, new_file_list, predict_together, use_notices};
use crate::tables::status_cell;
use crate::widgets::{
    Computed, Legend, button, button_when, drop_zone, keyed, maybe, sentences, sheet, show, simulated_mark,
};
use crate::{browser, text};

const SHOWN: u32 = 200;

#[derive(PartialEq)]
struct Found {
    /// The tables that the predictions number.
    files: Vec<TableFile>,
    predictions: Predictions,
    csv: Blob,
}

fn simulate(project: Project) {
    // Far from the seed of the example that the model learned from.
    let seed = 1000 + (js_sys::Math::random() * 1e6) as u32;
    project.add_new(tr!("Reading files"), async move |_, control, receive| {
        control.guard(client::simulate(seed, 24)).await.map(|table| receive(ImportEvent::Table(table)))
    });
}

pub fn screen(project: Project) -> AnyView {
    let report = report(project);
    let used = move || !project.new_files.tables.read().is_empty();
    let zone = move |used: bool| {
        let hint = tr!("Columns are matched by name. The target is not needed.");
        drop_zone(if used { "wide" } else { "large" }, tr!("Drop new tables"), hint, move |files| {
            project.add_new_files(files)
        })
    };
    let simulated = move || report.read().as_ref().is_some_and(|report| report.simulated);
    view! {
        <div class="page">
            <div class="heading">
                <h1>{tr!("Use")}</h1>
                <p class="hint spread">{move || project.report.get().map(|report| finding(&report))}</p>
                {show(simulated, move || button("", tr!("Try new simulated rows"), move || simulate(project)))}
            </div>
            {use_notices(project)}
            {keyed(used, zone)}
            {show(used, move || predictions(project, report))}
            {new_file_list(project)}
        </div>
    }
    .into_any()
}

fn predictions(project: Project, report: Memo<Option<Arc<Report>>>) -> AnyView {
    let predict = async |Inputs { model, tables, .. }, control: &Control| {
        let (predictions, csv) = client::predict_to_csv(&model, &tables, SHOWN, control).await?;
        Ok(Found { files: tables.into_iter().map(|table| table.info).collect(), predictions, csv })
    };
    let listing = move |(report, found): (Arc<Report>, Arc<Found>)| {
        let (legend, Found { files, predictions: found, .. }) = (Legend::of_levels(&report.levels.classes), &*found);
        let rows = found.class_counts.iter().sum::<u32>() as usize;
        let (all, remarks) =
            (found.health.rows.iter().sum::<u32>() as usize, health::summary(&found.health, &report.inputs));
        let level = &report.levels.classes[report.levels.highest as usize];
        let counts = found.class_counts.iter().enumerate().map(|(class, &rows)| {
            view! { <span class="row">{legend.chip(class)} <span class="hint">{text::number(rows as usize)}</span></span> }
        });
        let headings = [
            tr!("Row"),
            tr!("Level"),
            tr!("Probability"),
            &tr!("Probability of “{level}”"),
            tr!("Driven by"),
            tr!("Status"),
        ];
        let line = |prediction: &Prediction| {
            let file = files.get(prediction.file as usize).filter(|_| files.len() > 1);
            row(&report, &legend, prediction, file.map(|file| text::file_name(&file.name)))
        };
        view! {
            <p class="finding" role="status">
                {(rows > 0).then(|| tr!("{} of {} warned of as “{level}”. ", text::number(found.warnings as usize), text::count(rows, tr!("row|rows"))))}
                {(all > rows).then(|| tr!("No level can be given for {}. ", text::count(all - rows, tr!("row|rows"))))}
                {files.iter().any(|file| file.simulated).then(simulated_mark)}
            </p>
            {(!remarks.is_empty()).then(|| sentences(remarks))}
            <div class="row roomy">{counts.collect_view()}</div>
            {sheet(tr!("Predictions"), &headings, found.rows.iter().map(line).collect())}
            {(all > found.rows.len()).then(|| view! { <p class="hint">{tr!("These are the first {}. The CSV has them all.", SHOWN)}</p> })}
        }
        .into_any()
    };
    let content = move |found: Computed<Found>| {
        let export = move || {
            if let Some(found) = untrack(|| found.get()) {
                browser::download(&found.csv, &tr!("{} predictions.csv", project.name.get_untracked()));
            }
        };
        view! {
            <section class="card predictions">
                {button_when("primary", tr!("Download CSV"), move || !found.is_busy.get(), export)}
                {maybe(move || report.get().zip(found.get()), listing)}
            </section>
        }
        .into_any()
    };
    predict_together(project, predict, content)
}

fn row(report: &Report, legend: &Legend, prediction: &Prediction, file: Option<&str>) -> Vec<AnyView> {
    let share = |class: u32| {
        prediction.probabilities.get(class as usize).map_or("–".into(), |&share| text::percent(share.into()))
    };
    let input = |input: u32| report.inputs.get(input as usize).cloned().unwrap_or_default();
    let drivers = prediction.drivers.iter().map(|driver| {
        let value = driver.value.clone().unwrap_or(tr!("missing").into());
        view! { <span>{input(driver.input)} " " <strong>{value}</strong> <small>{format!(" +{:.0}", 100.0 * driver.share)}</small></span> }
    });
    let outside: Vec<_> = prediction.outside.iter().copied().map(input).collect();
    let outside = (!outside.is_empty() && prediction.class.is_some()).then(|| {
        view! { <small title=outside.join(", ")>{text::count(outside.len(), tr!("input|inputs"))} {tr!(" outside the training range")}</small> }
    });
    let warning = prediction.warning.then(|| view! { <span class="warned">{tr!("Warning")}</span> });
    vec![
        view! { <small>{file.map(|file| format!("{file} "))}</small>{prediction.row + 1} }.into_any(),
        prediction.class.map_or("–".into_any(), |class| legend.chip(class as usize)),
        prediction.class.map_or("–".into(), share).into_any(),
        (share(report.levels.highest), " ", warning).into_any(),
        view! { <div class="drivers">{drivers.collect_view()} {outside}</div> }.into_any(),
        status_cell(&prediction.health, &report.inputs),
    ]
}
