//! What `www/worker` provides.

use emberlens_data::frame::Frame;
use emberlens_protocol::request::Message;
use js_sys::{Array, Function, Promise, Uint8Array};
use serde::Deserialize;
use wasm_bindgen::prelude::*;
use web_sys::{Blob, MessagePort};

#[wasm_bindgen(js_namespace = emberlensGlue)]
extern "C" {
    pub fn die(cause: &str);
    fn reply(id: u32, body: Uint8Array, blobs: Vec<Blob>);
    #[wasm_bindgen(js_name = nextTask)]
    pub async fn next_task();
    #[wasm_bindgen(js_name = indexVideo)]
    pub async fn index_video(file: &Blob) -> JsValue;
    #[wasm_bindgen(js_name = countFrames)]
    pub async fn count_frames(file: &Blob, start: f64) -> JsValue;
    #[wasm_bindgen(js_name = decodeFrames)]
    pub fn decode_frames(file: &Blob, times: Vec<f64>, take: &Function) -> Promise;
    #[wasm_bindgen(js_name = nextFrame)]
    pub async fn next_frame(feed: &MessagePort) -> JsValue;
    #[wasm_bindgen(js_name = encodeClip)]
    pub async fn encode_clip(pictures: Array, times: Vec<f64>, width: u32, height: u32) -> JsValue;
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VideoIndex {
    pub is_cut_short: bool,
    pub times: Vec<f64>,
    pub codec: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DecodedFrame {
    #[serde(with = "serde_bytes")]
    pub rgba: Vec<u8>,
    pub width: u32,
    pub height: u32,
    pub rotation: u32,
    pub flip: bool,
    pub display_width: u32,
    pub display_height: u32,
}

impl From<DecodedFrame> for Frame {
    fn from(frame: DecodedFrame) -> Self {
        let displayed = (frame.display_width, frame.display_height);
        Self::from_rgba(frame.width, frame.height, frame.rgba).upright(frame.rotation, frame.flip, displayed)
    }
}

pub fn respond(id: u32, Message { body, attachments }: Message) {
    reply(id, Uint8Array::from(body.as_slice()), attachments.blobs);
}
