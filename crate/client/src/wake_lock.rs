//! Keeps the screen on, and so the computer awake, while long work goes on.

use std::cell::Cell;

use wasm_bindgen::prelude::*;

/// From `www/attention.ts`.
#[wasm_bindgen(js_namespace = emberlensAttention)]
extern "C" {
    #[wasm_bindgen(js_name = stayAwake)]
    fn stay_awake(is_on: bool);
}

thread_local! {
    static HOLDERS: Cell<u32> = const { Cell::new(0) };
}

/// The page holds a wake lock for as long as any of these exists.
pub struct WakeLock(());

impl WakeLock {
    pub fn hold() -> Self {
        if HOLDERS.replace(HOLDERS.get() + 1) == 0 {
            stay_awake(true);
        }
        Self(())
    }
}

impl Drop for WakeLock {
    fn drop(&mut self) {
        if HOLDERS.replace(HOLDERS.get() - 1) == 1 {
            stay_awake(false);
        }
    }
}
