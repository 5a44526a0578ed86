//! Background work that the user can watch and cancel.

use std::rc::Rc;

use emberlens_client::{Control, WakeLock};
use futures::lock::Mutex;
use leptos::prelude::*;

/// Jobs of one kind, done one after another.
#[derive(Clone, Copy)]
pub struct Task {
    /// What is being done, if anything.
    pub title: RwSignal<Option<&'static str>>,
    /// `None` while it is unknown.
    pub percent: RwSignal<Option<u32>>,
    controls: StoredValue<Vec<Control>, LocalStorage>,
    turn: StoredValue<Rc<Mutex<()>>, LocalStorage>,
}

impl Task {
    pub fn new() -> Self {
        Self {
            title: RwSignal::default(),
            percent: RwSignal::default(),
            controls: StoredValue::new_local(Vec::new()),
            turn: StoredValue::new_local(Rc::default()),
        }
    }

    pub fn is_busy(self) -> bool {
        self.title.read().is_some()
    }

    pub async fn run(self, title: &'static str, job: impl AsyncFnOnce(&Control)) {
        let control = Control::default();
        self.controls.update_value(|controls| controls.push(control.clone()));
        let turn = self.turn.get_value();
        let _turn = turn.lock().await;
        if !control.is_cancelled() {
            let _awake = WakeLock::hold();
            self.begin(title);
            job(&control).await;
        }
        self.controls.update_value(|controls| drop(controls.remove(0)));
        self.title.set(None);
    }

    /// Starts a new part of the current job.
    pub fn begin(self, title: &'static str) {
        self.title.set(Some(title));
        self.percent.set(None);
    }

    pub fn advance(self, fraction: f64) {
        let percent = Some((fraction * 100.0) as u32);
        if self.percent.get_untracked() != percent {
            self.percent.set(percent);
        }
    }

    /// Cancels the current job and those that wait.
    pub fn cancel(self) {
        self.controls.get_value().iter().for_each(Control::cancel);
    }

    pub async fn finished(self) {
        drop(self.turn.get_value().lock().await);
    }
}
