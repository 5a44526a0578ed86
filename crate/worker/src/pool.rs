//! Both ends of the ports over which a run's leader hands jobs to its helpers.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::future::poll_fn;
use std::rc::Rc;
use std::task::Poll;

use emberlens_studies::{Job, Output};
use futures::StreamExt;
use futures::channel::{mpsc, oneshot};
use futures::task::AtomicWaker;
use js_sys::{Array, Uint8Array};
use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, MessagePort};

use crate::device;

/// A second job waits at each helper, so that it does not idle while its answer travels.
const JOBS_PER_HELPER: usize = 2;

fn send(port: &MessagePort, value: &impl Serialize) {
    // A copy outside the module's memory, which can be transferred.
    let bytes = Uint8Array::from(postcard::to_stdvec(value).expect("jobs serialise").as_slice());
    port.post_message_with_transferable(&bytes, &Array::of1(&bytes.buffer())).expect("bytes can be posted");
}

/// The listener is never removed.
fn listen<T: DeserializeOwned>(port: &MessagePort, take: impl Fn(T) + 'static) {
    let listener = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        let bytes = event.data().unchecked_into::<Uint8Array>().to_vec();
        take(postcard::from_bytes(&bytes).expect("both workers are of one source"));
    });
    port.set_onmessage(Some(listener.into_js_value().unchecked_ref()));
}

/// Does the jobs that arrive, in order.
pub async fn help(port: MessagePort) {
    let (sender, mut jobs) = mpsc::unbounded();
    listen(&port, move |job: Job| drop(sender.unbounded_send(job)));
    while let Some(job) = jobs.next().await {
        send(&port, &device::run(job).await);
    }
}

struct Helper {
    port: MessagePort,
    /// A reply channel for each job that it has been sent, in order.
    waiting: Rc<RefCell<VecDeque<oneshot::Sender<Output>>>>,
}

pub struct Pool {
    helpers: Vec<Helper>,
    /// A FIFO queue of jobs, each waiting for the one before. Only the first waits for a free helper.
    turns: RefCell<Option<oneshot::Receiver<()>>>,
    room: Rc<AtomicWaker>,
}

impl Pool {
    pub fn new(ports: Vec<MessagePort>) -> Self {
        let room = Rc::new(AtomicWaker::new());
        let connect = |port: MessagePort| {
            let helper = Helper { port, waiting: Rc::default() };
            let (waiting, room) = (helper.waiting.clone(), room.clone());
            listen(&helper.port, move |output: Output| {
                waiting.borrow_mut().pop_front().map(|sender| sender.send(output));
                room.wake();
            });
            helper
        };
        Self { helpers: ports.into_iter().map(connect).collect(), turns: RefCell::default(), room }
    }

    pub fn size(&self) -> usize {
        self.helpers.len()
    }

    /// Sends jobs in FIFO order to the least busy helper. When its turn comes, a job still waits for `resumed`.
    pub async fn work(&self, job: Job, resumed: impl Future<Output = ()>) -> Output {
        let (my_turn_ends, next_turn) = oneshot::channel();
        if let Some(my_turn) = self.turns.replace(Some(next_turn)) {
            let _ = my_turn.await;
        }
        resumed.await;
        let load = |helper: &&Helper| helper.waiting.borrow().len();
        let helper = poll_fn(|context| {
            self.room.register(context.waker());
            self.helpers
                .iter()
                .min_by_key(load)
                .filter(|helper| load(helper) < JOBS_PER_HELPER)
                .map_or(Poll::Pending, Poll::Ready)
        })
        .await;
        let (sender, answer) = oneshot::channel();
        helper.waiting.borrow_mut().push_back(sender);
        send(&helper.port, &job);
        drop((job, my_turn_ends));
        answer.await.expect("a helper answers every job")
    }
}
