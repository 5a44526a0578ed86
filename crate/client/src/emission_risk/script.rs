//! Emission-risk models as scripts see them.

use emberlens_protocol::Result;
use emberlens_protocol::risk::{self, Report};
use js_sys::{Array, Object};
use wasm_bindgen::JsValue;

use super::requests;
use crate::js::object;
use crate::scripting::{Imported, Options, Scriptable, faults, import_all, probabilities, to_js, with_skipped};
use crate::{Destination, Model, NamedBlob};

impl Scriptable for Report {
    fn extra_fields(&self) -> Object {
        object([("classes", to_js(&self.levels.classes)), ("remedy", to_js(&self.applied_strategy()))])
    }

    async fn predict(&self, model: &Model, files: Vec<NamedBlob>, options: &Options) -> Result<Array> {
        let Imported { tables, skipped, .. } = import_all(files, self.recipe.study, Destination::New, options).await?;
        let (classes, input) = (&self.levels.classes, |input: u32| JsValue::from(&self.inputs[input as usize]));
        let driver = |driver: &risk::Driver| {
            object([("input", input(driver.input)), ("value", to_js(&driver.value)), ("share", driver.share.into())])
        };
        let result = |prediction: &risk::Prediction| {
            let answer = |value: &dyn Fn(u32) -> JsValue| prediction.class.map_or(JsValue::NULL, value);
            object([
                ("file", (&tables[prediction.file as usize].info.name).into()),
                ("row", prediction.row.into()),
                ("status", prediction.health.status.name().into()),
                ("faults", faults(&prediction.health, &self.inputs)),
                ("label", answer(&|class| (&classes[class as usize]).into())),
                ("probabilities", answer(&|_| probabilities(classes, &prediction.probabilities))),
                ("alarm", answer(&|_| prediction.warning.into())),
                ("drivers", prediction.drivers.iter().map(driver).collect::<Array>().into()),
                ("outside", prediction.outside.iter().copied().map(input).collect::<Array>().into()),
            ])
        };
        Ok(with_skipped(
            requests::predict(model, &tables, &options.control).await?.rows.iter().map(result).collect(),
            &skipped,
        ))
    }

    async fn generate(&self, model: &Model, class: String, count: u32) -> Result<Vec<NamedBlob>> {
        Ok(vec![requests::generate(model, class, count).await?])
    }
}
