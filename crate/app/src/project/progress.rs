//! How far a run has come.

use emberlens_protocol::{Backend, Event};
use gloo::timers::callback::Timeout;
use leptos::prelude::*;

/// A value that may change with every training step, but redraws only a few times a second.
pub struct Throttled<T: 'static> {
    pub signal: RwSignal<T>,
    due: StoredValue<bool>,
}

impl<T> Clone for Throttled<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Throttled<T> {}

impl<T: Default + Send + Sync> Throttled<T> {
    pub fn new() -> Self {
        Self { signal: RwSignal::default(), due: StoredValue::new(false) }
    }

    pub fn update(self, change: impl FnOnce(&mut T)) {
        self.signal.update_untracked(change);
        if !std::mem::replace(&mut *self.due.write_value(), true) {
            let redraw = move || {
                if self.due.try_set_value(false).is_none() {
                    self.signal.notify();
                }
            };
            Timeout::new(400, redraw).forget();
        }
    }
}

/// Values by step.
pub type Curve = Vec<(f64, f64)>;

#[derive(Clone, Default, PartialEq)]
pub struct Progress {
    pub device: Option<(Backend, u32)>,
    /// Steps done and steps in all, by `Stage`.
    pub stages: [Option<(u32, u32)>; 4],
    pub fraction: f64,
    pub seconds_left: Option<f64>,
}

impl Throttled<Progress> {
    pub(super) fn receive(self, event: &Event) {
        match *event {
            Event::Started { backend, workers } => self.update(|all| all.device = Some((backend, workers))),
            Event::Progress { stage, step, steps, fraction, seconds_left } => self.update(|all| {
                all.stages[stage as usize] = Some((step, steps));
                (all.fraction, all.seconds_left) = (fraction, seconds_left);
            }),
            _ => {}
        }
    }
}
