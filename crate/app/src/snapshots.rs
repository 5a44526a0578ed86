//! Parts of the page as files, by way of `www/snapshots`.

use wasm_bindgen::prelude::*;
use web_sys::{Blob, Element};

#[wasm_bindgen(js_namespace = emberlensSnapshots)]
extern "C" {
    #[wasm_bindgen(catch)]
    pub async fn drawing(chart: &Element) -> Result<Blob, JsValue>;
    #[wasm_bindgen(catch)]
    pub async fn picture(chart: &Element) -> Result<Blob, JsValue>;
    #[wasm_bindgen(catch)]
    pub async fn standalone(content: &Element, title: &str, has_pictures: bool) -> Result<Blob, JsValue>;
}
