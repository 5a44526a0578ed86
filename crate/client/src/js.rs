//! Making and reading JavaScript values.

use js_sys::{Array, Object, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, BlobPropertyBag};

pub fn field(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

pub fn object<const N: usize>(fields: [(&str, JsValue); N]) -> Object {
    let object = Object::new();
    for (name, value) in fields {
        Reflect::set(&object, &name.into(), &value).expect_throw("a new object takes any field");
    }
    object
}

pub fn join_blobs(parts: impl IntoIterator<Item = impl AsRef<JsValue>>, media_type: &str) -> Blob {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    Blob::new_with_blob_sequence_and_options(&Array::from_iter(parts), &options).expect_throw("parts make a Blob")
}

pub fn blob_of(bytes: &[u8], media_type: &str) -> Blob {
    join_blobs([Uint8Array::from(bytes)], media_type)
}
