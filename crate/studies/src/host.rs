use emberlens_neural::ComputeDevice;
use emberlens_protocol::Event;
use futures::future::LocalBoxFuture;
use web_time::Instant;

use crate::{Job, Output};

/// Where a run's work is done and its events go. A job that fails is a panic, which the page answers with a restart.
///
/// Studies take it as a trait object, so that they are compiled once and not for each host.
pub trait Host {
    fn device(&self) -> &ComputeDevice;
    /// How many jobs can run at once.
    fn workers(&self) -> usize;
    fn work(&self, job: Job) -> LocalBoxFuture<'_, Output>;
    /// Lets messages in, and waits while the run is paused.
    fn yield_now(&self) -> LocalBoxFuture<'_, ()> {
        Box::pin(async {})
    }
    /// A clock that stands still while the run is paused.
    fn seconds(&self) -> f64;
    fn emit(&self, event: Event);
}

/// Does every job itself, on a device that already holds any feature network that it needs.
pub struct LocalHost<F> {
    device: ComputeDevice,
    on_event: F,
    started: Instant,
}

impl<F: Fn(Event)> LocalHost<F> {
    pub fn new(device: ComputeDevice, on_event: F) -> Self {
        Self { device, on_event, started: Instant::now() }
    }
}

impl<F: Fn(Event)> Host for LocalHost<F> {
    fn device(&self) -> &ComputeDevice {
        &self.device
    }

    fn workers(&self) -> usize {
        1
    }

    fn work(&self, job: Job) -> LocalBoxFuture<'_, Output> {
        job.execute(&self.device)
    }

    fn seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    fn emit(&self, event: Event) {
        (self.on_event)(event);
    }
}
