//! One tab at a time may hold a project.

use futures::channel::oneshot;
use futures::future::{Either, select};
use js_sys::{Object, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};
use web_sys::AbortSignal;

use super::Trouble;

// web-sys has Web Locks only behind its unstable flag.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = ["navigator", "locks"])]
    fn request(name: &str, options: &Object, granted: &JsValue) -> Result<Promise, JsValue>;
}

/// After a reload, the page that went before takes a moment to let go.
const PATIENCE_MILLISECONDS: u32 = 1500;

/// Held until dropped, or until the tab closes.
pub struct Lock {
    _release: oneshot::Sender<()>,
}

impl Lock {
    pub async fn take(project: &str) -> Result<Self, Trouble> {
        let (grant, granted) = oneshot::channel();
        let hold = Closure::once_into_js(move || {
            let (release, released) = oneshot::channel::<()>();
            drop(grant.send(Self { _release: release }));
            future_to_promise(async move {
                released.await.unwrap_or_default();
                Ok(JsValue::UNDEFINED)
            })
        });
        let options = Object::new();
        let asked = Reflect::set(&options, &"signal".into(), &AbortSignal::timeout_with_u32(PATIENCE_MILLISECONDS))
            .and_then(|_| request(&format!("emberlens/{project}"), &options, &hold))
            .map_err(|_| Trouble::Forbidden)?;
        match select(granted, JsFuture::from(asked)).await {
            Either::Left((Ok(lock), _)) => Ok(lock),
            _ => Err(Trouble::InAnotherTab),
        }
    }
}
