//! Soft sensors as scripts see them.

use emberlens_protocol::sensor::{Estimate, Report};
use emberlens_protocol::{Result, StudyId};
use js_sys::{Array, Object, Reflect};
use wasm_bindgen::prelude::*;

use super::assess;
use super::sentences::assessment_notes;
use crate::js::object;
use crate::scripting::{Imported, Options, Scriptable, faults, import_all, to_js};
use crate::{Destination, Model, NamedBlob, sentence};

impl Scriptable for Report {
    async fn predict(&self, model: &Model, files: Vec<NamedBlob>, options: &Options) -> Result<Array> {
        let destination = self.sampling.map_or(Destination::New, Destination::Model);
        let Imported { sources, tables, skipped, .. } =
            import_all(files, StudyId::SoftSensor, destination, options).await?;
        let assessment = assess(model, &sources, &tables, options.start, &options.control).await?;
        let files = Vec::from_iter(assessment.files.iter().map(JsValue::from));
        let result = |one: &Estimate| {
            let number =
                |side: f64| one.value.map_or(JsValue::NULL, |(value, half_width)| (value + side * half_width).into());
            let result = object([
                ("file", files[one.file as usize].clone()),
                ("status", one.health.status.name().into()),
                ("faults", faults(&one.health, &self.inputs)),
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
            ("notes", to_js(&assessment_notes(self, &assessment))),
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
}
