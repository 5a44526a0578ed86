//! The web worker: it reads files, runs studies, and takes jobs from another worker's run.
//!
//! One source gives two builds. The small one computes on the CPU; with the `webgpu` feature it computes on the GPU.

#[cfg(all(target_arch = "wasm32", not(target_feature = "simd128")))]
compile_error!("RUSTFLAGS has replaced the flags in .cargo/config.toml: add `-C target-feature=+simd128` to it");

mod blob;
mod device;
mod dispatch;
mod emission_risk;
mod file;
mod files;
mod flame_state;
mod glue;
mod host;
mod hot_spot;
mod live;
mod media;
mod models;
mod packs;
mod pool;
mod runs;
mod soft_sensor;
mod tables;

use emberlens_protocol::request::{Attachments, Message};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Blob, MessagePort};

use crate::dispatch::{Caller, dispatch};

unsafe extern "C" {
    /// The linker makes this function, which runs the static constructors that cubecl registers.
    fn __wasm_call_ctors();
}

#[wasm_bindgen(start)]
fn start() {
    // Unless the module calls it itself, the linker puts a call in front of every export, and a training step on WebGPU
    // enters exports thousands of times. See "WebAssembly and constructors" in the documentation of `inventory`.
    // SAFETY: this runs once, before any other export.
    unsafe { __wasm_call_ctors() };
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        glue::die(&panic.to_string());
    }));
}

#[wasm_bindgen]
pub fn edition() -> u32 {
    emberlens_protocol::EDITION
}

/// Answers one request from the page.
#[wasm_bindgen]
pub fn receive(id: u32, body: Vec<u8>, blobs: Vec<Blob>, ports: Vec<MessagePort>) {
    let message = Message { body, attachments: Attachments { blobs, ports } };
    let route = message.into_route().expect("the page and the worker are of one build");
    spawn_local(async move {
        let answer = dispatch(route, Caller { id }).await;
        glue::respond(id, answer.unwrap_or_else(Message::failure));
    });
}
