//! The site's own files. `www/boot.ts` knows where their bytes come from.

use emberlens_protocol::{Error, Result};
use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

use crate::NamedBlob;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = emberlensAssets, js_name = blob)]
    fn load_blob(name: &str) -> Promise;
    #[wasm_bindgen(js_namespace = emberlensAssets, js_name = module)]
    fn load_module(name: &str) -> Promise;
    #[wasm_bindgen(js_namespace = emberlensAssets, js_name = checksum)]
    fn load_checksum(name: &str) -> Promise;
    #[wasm_bindgen(js_namespace = emberlensAssets, js_name = provide)]
    fn offer(file: &Blob) -> Promise;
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

/// The checksum of the workers' code, which tells one build from another whatever their version numbers.
pub async fn build() -> Result<String> {
    const CODE: &str = "worker-cpu_bg.wasm";
    Ok(settle(CODE, load_checksum(CODE)).await?.as_string().unwrap_or_default())
}

/// Takes a part that the single file leaves out, which is known by its checksum. It lasts until the tab closes.
pub async fn provide(file: NamedBlob) -> Result<()> {
    let is_taken = JsFuture::from(offer(&file.blob)).await.is_ok_and(|taken| taken.is_truthy());
    is_taken.then_some(()).ok_or(Error::NotAPart { file: file.name })
}
