//! The CPU workers that are kept warm between short requests.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use emberlens_protocol::request::{Message, Request};
use emberlens_protocol::{Backend, Error, FeatureNetwork, Result};
use futures::lock::Mutex;
use gloo::timers::callback::Timeout;

use super::Worker;

const IDLE_MILLISECONDS: u32 = 10_000;
/// Longer, since a user who pauses over a choice of columns should not wait for the table to be parsed again.
const TABLE_IDLE_MILLISECONDS: u32 = 60_000;

thread_local! {
    static IDLE: RefCell<Vec<Worker>> = RefCell::default();
    static IDLE_TIMER: Cell<Option<Timeout>> = Cell::default();
    static TABLE_WORKER: Cell<Option<Worker>> = Cell::default();
    static TABLE_TIMER: Cell<Option<Timeout>> = Cell::default();
    static TABLE_QUEUE: Rc<Mutex<()>> = Rc::default();
    /// Counts the calls of [`release`].
    static RELEASES: Cell<u32> = Cell::default();
}

/// Asks a warm worker, or a new one if all are busy. The caller limits how many ask at once.
pub async fn ask<R: Request>(request: R) -> Result<R::Reply> {
    ask_with_weights(request, None).await
}

/// For a request that needs a pretrained network.
pub async fn ask_with_weights<R: Request>(request: R, network: Option<FeatureNetwork>) -> Result<R::Reply> {
    exchange(Message::request(request), network).await?.into_reply::<R>()
}

/// Asks the one worker that keeps parsed tables, after any requests that came earlier.
pub async fn ask_table_worker<R: Request>(request: R) -> Result<R::Reply> {
    exchange_with_table_worker(Message::request(request)).await?.into_reply::<R>()
}

async fn exchange(request: Message, network: Option<FeatureNetwork>) -> Result<Message> {
    let worker = idle_or_new().await?;
    worker.provide(network).await?;
    let answer = worker.exchange(request, &drop).await;
    if has_survived(&answer) {
        IDLE.with_borrow_mut(|idle| idle.push(worker));
        IDLE_TIMER.set(Some(Timeout::new(IDLE_MILLISECONDS, || drop(IDLE.take()))));
    }
    answer
}

async fn exchange_with_table_worker(request: Message) -> Result<Message> {
    let (queue, releases) = (TABLE_QUEUE.with(Rc::clone), RELEASES.get());
    let _turn = queue.lock().await;
    let worker = match TABLE_WORKER.take() {
        Some(worker) => worker,
        None => idle_or_new().await?,
    };
    let answer = worker.exchange(request, &drop).await;
    // A run that began meanwhile wants the memory.
    if has_survived(&answer) && RELEASES.get() == releases {
        TABLE_WORKER.set(Some(worker));
        TABLE_TIMER.set(Some(Timeout::new(TABLE_IDLE_MILLISECONDS, || drop(TABLE_WORKER.take()))));
    }
    answer
}

async fn idle_or_new() -> Result<Worker> {
    match IDLE.with_borrow_mut(Vec::pop) {
        Some(worker) => Ok(worker),
        None => Worker::spawn(Backend::Cpu).await,
    }
}

fn has_survived(answer: &Result<Message>) -> bool {
    !matches!(answer, Err(Error::WorkerFailed { .. } | Error::OutOfDate | Error::MissingAsset { .. }))
}

/// Ends the idle workers, so that a run can have their memory.
pub(super) fn release() {
    IDLE.take();
    TABLE_WORKER.take();
    RELEASES.set(RELEASES.get() + 1);
}
