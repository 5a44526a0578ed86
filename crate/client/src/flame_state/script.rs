//! Flame-state models and proposed labels as scripts see them.

use emberlens_protocol::{FlameReport, Proposal, Result, Study};
use js_sys::{Array, Object};
use wasm_bindgen::prelude::*;

use super::requests;
use crate::js::object;
use crate::scripting::{
    Imported, Options, Scriptable, import_all, import_labelled, probabilities, sampling_of, with_skipped,
};
use crate::{Destination, Model, NamedBlob};

impl Scriptable for FlameReport {
    async fn predict(&self, model: &Model, files: Vec<NamedBlob>, options: &Options) -> Result<Array> {
        let Imported { sources, skipped, .. } =
            import_all(files, Study::FlameState, Destination::Model(self.sampling), options).await?;
        let classes = &self.classes;
        let results = Array::new();
        for (source, predictions) in
            sources.iter().zip(requests::predict(model, &sources, &options.run, &options.control).await?)
        {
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

    async fn generate(&self, model: &Model, class: String, count: u32) -> Result<Vec<NamedBlob>> {
        requests::generate(model, &class, count).await
    }
}

pub async fn propose(files: JsValue, settings: JsValue) -> Result<JsValue> {
    let options = Options::new(&settings)?;
    let (Imported { sources, skipped, .. }, _) =
        import_labelled(&files, Study::FlameState, sampling_of(&settings)?, &options).await?;
    let result = |Proposal { source, frame, label, certainty }| {
        let info = &sources[source as usize].info;
        let result =
            object([("file", JsValue::from(&info.name)), ("label", label.into()), ("certainty", certainty.into())]);
        if info.duration.is_some() {
            let frame = info.frames[frame as usize];
            Object::assign(&result, &object([("frame", frame.number.into()), ("time", frame.time.into())]));
        }
        result
    };
    let proposals = requests::propose(&sources, &options.control).await?;
    Ok(with_skipped(proposals.into_iter().map(result).collect(), &skipped).into())
}
