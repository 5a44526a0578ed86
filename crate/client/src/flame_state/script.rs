//! Flame-state models and proposed labels as scripts see them.

use emberlens_protocol::flame::{self, Proposal};
use emberlens_protocol::{Result, StudyId};
use js_sys::{Array, Object};
use wasm_bindgen::prelude::*;

use super::requests;
use crate::js::object;
use crate::scripting::{
    Imported, Options, Scriptable, import_all, import_labelled, probabilities, sampling_of, with_skipped,
};
use crate::scripting::{setting, whole_number};
use crate::tr;
use crate::{Destination, Model, NamedBlob};

impl Scriptable for flame::Report {
    async fn predict(&self, model: &Model, files: Vec<NamedBlob>, options: &Options) -> Result<Array> {
        let Imported { sources, skipped, .. } =
            import_all(files, StudyId::FlameState, Destination::Model(self.sampling), options).await?;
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
        import_labelled(&files, StudyId::FlameState, sampling_of(&settings)?, &options).await?;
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

pub fn read_settings(value: &JsValue) -> Result<flame::Settings> {
    Ok(flame::Settings {
        classifier: setting(value, "classifier", "“auto” | “cnn” | “pretrained”")?.unwrap_or_default(),
        gan: setting(value, "gan", "“dcgan” | “plain” | “lsgan”")?.unwrap_or_default(),
        gan_steps: setting(value, "ganSteps", whole_number())?,
        features: setting(value, "features", "“mobilenet” | “inception”")?,
        fid_threshold: setting(value, "fidThreshold", tr!("a number"))?,
    })
}
