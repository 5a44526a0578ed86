//! A model as scripts see it.

use emberlens_protocol::{Error, FlameReport, Report, Result, Study, with_report};
use js_sys::{Array, Object};
use wasm_bindgen::prelude::*;
use web_sys::{File, FilePropertyBag};

use super::arguments::{Options, bad_setting, files_of};
use super::{Imported, import_all, method, to_js};
use crate::js::{field, object};
use crate::{Destination, Dropped, Model, emission_risk, finding, hot_spot, sentence, sentences, soft_sensor, tr};

const MOST_GENERATED: f64 = 10_000.0;

fn report_object(report: &Report) -> Object {
    let words = object([("finding", finding(report).into()), ("notes", to_js(&sentences::notes(report)))]);
    let named = match report {
        Report::FlameState(_) | Report::SoftSensor(_) => Object::new(),
        Report::EmissionRisk(report) => emission_risk::script_report(report),
        Report::HotSpot(report) => hot_spot::script_report(report),
    };
    let own = with_report!(report, report => to_js(report));
    Object::assign(&Object::assign(own.unchecked_ref::<Object>(), &words), &named)
}

/// The held-out score beside its baseline, from the fields that every study's report has for scripts.
pub fn score_line(report: &Report) -> String {
    let test = field(&report_object(report), "test");
    let [accuracy, rmse, baseline] = ["accuracy", "rmse", "baseline"].map(|name| field(&test, name).as_f64());
    match (accuracy, rmse, baseline.unwrap_or_default()) {
        (Some(accuracy), _, baseline) if report.hot_spot().is_some_and(|report| report.is_tuned()) => {
            tr!("{:.1}% right, tuned (baseline {:.1}%)", 100.0 * accuracy, 100.0 * baseline)
        }
        (Some(accuracy), _, baseline) => tr!("{:.1}% right (baseline {:.1}%)", 100.0 * accuracy, 100.0 * baseline),
        (_, Some(rmse), baseline) => {
            let decimals = (2.0 - rmse.log10().floor()).clamp(0.0, 8.0) as usize;
            let [rmse, baseline] = [rmse, baseline].map(|error| format!("{error:.decimals$}"));
            tr!("RMSE {rmse} (baseline {baseline})")
        }
        _ => String::new(),
    }
}

pub fn to_script(model: Model) -> JsValue {
    let report = report_object(&model.report);
    let (predictor, generator, exporter, file) = (model.clone(), model.clone(), model.clone(), model.file);
    object([
        ("report", report.into()),
        ("predict", method(move |files, options, _| predict(predictor.clone(), files, options))),
        ("generate", method(move |class, count, _| generate(generator.clone(), class, count))),
        ("save", method(move |_, _, _| std::future::ready(Ok(file.clone().into())))),
        ("onnx", method(move |_, _, _| onnx(exporter.clone()))),
    ])
    .into()
}

async fn onnx(model: Model) -> Result<JsValue> {
    Ok(model.onnx().await?.into())
}

async fn predict(model: Model, files: JsValue, options: JsValue) -> Result<JsValue> {
    let (files, options) = (files_of("files", &files)?, Options::new(&options)?);
    let results = match &*model.report {
        Report::FlameState(report) => predict_states(&model, report, files, &options).await,
        Report::EmissionRisk(report) => emission_risk::script_predict(&model, report, files, &options).await,
        Report::SoftSensor(report) => soft_sensor::script_predict(&model, report, files, &options).await,
        Report::HotSpot(_) => hot_spot::script_predict(&model, files, &options).await,
    };
    Ok(results?.into())
}

pub fn probabilities(classes: &[String], shares: &[f32]) -> JsValue {
    let pairs: Array =
        classes.iter().zip(shares).map(|(class, &share)| Array::of2(&class.into(), &share.into())).collect();
    Object::from_entries(&pairs).expect_throw("they are pairs").into()
}

async fn predict_states(model: &Model, report: &FlameReport, files: Vec<Dropped>, options: &Options) -> Result<Array> {
    let Imported { sources, skipped, .. } =
        import_all(files, Study::FlameState, Destination::Model(report.sampling), options).await?;
    let classes = &report.classes;
    let results = Array::new();
    for (source, predictions) in sources.iter().zip(model.predict(&sources, &options.run, &options.control).await?) {
        for (frame, prediction) in source.info.frames.iter().zip(predictions) {
            let result = object([
                ("file", source.info.name.as_str().into()),
                ("label", classes[prediction.class as usize].as_str().into()),
                ("probabilities", probabilities(classes, &prediction.probabilities)),
            ]);
            if source.info.duration.is_some() {
                Object::assign(&result, &object([("frame", frame.number.into()), ("time", frame.time.into())]));
            }
            results.push(&result);
        }
    }
    Ok(with_skipped(results, &skipped))
}

pub fn with_skipped(results: Array, skipped: &[Error]) -> Array {
    if !skipped.is_empty() {
        let sentences: Array = skipped.iter().map(|error| JsValue::from(sentence(error))).collect();
        Object::assign(results.unchecked_ref::<Object>(), &object([("skipped", sentences.into())]));
    }
    results
}

async fn generate(model: Model, class: JsValue, count: JsValue) -> Result<JsValue> {
    let class = class.as_string().ok_or_else(|| bad_setting("label", &class, tr!("the name of a class")))?;
    let allowed = |count: &f64| count.fract() == 0.0 && (0.0..=MOST_GENERATED).contains(count);
    let wrong = || bad_setting("count", &count, &tr!("a whole number from 0 to {MOST_GENERATED}"));
    let count = count.as_f64().filter(allowed).ok_or_else(wrong)?;
    let files = match &*model.report {
        Report::FlameState(_) => model.generate(&class, count as u32).await?,
        Report::EmissionRisk(_) => vec![emission_risk::generate(&model, class, count as u32).await?],
        _ => return Err(Error::NoGenerator),
    };
    let files = files.into_iter().map(|file| {
        let options = FilePropertyBag::new();
        options.set_type(&file.blob.type_());
        File::new_with_blob_sequence_and_options(&Array::of1(&file.blob), &file.name, &options)
            .expect_throw("a Blob makes a File")
    });
    Ok(files.collect::<Array>().into())
}
