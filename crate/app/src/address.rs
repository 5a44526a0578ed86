//! The part of the page's address after `#`.

use leptos::prelude::*;

/// The address's first part, and all after it.
pub fn read() -> (Option<String>, String) {
    let address = location().hash().unwrap_or_default();
    let mut parts = address.split('/').skip(1).filter(|part| !part.is_empty());
    (parts.next().map(String::from), parts.collect::<Vec<_>>().join("/"))
}

/// Adds no entry to the history.
pub fn replace(address: &str) {
    if let Ok(history) = window().history() {
        history.replace_state_with_url(&wasm_bindgen::JsValue::NULL, "", Some(address)).unwrap_or_default();
    }
}
