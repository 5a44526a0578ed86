use emberlens_neural::ComputeDevice;
use emberlens_protocol::Event;
use web_time::Instant;

use crate::{Job, Output, Task};

/// Where a run's work is done and its events go. A job that fails is a panic, which the page answers with a restart.
#[allow(async_fn_in_trait, reason = "a run stays on one thread")]
pub trait Host {
    fn machine(&self) -> &ComputeDevice;
    /// How many jobs can run at once.
    fn workers(&self) -> usize;
    async fn work(&self, job: Job) -> Output;
    /// Lets messages in, and waits while the run is paused.
    async fn breathe(&self);
    /// A clock that stands still while the run is paused.
    fn seconds(&self) -> f64;
    fn emit(&self, event: Event);
}

/// Does every job itself, on a machine that already holds any feature network that it needs.
pub struct LocalHost<F> {
    machine: ComputeDevice,
    on_event: F,
    started: Instant,
}

impl<F: Fn(Event)> LocalHost<F> {
    pub fn new(machine: ComputeDevice, on_event: F) -> Self {
        Self { machine, on_event, started: Instant::now() }
    }
}

impl<F: Fn(Event)> Host for LocalHost<F> {
    fn machine(&self) -> &ComputeDevice {
        &self.machine
    }

    fn workers(&self) -> usize {
        1
    }

    async fn work(&self, job: Job) -> Output {
        job.run(&self.machine).await
    }

    async fn breathe(&self) {}

    fn seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    fn emit(&self, event: Event) {
        (self.on_event)(event);
    }
}
