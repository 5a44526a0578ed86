//! What a project keeps of its live monitor: the alarm rules and the event log.

use emberlens_monitor::{Log, LogEvent, Rules};
use leptos::prelude::*;

use super::{Part, Project, Task};
use crate::storage::records::SnapshotRecord;

#[derive(Clone, Copy)]
pub struct Monitoring {
    pub task: Task,
    pub rules: RwSignal<Rules>,
    pub log: RwSignal<Log<SnapshotRecord>>,
}

impl Monitoring {
    pub fn new() -> Self {
        Self { task: Task::new(), rules: RwSignal::default(), log: RwSignal::new(Log::new(Vec::new())) }
    }
}

impl Project {
    pub fn change_rules(self, change: impl FnOnce(&mut Rules)) {
        self.monitoring.rules.update(change);
        self.save(Part::Rules);
    }

    /// Returns the entry's number.
    pub fn log(self, event: LogEvent) -> u32 {
        let (number, dropped) = self.monitoring.log.write().add(js_sys::Date::now(), event);
        dropped.into_iter().chain([number]).for_each(|number| self.save(Part::event(number)));
        number
    }

    pub fn attach_snapshot(self, number: u32, snapshot: SnapshotRecord) {
        self.monitoring.log.write().illustrate(number, snapshot);
        self.save(Part::event(number));
    }

    pub fn clear_log(self) {
        let numbers = self.monitoring.log.write().clear();
        numbers.into_iter().for_each(|number| self.save(Part::event(number)));
    }
}
