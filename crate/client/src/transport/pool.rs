//! The CPU workers that are kept warm between short requests.

use std::cell::{Cell, RefCell};

use emberlens_protocol::request::{Message, Request};
use emberlens_protocol::{Backend, Error, FeatureNetwork, Result};
use gloo::timers::callback::Timeout;

use super::Worker;

const IDLE_MILLISECONDS: u32 = 10_000;

thread_local! {
    static IDLE: RefCell<Vec<Worker>> = RefCell::default();
    static IDLE_TIMER: Cell<Option<Timeout>> = Cell::default();
}

/// Asks a warm worker, or a new one if all are busy. The caller limits how many ask at once.
pub async fn ask<R: Request>(request: R) -> Result<R::Reply> {
    ask_with_weights(request, None).await
}

/// For a request that needs a pretrained network.
pub async fn ask_with_weights<R: Request>(request: R, network: Option<FeatureNetwork>) -> Result<R::Reply> {
    exchange(Message::request(request), network).await?.into_reply::<R>()
}

async fn exchange(request: Message, network: Option<FeatureNetwork>) -> Result<Message> {
    let worker = match IDLE.with_borrow_mut(Vec::pop) {
        Some(worker) => worker,
        None => Worker::spawn(Backend::Cpu).await?,
    };
    worker.provide(network).await?;
    let answer = worker.exchange(request, &drop).await;
    if !matches!(answer, Err(Error::WorkerFailed { .. } | Error::OutOfDate | Error::MissingAsset { .. })) {
        IDLE.with_borrow_mut(|idle| idle.push(worker));
        IDLE_TIMER.set(Some(Timeout::new(IDLE_MILLISECONDS, || drop(IDLE.take()))));
    }
    answer
}

/// Ends the idle workers, so that a run can have their memory.
pub(super) fn release() {
    IDLE.take();
}
