//! Decodes a video's frames.

use emberlens_data::frame::Frame;
use emberlens_protocol::Result;
use futures::channel::{mpsc, oneshot};
use futures::{FutureExt, StreamExt};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};

use crate::file::File;
use crate::glue::{self, DecodedFrame};

/// The decoder waits for each frame to be taken, so memory stays level.
pub async fn each_video_frame(file: &File<'_>, times: &[f64], mut take: impl AsyncFnMut(Frame)) -> Result<()> {
    let (sender, frames) = mpsc::unbounded();
    let hand_over = Closure::<dyn Fn(JsValue) -> js_sys::Promise>::new(move |frame| {
        let (taken, wait) = oneshot::channel::<()>();
        let _ = sender.unbounded_send((frame, taken));
        future_to_promise(wait.map(|_| Ok(JsValue::UNDEFINED)))
    });
    let decoding = JsFuture::from(glue::decode_frames(file.blob, times.to_vec(), hand_over.as_ref().unchecked_ref()));
    let mut frames = frames.take_until(decoding);
    while let Some((frame, _taken)) = frames.next().await {
        let frame: DecodedFrame = serde_wasm_bindgen::from_value(frame).expect("a frame");
        take(frame.into()).await;
    }
    file.check_present()
}
