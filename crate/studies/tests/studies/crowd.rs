use emberlens_studies::NetworkJob;
use futures::future::LocalBoxFuture;
use std::cell::Cell;
use std::future::poll_fn;
use std::task::Poll;

use emberlens_neural::ComputeDevice;
use emberlens_protocol::Event;
use emberlens_studies::{Host, Job, Output};

/// Like a pool of workers: jobs cross a wire, and finish out of order.
pub struct Crowd {
    device: ComputeDevice,
    workers: usize,
    jobs: Cell<usize>,
    pub gradients: Cell<usize>,
}

impl Crowd {
    pub fn new(device: ComputeDevice, workers: usize) -> Self {
        Self { device, workers, jobs: Cell::new(0), gradients: Cell::new(0) }
    }
}

impl Host for Crowd {
    fn device(&self) -> &ComputeDevice {
        &self.device
    }

    fn workers(&self) -> usize {
        self.workers
    }

    fn work(&self, job: Job) -> LocalBoxFuture<'_, Output> {
        Box::pin(async move {
            self.gradients.set(
                self.gradients.get()
                    + usize::from(matches!(&job, Job::Networks(job) if matches!(**job, NetworkJob::Gradient(_)))),
            );
            let mut delay = 7 * self.jobs.replace(self.jobs.get() + 1) % (self.workers + 1);
            poll_fn(|context| {
                context.waker().wake_by_ref();
                delay.checked_sub(1).inspect(|&left| delay = left).map_or(Poll::Ready(()), |_| Poll::Pending)
            })
            .await;
            let job: Job = postcard::from_bytes(&postcard::to_stdvec(&job).unwrap()).unwrap();
            postcard::from_bytes(&postcard::to_stdvec(&job.execute(&self.device).await).unwrap()).unwrap()
        })
    }

    fn seconds(&self) -> f64 {
        0.0
    }

    fn emit(&self, _: Event) {}
}
