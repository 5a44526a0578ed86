//! A value that a worker computes afresh whenever what it depends on changes.

use std::sync::Arc;

use emberlens_client::{Control, sentence};
use emberlens_protocol::Error;
use futures::future::LocalBoxFuture;
use leptos::prelude::*;

use super::{callout, keyed, waiting};

pub struct Computed<T: 'static> {
    /// The last outcome, which stays on show while the next is computed.
    pub outcome: RwSignal<Option<Result<Arc<T>, Error>>>,
    pub is_busy: RwSignal<bool>,
}

impl<T> Clone for Computed<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Computed<T> {}

/// `start` reads its signals, and returns the work. A change, or leaving the screen, cancels work that is under way.
pub fn computed<T: Send + Sync + 'static>(
    start: impl Fn(Control) -> LocalBoxFuture<'static, Result<T, Error>> + 'static,
) -> Computed<T> {
    struct Running(Control);

    impl Drop for Running {
        fn drop(&mut self) {
            self.0.cancel();
        }
    }

    let computed = Computed { outcome: RwSignal::new(None), is_busy: RwSignal::new(true) };
    let running = StoredValue::new_local(None);
    Effect::new(move || {
        let control = Control::default();
        running.set_value(Some(Running(control.clone())));
        let work = start(control.clone());
        computed.is_busy.set(true);
        leptos::task::spawn_local(async move {
            let outcome = work.await;
            if !control.is_cancelled() {
                computed.outcome.try_set(Some(outcome.map(Arc::new)));
                computed.is_busy.try_set(false);
            }
        });
    });
    computed
}

impl<T: PartialEq + Send + Sync> Computed<T> {
    pub fn get(self) -> Option<Arc<T>> {
        self.outcome.get()?.ok()
    }

    /// Shows `content` once there is a value, and keeps it while the value changes. Otherwise it says why not.
    pub fn given(self, wait: &'static str, content: impl Fn() -> AnyView + Send + 'static) -> AnyView {
        let state = move || self.outcome.get().map(|outcome| outcome.map(drop));
        keyed(state, move |state| match state {
            None => waiting(wait),
            Some(Err(error)) => callout("problem", sentence(&error)),
            Some(Ok(())) => content(),
        })
    }
}
