//! Which backend to train on, and with how many workers.

use std::cell::RefCell;
use std::collections::HashMap;

use emberlens_protocol::request::runs::Benchmark;
use emberlens_protocol::{Backend, Error, Result, SpeedTest, Timing};
use futures::{Stream, StreamExt, stream};
use js_sys::{Function, Promise};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;

use crate::Control;
use crate::js::field;
use crate::transport::Team;

/// With more workers, a run has too few jobs to keep them busy.
const MAX_WORKERS: u32 = 8;
/// About the memory of one worker while it trains.
const WORKER_GIGABYTES: f64 = 0.25;

#[derive(Clone, Default)]
pub struct RunOptions {
    /// `None` takes whichever measures faster.
    pub backend: Option<Backend>,
    pub workers: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Adapter {
    pub name: String,
    /// A CPU imitating a GPU, far slower than the CPU path.
    pub software: bool,
}

fn device_gigabytes() -> Option<f64> {
    field(&gloo::utils::window().navigator(), "deviceMemory").as_f64()
}

/// One a core, and no more than two a gigabyte where the browser tells its memory.
pub fn default_workers() -> u32 {
    let by_memory = device_gigabytes().map_or(MAX_WORKERS, |device_gigabytes| (2.0 * device_gigabytes) as u32);
    (gloo::utils::window().navigator().hardware_concurrency() as u32).min(by_memory).clamp(1, MAX_WORKERS)
}

/// Runs as many jobs at once as there are workers, and yields their results in order.
pub(crate) fn in_parallel<F: Future>(jobs: impl IntoIterator<Item = F>) -> impl Stream<Item = F::Output> + Unpin {
    stream::iter(jobs).buffered(default_workers() as usize)
}

pub async fn webgpu_adapter() -> Option<Adapter> {
    let gpu = field(&gloo::utils::window().navigator(), "gpu");
    let request: Promise =
        field(&gpu, "requestAdapter").dyn_into::<Function>().ok()?.call0(&gpu).ok()?.unchecked_into();
    let adapter = JsFuture::from(request).await.ok().filter(|adapter| adapter.is_object())?;
    let info = field(&adapter, "info");
    let words =
        ["vendor", "architecture", "description"].map(|name| field(&info, name).as_string().unwrap_or_default());
    let name = words.join(" ").trim().to_owned();
    let is_emulated =
        ["swiftshader", "llvmpipe", "warp", "basic render"].iter().any(|word| name.to_lowercase().contains(word));
    Some(Adapter { software: is_emulated || field(&info, "isFallbackAdapter").is_truthy(), name })
}

thread_local! {
    /// Seconds for a step, keyed by whether the backend is the CPU and by the number of workers.
    static MEASURED: RefCell<HashMap<(bool, u32), Result<f64>>> = RefCell::default();
}

fn cache_key(backend: Backend, workers: u32) -> (bool, u32) {
    if backend == Backend::Cpu { (true, workers) } else { (false, 0) }
}

/// On WebGPU it first checks that the GPU agrees with the CPU.
pub(crate) async fn time(test: SpeedTest, backend: Backend, workers: u32) -> Result<Timing> {
    let team = Team::spawn(backend, cache_key(backend, workers).1, test.workload.feature_network()).await?;
    team.ask(|helpers| Benchmark { test, helpers }, &drop).await
}

/// Seconds for a step of [`SpeedTest::STANDARD`]. Later runs choose their path and estimate their time by it.
pub async fn measure_speed(backend: Backend, workers: u32, control: &Control) -> Result<f64> {
    control.guard(measure(backend, workers)).await
}

async fn measure(backend: Backend, workers: u32) -> Result<f64> {
    let seconds = time(SpeedTest::STANDARD, backend, workers).await.map(|timing| timing.seconds);
    MEASURED.with_borrow_mut(|measured| measured.insert(cache_key(backend, workers), seconds.clone()));
    seconds
}

pub(crate) fn measured_speed(backend: Backend, workers: u32) -> Option<Result<f64>> {
    MEASURED.with_borrow(|measured| measured.get(&cache_key(backend, workers)).cloned())
}

async fn step_seconds(backend: Backend, workers: u32) -> f64 {
    let seconds = match measured_speed(backend, workers) {
        Some(known) => known,
        None => measure(backend, workers).await,
    };
    seconds.unwrap_or(f64::INFINITY)
}

impl RunOptions {
    pub(crate) fn worker_count(&self) -> Result<u32> {
        let most =
            device_gigabytes().map_or(u32::MAX, |device_gigabytes| (device_gigabytes / WORKER_GIGABYTES) as u32).max(1);
        match self.workers {
            None => Ok(default_workers()),
            Some(workers @ ..=64) if workers > most => Err(Error::TooLargeToFit { setting: "workers".into(), most }),
            Some(workers @ 1..=64) => Ok(workers),
            Some(given) => Err(Error::BadSetting {
                setting: "workers".into(),
                given: given.to_string(),
                allowed: "≥ 1, ≤ 64".into(),
            }),
        }
    }

    pub(crate) async fn choose_backend(&self) -> Result<Backend> {
        if self.backend == Some(Backend::Cpu) {
            return Ok(Backend::Cpu);
        }
        match (self.backend, webgpu_adapter().await) {
            (Some(_), Some(_)) => Ok(Backend::Webgpu),
            (Some(_), None) => Err(Error::NoWebgpu),
            (None, Some(Adapter { software: false, .. })) => {
                let gpu = step_seconds(Backend::Webgpu, 1).await;
                let cpu = step_seconds(Backend::Cpu, self.worker_count()?).await;
                Ok(if gpu < cpu { Backend::Webgpu } else { Backend::Cpu })
            }
            (None, _) => Ok(Backend::Cpu),
        }
    }
}
