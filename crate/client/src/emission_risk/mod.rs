//! The emission-risk study's requests, and its models as scripts see them.

pub mod sentences;

use emberlens_protocol::risk::{self, Plan, Predictions, Report, Review};
use emberlens_protocol::{Recipe, Reply, Request, Result, TableFile};
use js_sys::{Array, Object};
use wasm_bindgen::JsValue;
use web_sys::Blob;

use crate::scripting::{Imported, Options, import_all, probabilities, to_js, with_skipped};
use crate::source::join_blobs;
use crate::worker::{self, object, unexpected};
use crate::{Control, Destination, Dropped, Model, TableSource, assets, health};

async fn ask(request: risk::Request, model: Option<&Model>, tables: Vec<Blob>) -> Result<(Reply, Blob)> {
    let blobs: Vec<Blob> = model.map(|model| model.file.clone()).into_iter().chain(tables).collect();
    let (reply, table) = worker::ask(&Request::Risk(request), &blobs, None).await?;
    Ok((reply, join_blobs(table, "text/csv")))
}

fn revised(answer: (Reply, Blob)) -> Result<Model> {
    match answer.0 {
        Reply::Risk(risk::Reply::Model(model)) => Ok((*model).into()),
        other => Err(unexpected(other)),
    }
}

/// Samples of the simulated incinerator.
pub async fn simulate(seed: u32, rows: u32) -> Result<TableSource> {
    let blob = ask(risk::Request::Simulate { seed, rows }, None, Vec::new()).await?.1;
    let name = format!("simulated-incinerator-{seed}.csv");
    Ok(TableSource { info: TableFile { name, digest: seed.into(), simulated: true, ..TableFile::default() }, blob })
}

/// Fisher's Iris measurements.
pub async fn benchmark() -> Result<TableSource> {
    let info = TableFile { name: "iris.csv".into(), ..TableFile::default() };
    Ok(TableSource { info, blob: assets::blob("iris.csv").await? })
}

pub async fn plan(tables: &[TableSource], recipe: &Recipe, control: &Control) -> Result<Plan> {
    let (tables, blobs) = TableSource::apart(tables);
    match control.guard(ask(risk::Request::Plan { tables, recipe: Box::new(recipe.clone()) }, None, blobs)).await?.0 {
        Reply::Risk(risk::Reply::Plan(plan)) => Ok(*plan),
        other => Err(unexpected(other)),
    }
}

/// With `shown`, only that many predictions are returned, and the CSV holds them all.
pub async fn predict(
    model: &Model,
    tables: &[TableSource],
    shown: Option<u32>,
    control: &Control,
) -> Result<(Predictions, Blob)> {
    let (tables, blobs) = TableSource::apart(tables);
    match control.guard(ask(risk::Request::Predict { tables, shown }, Some(model), blobs)).await? {
        (Reply::Risk(risk::Reply::Predictions(predictions)), table) => Ok((predictions, table)),
        (other, _) => Err(unexpected(other)),
    }
}

/// `tables` are those that the model was trained on.
pub async fn review(model: &Model, tables: &[TableSource], review: Review, control: &Control) -> Result<Model> {
    let (tables, blobs) = TableSource::apart(tables);
    revised(control.guard(ask(risk::Request::Review { tables, review }, Some(model), blobs)).await?)
}

pub async fn with_warning(model: &Model, threshold: f64) -> Result<Model> {
    revised(ask(risk::Request::SetWarning(threshold), Some(model), Vec::new()).await?)
}

/// New rows of a class, or with `None` the set under review.
pub async fn virtual_rows(model: &Model, wanted: Option<(String, u32)>) -> Result<Dropped> {
    let blob = ask(risk::Request::VirtualRows(wanted), Some(model), Vec::new()).await?.1;
    Ok(Dropped { name: "virtual-rows.csv".into(), blob })
}

/// What the contract names, beside the report's own fields.
pub(crate) fn script_report(report: &Report) -> Object {
    object([("classes", to_js(&report.levels.classes)), ("remedy", to_js(&report.applied_remedy()))])
}

pub(crate) async fn script_predict(
    model: &Model,
    report: &Report,
    files: Vec<Dropped>,
    options: &Options,
) -> Result<Array> {
    let Imported { tables, skipped, .. } = import_all(files, report.recipe.study, Destination::New, options).await?;
    let (classes, input) = (&report.levels.classes, |input: u32| JsValue::from(&report.inputs[input as usize]));
    let driver = |driver: &risk::Driver| {
        object([("input", input(driver.input)), ("value", to_js(&driver.value)), ("share", driver.share.into())])
    };
    let result = |prediction: &risk::Prediction| {
        let answer = |value: &dyn Fn(u32) -> JsValue| prediction.class.map_or(JsValue::NULL, value);
        object([
            ("file", (&tables[prediction.file as usize].info.name).into()),
            ("row", prediction.row.into()),
            ("status", prediction.health.status.name().into()),
            ("faults", health::script_faults(&prediction.health, &report.inputs)),
            ("label", answer(&|class| (&classes[class as usize]).into())),
            ("probabilities", answer(&|_| probabilities(classes, &prediction.probabilities))),
            ("alarm", answer(&|_| prediction.warning.into())),
            ("drivers", prediction.drivers.iter().map(driver).collect::<Array>().into()),
            ("outside", prediction.outside.iter().copied().map(input).collect::<Array>().into()),
        ])
    };
    Ok(with_skipped(
        predict(model, &tables, None, &options.control).await?.0.rows.iter().map(result).collect(),
        &skipped,
    ))
}
