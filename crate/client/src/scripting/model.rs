//! A model as scripts see it.

use emberlens_protocol::{Error, Report, Result, with_report};
use js_sys::{Array, Object};
use wasm_bindgen::prelude::*;
use web_sys::{File, FilePropertyBag};

use super::arguments::{Options, bad_setting, files_of};
use super::{method, to_js};
use crate::js::object;
use crate::{Model, NamedBlob, finding, sentences, tr};

const MAX_GENERATED: f64 = 10_000.0;

/// What a study's models do for scripts. Each study implements it for its report.
pub trait Scriptable {
    /// What `docs/scripting.md` names in a report beyond the report's own fields.
    fn extra_fields(&self) -> Object {
        Object::new()
    }

    async fn predict(&self, model: &Model, files: Vec<NamedBlob>, options: &Options) -> Result<Array>;

    async fn generate(&self, _model: &Model, _class: String, _count: u32) -> Result<Vec<NamedBlob>> {
        Err(Error::NoGenerator)
    }
}

fn report_object(report: &Report) -> Object {
    let words = object([("finding", finding(report).into()), ("notes", to_js(&sentences::notes(report)))]);
    let named = with_report!(report, report => report.extra_fields());
    let own = with_report!(report, report => to_js(report));
    Object::assign(&Object::assign(own.unchecked_ref::<Object>(), &words), &named)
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
    Ok(with_report!(&*model.report, report => report.predict(&model, files, &options).await)?.into())
}

async fn generate(model: Model, class: JsValue, count: JsValue) -> Result<JsValue> {
    let class = class.as_string().ok_or_else(|| bad_setting("label", &class, tr!("the name of a class")))?;
    let allowed = |count: &f64| count.fract() == 0.0 && (0.0..=MAX_GENERATED).contains(count);
    let wrong = || bad_setting("count", &count, &tr!("a whole number from 0 to {MAX_GENERATED}"));
    let count = count.as_f64().filter(allowed).ok_or_else(wrong)?;
    let files = with_report!(&*model.report, report => report.generate(&model, class, count as u32).await)?;
    let files = files.into_iter().map(|file| {
        let options = FilePropertyBag::new();
        options.set_type(&file.blob.type_());
        File::new_with_blob_sequence_and_options(&Array::of1(&file.blob), &file.name, &options)
            .expect_throw("a Blob makes a File")
    });
    Ok(files.collect::<Array>().into())
}
