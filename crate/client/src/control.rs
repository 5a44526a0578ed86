use std::cell::{Cell, RefCell};
use std::future::{Future, poll_fn};
use std::pin::pin;
use std::rc::Rc;
use std::task::{Poll, Waker};

use emberlens_protocol::{Error, Result};

/// Cancels or pauses one operation.
#[derive(Clone, Default)]
pub struct Control(Rc<State>);

#[derive(Default)]
struct State {
    cancelled: Cell<bool>,
    paused: Cell<bool>,
    waiting: RefCell<Vec<Waker>>,
}

impl Control {
    pub fn cancel(&self) {
        self.change(&self.0.cancelled, true);
    }

    pub fn pause(&self) {
        self.change(&self.0.paused, true);
    }

    pub fn resume(&self) {
        self.change(&self.0.paused, false);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.get()
    }

    fn change(&self, flag: &Cell<bool>, value: bool) {
        flag.set(value);
        self.0.waiting.take().into_iter().for_each(Waker::wake);
    }

    fn wake_on_change(&self, waker: &Waker) {
        let mut waiting = self.0.waiting.borrow_mut();
        if !waiting.iter().any(|known| known.will_wake(waker)) {
            waiting.push(waker.clone());
        }
    }

    /// Drops `work` on cancel, which terminates the workers that it holds.
    pub async fn guard<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut work = pin!(work);
        poll_fn(|context| {
            self.wake_on_change(context.waker());
            if self.is_cancelled() { Poll::Ready(Err(Error::Cancelled)) } else { work.as_mut().poll(context) }
        })
        .await
    }

    pub(crate) async fn until_paused_is(&self, paused: bool) {
        poll_fn(|context| {
            self.wake_on_change(context.waker());
            if self.0.paused.get() == paused { Poll::Ready(()) } else { Poll::Pending }
        })
        .await;
    }
}
