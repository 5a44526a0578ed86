//! The site's own files. `www/boot.ts` knows where their bytes come from.

use emberlens_protocol::{Error, Result};
use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = emberlensAssets, js_name = blob)]
    fn load_blob(name: &str) -> Promise;
    #[wasm_bindgen(js_namespace = emberlensAssets, js_name = module)]
    fn load_module(name: &str) -> Promise;
}

async fn settle(name: &str, loading: Promise) -> Result<JsValue> {
    JsFuture::from(loading).await.map_err(|_| Error::MissingAsset { asset: name.into() })
}

pub async fn blob(name: &str) -> Result<Blob> {
    Ok(settle(name, load_blob(name)).await?.unchecked_into())
}

/// Compiled once, so that every worker shares the optimised code.
pub async fn module(name: &str) -> Result<JsValue> {
    settle(name, load_module(name)).await
}
