//! One tab at a time may hold a project.

use futures::channel::oneshot;
use futures::future::{Either, select};
use js_sys::{Object, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};

use super::StorageError;
use crate::browser;

// web-sys has Web Locks only behind its unstable flag.
#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = ["navigator", "locks"])]
    fn request(name: &str, options: &Object, granted: &JsValue) -> Result<Promise, JsValue>;
}

/// After a reload, the page that went before takes a moment to let go. Each try waits for the browser's answer, so a
/// busy computer is not taken for another tab.
const TRIES: u32 = 15;
const MILLISECONDS_BETWEEN_TRIES: u32 = 100;

/// Held until dropped, or until the tab closes.
pub struct Lock {
    _release: oneshot::Sender<()>,
}

impl Lock {
    pub async fn take(project: &str) -> Result<Self, StorageError> {
        for _ in 0..TRIES {
            match Self::take_if_free(project).await? {
                Some(lock) => return Ok(lock),
                None => browser::sleep(MILLISECONDS_BETWEEN_TRIES).await,
            }
        }
        Err(StorageError::InAnotherTab)
    }

    async fn take_if_free(project: &str) -> Result<Option<Self>, StorageError> {
        let (answer, answered) = oneshot::channel();
        let hold = Closure::once_into_js(move |granted: JsValue| {
            let (release, released) = oneshot::channel::<()>();
            drop(answer.send(granted.is_truthy().then_some(Self { _release: release })));
            future_to_promise(async move {
                released.await.unwrap_or_default();
                Ok(JsValue::UNDEFINED)
            })
        });
        let options = Object::new();
        let asked = Reflect::set(&options, &"ifAvailable".into(), &true.into())
            .and_then(|_| request(&format!("emberlens/{project}"), &options, &hold))
            .map_err(|_| StorageError::Forbidden)?;
        match select(answered, JsFuture::from(asked)).await {
            Either::Left((Ok(lock), _)) => Ok(lock),
            _ => Err(StorageError::Forbidden),
        }
    }
}
