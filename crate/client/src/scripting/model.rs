//! A model as scripts see it.

use emberlens_protocol::{Error, Result};
use js_sys::{Array, Object};
use wasm_bindgen::prelude::*;
use web_sys::{File, FilePropertyBag};

use super::arguments::{Options, bad_setting, files_of};
use super::{Imported, import_all, method, to_js};
use crate::worker::object;
use crate::{Destination, Model, finding, note_sentence, sentence};

const MOST_GENERATED: f64 = 10_000.0;

pub fn to_script(model: Model) -> JsValue {
    let notes: Array = model.report.notes.iter().map(|note| JsValue::from(note_sentence(note))).collect();
    let words = object([("finding", finding(&model.report).into()), ("notes", notes.into())]);
    let report = Object::assign(to_js(&*model.report).unchecked_ref::<Object>(), &words);
    let (predictor, generator, file) = (model.clone(), model.clone(), model.file);
    object([
        ("report", report.into()),
        ("predict", method(move |files, options, _| predict(predictor.clone(), files, options))),
        ("generate", method(move |class, count, _| generate(generator.clone(), class, count))),
        ("save", method(move |_, _, _| std::future::ready(Ok(file.clone().into())))),
        ("onnx", method(|_, _, _| async { Err(Error::NotAvailable { feature: "ONNX export".into() }) })),
    ])
    .into()
}

async fn predict(model: Model, files: JsValue, options: JsValue) -> Result<JsValue> {
    let options = Options::new(&options)?;
    let Imported { sources, skipped, .. } =
        import_all(files_of("files", &files)?, Destination::Model(model.report.sampling), &options).await?;
    let classes = &model.report.classes;
    let results = Array::new();
    for (source, predictions) in sources.iter().zip(model.predict(&sources, &options.run, &options.control).await?) {
        for (frame, prediction) in source.info.frames.iter().zip(predictions) {
            let pairs = classes.iter().zip(&prediction.probabilities);
            let pairs: Array = pairs.map(|(class, &share)| Array::of2(&class.into(), &share.into())).collect();
            let result = object([
                ("file", source.info.name.as_str().into()),
                ("label", classes[prediction.class as usize].as_str().into()),
                ("probabilities", Object::from_entries(&pairs).expect_throw("they are pairs").into()),
            ]);
            if source.info.duration.is_some() {
                Object::assign(&result, &object([("frame", frame.number.into()), ("time", frame.time.into())]));
            }
            results.push(&result);
        }
    }
    if !skipped.is_empty() {
        let sentences: Array = skipped.iter().map(|error| JsValue::from(sentence(error))).collect();
        Object::assign(results.unchecked_ref::<Object>(), &object([("skipped", sentences.into())]));
    }
    Ok(results.into())
}

async fn generate(model: Model, class: JsValue, count: JsValue) -> Result<JsValue> {
    let class = class.as_string().ok_or_else(|| bad_setting("label", &class, "the name of a class"))?;
    let allowed = |count: &f64| count.fract() == 0.0 && (0.0..=MOST_GENERATED).contains(count);
    let wrong = || bad_setting("count", &count, &format!("a whole number from 0 to {MOST_GENERATED}"));
    let count = count.as_f64().filter(allowed).ok_or_else(wrong)?;
    let png = FilePropertyBag::new();
    png.set_type("image/png");
    let files = model.generate(&class, count as u32).await?.into_iter().map(|file| {
        File::new_with_blob_sequence_and_options(&Array::of1(&file.blob), &file.name, &png)
            .expect_throw("a Blob makes a File")
    });
    Ok(files.collect::<Array>().into())
}
