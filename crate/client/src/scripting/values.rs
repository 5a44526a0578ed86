//! Results and errors as JavaScript values.

use emberlens_protocol::{Error, Health, InputFault, Result};
use js_sys::{Array, Object, Reflect};
use serde::Serialize;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

use crate::js::object;
use crate::{sentence, studies};

pub fn to_js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).expect_throw("protocol types convert")
}

pub fn probabilities(classes: &[String], shares: &[f32]) -> JsValue {
    let pairs: Array =
        classes.iter().zip(shares).map(|(class, &share)| Array::of2(&class.into(), &share.into())).collect();
    Object::from_entries(&pairs).expect_throw("they are pairs").into()
}

pub fn with_skipped(results: Array, skipped: &[Error]) -> Array {
    if !skipped.is_empty() {
        let sentences: Array = skipped.iter().map(|error| JsValue::from(sentence(error))).collect();
        Object::assign(results.unchecked_ref::<Object>(), &object([("skipped", sentences.into())]));
    }
    results
}

/// A prediction's `faults`.
pub fn faults(health: &Health, inputs: &[String]) -> JsValue {
    let fault = |fault: &InputFault| {
        object([("input", (&inputs[fault.input as usize]).into()), ("cause", fault.cause.name().into())])
    };
    health.faults.iter().map(fault).collect::<Array>().into()
}

/// An asynchronous JavaScript function that rejects with the page's sentence and a stable code.
pub fn method<F>(body: impl Fn(JsValue, JsValue, JsValue) -> F + 'static) -> JsValue
where
    F: Future<Output = Result<JsValue>> + 'static,
{
    Closure::<dyn Fn(JsValue, JsValue, JsValue) -> js_sys::Promise>::new(move |first, second, third| {
        let work = body(first, second, third);
        future_to_promise(async { work.await.map_err(|error| rejection(&error)) })
    })
    .into_js_value()
}

fn rejection(error: &Error) -> JsValue {
    // A variant without values converts to its name, and one with values to an object under its name.
    let variant = match error {
        Error::Table(error) => to_js(error),
        _ => studies::own_error(error).unwrap_or_else(|| to_js(error)),
    };
    let code =
        if variant.is_string() { variant.clone() } else { Object::keys(variant.unchecked_ref::<Object>()).get(0) };
    let values = Reflect::get(&variant, &code).unwrap_or_default();
    Object::assign(js_sys::Error::new(&sentence(error)).as_ref(), &object([("code", code), ("values", values)])).into()
}
