//! What `www/storage.ts` provides.

use js_sys::{Array, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

use super::StorageError;

#[wasm_bindgen(js_namespace = emberlensStorage)]
extern "C" {
    fn databases() -> Promise;
    #[wasm_bindgen(js_name = eraseEverything)]
    fn erase() -> Promise;
    pub fn flatten(record: &JsValue) -> Flat;
    #[wasm_bindgen(catch)]
    pub fn inflate(json: &str, blobs: Vec<Blob>) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(js_name = persist)]
    fn ask_to_persist() -> Promise;
    fn seal(passphrase: &str) -> Promise;
}

#[wasm_bindgen]
extern "C" {
    pub type Flat;
    #[wasm_bindgen(method, getter)]
    pub fn json(this: &Flat) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn blobs(this: &Flat) -> Vec<Blob>;

    #[derive(Clone)]
    pub type Seal;
    #[wasm_bindgen(method)]
    fn database(this: &Seal) -> Promise;
    #[wasm_bindgen(method)]
    fn alias(this: &Seal, name: &str) -> Promise;
    #[wasm_bindgen(method)]
    fn close(this: &Seal, location: &str, record: &Array) -> Promise;
    #[wasm_bindgen(method)]
    fn open(this: &Seal, location: &str, sealed: &JsValue) -> Promise;
}

async fn settled(promise: Promise, storage_error: StorageError) -> Result<JsValue, StorageError> {
    JsFuture::from(promise).await.map_err(|_| storage_error)
}

pub async fn has_database(name: &str) -> Result<bool, StorageError> {
    Ok(Array::from(&settled(databases(), StorageError::Forbidden).await?).includes(&name.into(), 0))
}

/// Whether the browser promises not to evict what is stored.
pub async fn persist() -> bool {
    JsFuture::from(ask_to_persist()).await.is_ok_and(|promised| promised.is_truthy())
}

/// Every project, under every passphrase.
pub async fn erase_everything() -> Result<(), StorageError> {
    settled(erase(), StorageError::Forbidden).await?.is_truthy().then_some(()).ok_or(StorageError::InAnotherTab)
}

impl Seal {
    pub async fn new(passphrase: &str) -> Result<Self, StorageError> {
        Ok(settled(seal(passphrase), StorageError::Forbidden).await?.unchecked_into())
    }

    pub async fn database_name(&self) -> Result<String, StorageError> {
        settled(self.database(), StorageError::Forbidden).await?.as_string().ok_or(StorageError::Forbidden)
    }

    pub async fn alias_of(&self, name: &str) -> Result<String, StorageError> {
        settled(self.alias(name), StorageError::Forbidden).await?.as_string().ok_or(StorageError::Forbidden)
    }

    pub async fn closed(&self, location: &str, name: &str, record: JsValue) -> Result<JsValue, StorageError> {
        settled(self.close(location, &Array::of2(&name.into(), &record)), StorageError::Forbidden).await
    }

    pub async fn opened(&self, location: &str, sealed: JsValue) -> Result<(String, JsValue), StorageError> {
        let pair = Array::from(&settled(self.open(location, &sealed), StorageError::Damaged).await?);
        Ok((pair.get(0).as_string().ok_or(StorageError::Damaged)?, pair.get(1)))
    }
}
