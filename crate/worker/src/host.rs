//! A run's host in the browser: its jobs go to the helpers or the GPU, and its events to the page.

use futures::future::LocalBoxFuture;
use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::task::{Poll, Waker};

use emberlens_neural::ComputeDevice;
use emberlens_protocol::{Backend, Event, Result};
use emberlens_studies::{Host, Job, Output, Task};
use futures::lock::Mutex;
use web_sys::MessagePort;
use web_time::Instant;

use crate::dispatch::Caller;
use crate::pool::Pool;
use crate::{device, glue};

/// How long the worker may compute before it yields to the event loop, to receive the page's messages.
const MAX_BLOCKING_SECONDS: f64 = 0.05;

/// A stopwatch that the page can stop.
struct Clock {
    elapsed_before: f64,
    running_since: Option<Instant>,
    waiting: Vec<Waker>,
}

thread_local! {
    static CLOCK: RefCell<Clock> = RefCell::new(Clock { elapsed_before: 0.0, running_since: Some(Instant::now()), waiting: Vec::new() });
}

fn seconds() -> f64 {
    CLOCK.with_borrow(|clock| {
        clock.elapsed_before + clock.running_since.map_or(0.0, |since| since.elapsed().as_secs_f64())
    })
}

pub fn set_paused(paused: bool) {
    let elapsed_before = seconds();
    let before =
        CLOCK.replace(Clock { elapsed_before, running_since: (!paused).then(Instant::now), waiting: Vec::new() });
    before.waiting.into_iter().for_each(Waker::wake);
}

pub struct WorkerHost {
    caller: Caller,
    device: ComputeDevice,
    pool: Pool,
    started: f64,
    last_yield: Cell<f64>,
    /// Jobs done here take turns, or a GPU would be handed them all in one long submission.
    turn: Mutex<()>,
}

impl WorkerHost {
    pub async fn new(caller: Caller, helpers: Vec<MessagePort>) -> Result<Self> {
        let (device, started) = (device::get(None).await?, seconds());
        Ok(Self {
            caller,
            device,
            pool: Pool::new(helpers),
            started,
            last_yield: Cell::new(started),
            turn: Mutex::new(()),
        })
    }
}

impl Host for WorkerHost {
    fn device(&self) -> &ComputeDevice {
        &self.device
    }

    fn workers(&self) -> usize {
        self.pool.size().max(1)
    }

    fn work(&self, job: Job) -> LocalBoxFuture<'_, Output> {
        Box::pin(async move {
            let is_for_gpu = job.is_neural() && self.device.backend() == Backend::Webgpu;
            if self.pool.size() > 0 && !is_for_gpu {
                return self.pool.work(job, self.yield_now()).await;
            }
            let _turn = self.turn.lock().await;
            self.yield_now().await;
            device::run(job).await
        })
    }

    fn yield_now(&self) -> LocalBoxFuture<'_, ()> {
        Box::pin(async move {
            let computes_here = self.pool.size() == 0 || self.device.backend() == Backend::Webgpu;
            if computes_here && seconds() - self.last_yield.get() > MAX_BLOCKING_SECONDS {
                glue::next_task().await;
                self.last_yield.set(seconds());
            }
            poll_fn(|context| {
                CLOCK.with_borrow_mut(|clock| match clock.running_since {
                    Some(_) => Poll::Ready(()),
                    None => {
                        clock.waiting.push(context.waker().clone());
                        Poll::Pending
                    }
                })
            })
            .await;
        })
    }

    fn seconds(&self) -> f64 {
        seconds() - self.started
    }

    fn emit(&self, event: Event) {
        self.caller.emit(event);
    }
}
