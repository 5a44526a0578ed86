//! The soft-sensor study's requests, and its models as scripts see them.

pub mod sentences;

use emberlens_protocol::request::sensor as request;
use emberlens_protocol::sensor::{Assessment, Axis, Estimate, Example, Plan, Report};
use emberlens_protocol::sheet::{csv, text};
use emberlens_protocol::{Recipe, Result, Study};
use js_sys::{Array, Object, Reflect};
use wasm_bindgen::prelude::*;

use crate::js::object;
use crate::scripting::{Imported, Options, import_all, to_js};
use crate::soft_sensor::sentences::{assessment_notes, date};
use crate::source::frame_packs;
use crate::{
    Control, Destination, Dropped, ImportEvent, Model, Source, TableSource, health, import, sentence, transport,
};

/// Imports a simulator's files. `later` ones are new to a model that learned from the others.
pub async fn simulate(
    example: Example,
    later: bool,
    destination: Destination,
    control: &Control,
    on: impl Fn(ImportEvent),
) -> Result<()> {
    let files = control.guard(transport::ask(request::Simulate { example, later })).await?;
    let mark = |mut event| {
        if let ImportEvent::Table(table) = &mut event {
            table.info.simulated = true;
        }
        on(event);
    };
    import(files, Study::SoftSensor, destination, control, mark).await.map(drop)
}

pub async fn plan(sources: &[Source], tables: &[TableSource], recipe: &Recipe, control: &Control) -> Result<Plan> {
    let request = request::Plan { packs: frame_packs(sources), tables: tables.to_vec(), recipe: recipe.clone() };
    control.guard(transport::ask_table_worker(request)).await
}

/// How files must be read for a model.
pub fn destination(report: &Report) -> Destination {
    report.sampling.map_or(Destination::New, Destination::Model)
}

/// `start` is the log's time at the first frame.
pub async fn assess(
    model: &Model,
    sources: &[Source],
    tables: &[TableSource],
    start: Option<f64>,
    control: &Control,
) -> Result<Assessment> {
    let request =
        request::Assess { model: model.file.clone(), packs: frame_packs(sources), tables: tables.to_vec(), start };
    control.guard(transport::ask_table_worker(request)).await
}

/// Only the columns that hold anything.
pub fn prediction_table(report: &Report, assessment: &Assessment) -> String {
    let (target, oxygen) = (&report.target, report.recipe.sensor.oxygen.as_ref());
    let Assessment { files, axis, estimates, reach, simulated, .. } = assessment;
    let decimals = (3.0 - reach.log10().floor()).clamp(0.0, 15.0) as usize;
    let number = |one: &Estimate, side: f64| {
        Some(one.value.map(|(value, reach)| format!("{:.decimals$}", value + side * reach)).unwrap_or_default())
    };
    type Cell<'a> = &'a dyn Fn(&Estimate) -> Option<String>;
    let columns: [(String, Cell); 15] = [
        ("file".into(), &|one| Some(text(&files[one.file as usize]))),
        ("row".into(), &|one| one.row.map(|row| (row + 1).to_string())),
        ("frame".into(), &|one| one.frame.map(|frame| frame.0.to_string())),
        ("seconds".into(), &|one| one.frame.map(|frame| format!("{:.3}", frame.1))),
        ("sample".into(), &|one| one.sample.as_deref().map(text)),
        ("time".into(), &|one| (*axis == Axis::Time).then(|| date(one.place))),
        (format!("predicted {target}"), &|one| number(one, 0.0)),
        ("low".into(), &|one| number(one, -1.0)),
        ("high".into(), &|one| number(one, 1.0)),
        (format!("measured {target}"), &|one| one.measured.map(|reading| reading.to_string())),
        ("outside the training range".into(), &|one| Some(text(&one.outside.join("; ")))),
        ("status".into(), &|one| Some(one.health.status.name().into())),
        ("faults".into(), &|one| Some(text(&one.health.faults_text(&report.inputs)))),
        ("corrected to oxygen (%)".into(), &|_| oxygen.map(|oxygen| oxygen.reference.to_string())),
        ("simulated".into(), &|_| simulated.then(|| "true".into())),
    ];
    let used = Vec::from_iter(columns.iter().filter(|(_, cell)| estimates.iter().any(|one| cell(one).is_some())));
    let rows = estimates.iter().map(|one| used.iter().map(|(_, cell)| cell(one).unwrap_or_default()).collect());
    csv([used.iter().map(|(name, _)| name.clone()).collect()].into_iter().chain(rows))
}

pub(crate) async fn script_predict(
    model: &Model,
    report: &Report,
    files: Vec<Dropped>,
    options: &Options,
) -> Result<Array> {
    let Imported { sources, tables, skipped, .. } =
        import_all(files, Study::SoftSensor, destination(report), options).await?;
    let assessment = assess(model, &sources, &tables, options.start, &options.control).await?;
    let files = Vec::from_iter(assessment.files.iter().map(JsValue::from));
    let result = |one: &Estimate| {
        let number = |side: f64| one.value.map_or(JsValue::NULL, |(value, reach)| (value + side * reach).into());
        let result = object([
            ("file", files[one.file as usize].clone()),
            ("status", one.health.status.name().into()),
            ("faults", health::script_faults(&one.health, &report.inputs)),
            ("value", number(0.0)),
            ("low", number(-1.0)),
            ("high", number(1.0)),
            ("outside", to_js(&one.outside)),
        ]);
        let optional = [
            ("row", one.row.map(JsValue::from)),
            ("frame", one.frame.map(|frame| frame.0.into())),
            ("time", one.frame.map(|frame| frame.1.into())),
            ("sample", one.sample.as_ref().map(JsValue::from)),
            ("measured", one.measured.map(JsValue::from)),
        ];
        for (name, value) in optional.into_iter().filter_map(|(name, value)| Some((name, value?))) {
            Reflect::set(&result, &name.into(), &value).expect_throw("a new object takes a property");
        }
        result
    };
    let results: Array = assessment.estimates.iter().map(result).collect();
    let remarks = object([
        ("notes", to_js(&assessment_notes(report, &assessment))),
        ("drift", to_js(&assessment.drift)),
        ("test", to_js(&assessment.score)),
        ("skipped", to_js(&Vec::from_iter(skipped.iter().map(sentence)))),
    ]);
    // Hidden from enumeration, so that the list still equals a plain list of its predictions.
    for name in Object::keys(&remarks) {
        let value = object([("value", Reflect::get(&remarks, &name).unwrap_or_default())]);
        Object::define_property(results.unchecked_ref::<Object>(), &name, &value);
    }
    Ok(results)
}
