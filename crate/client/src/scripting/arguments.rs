//! Reads a script's arguments, naming whichever is wrong.

use emberlens_protocol::{Backend, Crop, Error, Reading, Recipe, Result, Sampling, SpeedTest, StudyId};
use gloo::events::EventListener;
use js_sys::{Array, Function, JSON};
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::{AbortSignal, Blob};

use super::to_js;
use crate::js::{field, object};
use crate::{Control, NamedBlob, RunOptions, studies, tr};

pub fn whole_number() -> &'static str {
    tr!("a whole number, not below 0")
}

pub fn setting_group<T: DeserializeOwned + Default>(settings: &JsValue, name: &str) -> Result<T> {
    Ok(setting(settings, name, tr!("an object with the fields that the scripting guide lists"))?.unwrap_or_default())
}

pub fn bad_setting(setting: &str, given: &JsValue, allowed: &str) -> Error {
    let given = JSON::stringify(given).ok().and_then(|text| text.as_string()).unwrap_or(tr!("missing").into());
    Error::BadSetting { setting: setting.into(), given, allowed: allowed.into() }
}

pub fn setting<T: DeserializeOwned>(settings: &JsValue, name: &str, allowed: &str) -> Result<Option<T>> {
    let read =
        |value: JsValue| serde_wasm_bindgen::from_value(value.clone()).map_err(|_| bad_setting(name, &value, allowed));
    given_field(settings, name).map(read).transpose()
}

/// The recipe, and its sampling if it names an interval or a crop.
pub fn recipe_of(value: &JsValue) -> Result<(Recipe, Option<Sampling>)> {
    let studies = StudyId::ALL.iter().map(|study| format!("“{}”", to_js(study).as_string().unwrap_or_default()));
    let studies = &Vec::from_iter(studies).join(" | ");
    let recipe = Recipe {
        study: setting(value, "study", studies)?.ok_or_else(|| bad_setting("study", &JsValue::UNDEFINED, studies))?,
        preset: setting(value, "preset", "“default” | “paper”")?.unwrap_or_default(),
        seed: setting(value, "seed", whole_number())?.unwrap_or_default(),
        augment: setting(value, "augment", "“auto” | “none” | “classic” | “gan” | “mixed”")?.unwrap_or_default(),
        split: setting(value, "split", "“auto” | “time” | “random”")?.unwrap_or_default(),
        folds: setting(value, "folds", whole_number())?,
        steps: setting(value, "steps", whole_number())?,
        batch: setting(value, "batch", whole_number())?,
        context: setting(value, "context", tr!("a number of seconds"))?,
        repeats: setting(value, "repeats", whole_number())?,
        target: setting(value, "target", tr!("a column’s name, as text"))?,
        inputs: setting(value, "inputs", tr!("a list of columns’ names"))?,
        regressor: setting(value, "regressor", "“auto” | “lssvr” | “dbm-lssvr”")?.unwrap_or_default(),
        table: setting_group(value, "table")?,
        ..Recipe::default()
    };
    let recipe = studies::read_settings(value, recipe)?;
    recipe.check()?;
    Ok((recipe, sampling_of(value)?))
}

pub fn sampling_of(recipe: &JsValue) -> Result<Option<Sampling>> {
    let intervals = tr!("a number of seconds above 0, and given whenever “crop” is");
    let crops = tr!("x, y, width and height in fractions of the picture");
    let crop: Option<Crop> = setting(recipe, "crop", crops)?;
    if crop.is_some_and(|crop| !crop.is_inside()) {
        return Err(bad_setting("crop", &field(recipe, "crop"), crops));
    }
    match (setting::<f64>(recipe, "interval", intervals)?, crop) {
        (None, None) => Ok(None),
        (Some(interval), _) if interval > 0.0 && interval.is_finite() => {
            Ok(Some(Sampling { interval, crop: crop.unwrap_or(Crop::WHOLE), white: 0 }))
        }
        _ => Err(bad_setting("interval", &field(recipe, "interval"), intervals)),
    }
}

pub fn speed_test_of(value: &JsValue) -> Result<SpeedTest> {
    let workloads = "“cnn-forward” | “cnn-step” | “gan-step” | “paper-gan-step” | “mobilenet” | “inception”";
    let standard = SpeedTest::STANDARD;
    let test = SpeedTest {
        workload: setting(value, "workload", workloads)?.unwrap_or(standard.workload),
        batch: setting(value, "batch", whole_number())?.unwrap_or(standard.batch),
        kernels: setting(value, "kernels", tr!("true or false"))?.unwrap_or(standard.kernels),
        repeats: setting(value, "repeats", whole_number())?,
    };
    Recipe { batch: Some(test.batch), ..Recipe::default() }.check()?;
    if !test.kernels && test.workload.feature_network().is_some() {
        return Err(bad_setting("kernels", &JsValue::FALSE, tr!("true for a pretrained network")));
    }
    Ok(test)
}

/// Takes an array or a `FileList`.
pub fn files_of(name: &str, value: &JsValue) -> Result<Vec<NamedBlob>> {
    let wrong = || Error::BadSetting {
        setting: name.into(),
        given: tr!("something else").into(),
        allowed: tr!("given as files").into(),
    };
    field(value, "length").as_f64().ok_or_else(wrong)?;
    let read = |file: JsValue| {
        let path = |name| field(&file, name).as_string().filter(|path| !path.is_empty());
        let name = path("webkitRelativePath").or_else(|| path("name")).unwrap_or("unnamed".into()).replace('\\', "/");
        Ok(NamedBlob { name, blob: file.dyn_into::<Blob>().map_err(|_| wrong())? })
    };
    Array::from(value).iter().map(read).collect()
}

pub struct Options {
    pub run: RunOptions,
    pub control: Control,
    /// For every table given.
    pub reading: Reading,
    /// For a soft sensor that joins pictures to a log: the log's time at the first frame.
    pub start: Option<f64>,
    on_progress: Option<Function>,
    _on_abort: Option<EventListener>,
}

impl Options {
    pub fn new(value: &JsValue) -> Result<Self> {
        let backend: Option<Backend> = match field(value, "backend").as_string().as_deref() {
            Some("auto") => None,
            _ => setting(value, "backend", "“auto” | “cpu” | “webgpu”")?,
        };
        let run = RunOptions { backend, workers: setting(value, "workers", whole_number())? };
        run.worker_count()?;
        let signal = field(value, "signal").dyn_into::<AbortSignal>().ok();
        if signal.as_ref().is_some_and(AbortSignal::aborted) {
            return Err(Error::Cancelled);
        }
        let control = Control::default();
        let on_abort = signal.map(|signal| {
            let control = control.clone();
            EventListener::once(&signal, "abort", move |_| control.cancel())
        });
        let reading = setting_group(value, "reading")?;
        let start = setting(value, "start", tr!("a number of seconds since 1970"))?;
        Ok(Self {
            run,
            control,
            reading,
            start,
            on_progress: field(value, "onProgress").dyn_into().ok(),
            _on_abort: on_abort,
        })
    }

    pub fn progress(&self, stage: &str, step: u32, steps: u32) {
        if let Some(callback) = self.on_progress.as_ref().filter(|_| !self.control.is_cancelled()) {
            let event = object([("stage", stage.into()), ("step", step.into()), ("steps", steps.into())]);
            // A fault in the script's own callback is no reason to lose the run.
            let _ = callback.call1(&JsValue::UNDEFINED, &event);
        }
    }
}

fn given_field(object: &JsValue, name: &str) -> Option<JsValue> {
    Some(field(object, name)).filter(|value| !value.is_undefined() && !value.is_null())
}
