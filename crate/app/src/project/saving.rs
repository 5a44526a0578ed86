//! Writes each part of the project to storage as it changes.

use std::collections::BTreeSet;

use emberlens_client::tr;
use leptos::prelude::*;

use super::{Part, Project};
use crate::browser;
use crate::storage::{self, BATCH, Lock, Storage, Store, Trouble};

#[derive(Default)]
struct Queue {
    changed: BTreeSet<Part>,
    /// Tried again with the next change.
    failed: BTreeSet<Part>,
    writing: bool,
}

impl Queue {
    fn next_batch(&mut self) -> Option<(Store, Vec<Part>)> {
        let store = self.changed.first()?.place().0;
        let batch: Vec<Part> =
            self.changed.iter().take(BATCH).take_while(|part| part.place().0 == store).cloned().collect();
        for part in &batch {
            self.changed.remove(part);
        }
        Some((store, batch))
    }
}

#[derive(Clone, Copy)]
pub struct Saver {
    pub trouble: RwSignal<Option<Trouble>>,
    pub(super) storage: StoredValue<Option<Storage>, LocalStorage>,
    /// Nothing is written without it.
    lock: StoredValue<Option<Lock>>,
    queues: StoredValue<[Queue; 2]>,
    writing: RwSignal<bool>,
    /// Whether nothing has changed since the project was saved to a file.
    pub(super) is_filed: StoredValue<bool>,
}

impl Saver {
    pub fn new(storage: Result<Storage, Trouble>) -> Self {
        Self {
            trouble: RwSignal::new(storage.as_ref().err().copied()),
            storage: StoredValue::new_local(storage.ok()),
            lock: StoredValue::new(None),
            queues: StoredValue::default(),
            writing: RwSignal::new(false),
            is_filed: StoredValue::new(false),
        }
    }

    pub fn status(self) -> &'static str {
        match (self.trouble.get(), self.writing.get()) {
            (Some(_), _) => tr!("Not saved"),
            (None, true) => tr!("Saving…"),
            (None, false) => tr!("Saved"),
        }
    }

    /// Waits for the last writes, then gives up the lock.
    pub(super) async fn finish(self) {
        loop {
            browser::sleep(20).await;
            if !self.writing.get_untracked() {
                return self.lock.set_value(None);
            }
        }
    }
}

impl Project {
    /// Starts saving, which is safe only with the project's lock.
    pub fn keep(self, lock: Option<Lock>) {
        if lock.is_none() {
            self.saver.trouble.update(|trouble| *trouble = trouble.or(Some(Trouble::Forbidden)));
        }
        if lock.is_some() && self.saver.storage.with_value(Option::is_some) {
            storage::persist();
        }
        self.saver.lock.set_value(lock);
        self.save_what_waits();
        let Some(owner) = self.owner.with_value(|owner| owner.upgrade()) else { return };
        let settings = move || {
            self.name.track();
            self.sampling.track();
            self.classes.track();
            self.guides.track();
            self.recipe.track();
            self.options.track();
        };
        owner.with(|| {
            Effect::watch(move || self.step.track(), move |(), _, _| self.save(Part::Project), true);
            let changed = move |(): &(), _: Option<&()>, _| {
                self.saver.is_filed.set_value(false);
                self.save(Part::Project);
            };
            Effect::watch(settings, changed, false);
        });
    }

    pub async fn relock(self) {
        self.saver.lock.set_value(Lock::take(&self.id()).await.ok());
        self.run.allow_again();
    }

    /// Also tries again whatever could not be written.
    pub fn save_what_waits(self) {
        (0..2).for_each(|queue| self.start_writing(queue));
    }

    /// Whether closing the tab now would lose something.
    pub fn has_unkept_work(self) -> bool {
        let has_work = untrack(|| self.file_count()) > 0 || self.trained.read_untracked().is_some();
        let is_filed = self.saver.is_filed.get_value() && !untrack(|| self.reading.is_busy());
        has_work && !is_filed && (self.saver.trouble.get_untracked().is_some() || self.saver.writing.get_untracked())
    }

    /// Has a part written as it then is, or deleted if it is gone.
    pub(super) fn save(self, part: Part) {
        if part != Part::Project {
            self.saver.is_filed.set_value(false);
        }
        if self.saver.storage.with_value(Option::is_none) {
            return;
        }
        // The project's own record holds its counts and the time of the last change.
        for part in [Part::Project, part] {
            let queue = part.queue();
            self.saver.queues.write_value()[queue].changed.insert(part);
            self.start_writing(queue);
        }
    }

    fn start_writing(self, number: usize) {
        let saver = self.saver;
        if saver.queues.read_value()[number].writing || saver.lock.with_value(Option::is_none) {
            return;
        }
        let Some(storage) = saver.storage.get_value() else { return };
        saver.queues.update_value(|queues| {
            let queue = &mut queues[number];
            queue.writing = true;
            queue.changed.append(&mut queue.failed);
        });
        saver.writing.set(true);
        self.spawn(async move {
            while let Some((store, batch)) =
                saver.queues.try_update_value(|queues| queues[number].next_batch()).flatten()
            {
                let records = batch.iter().map(|part| (part.place().1, untrack(|| self.record(part)))).collect();
                if let Err(trouble) = storage.write(store, &self.id(), records).await {
                    saver.trouble.set(Some(trouble));
                    saver.queues.write_value()[number].failed.extend(batch);
                }
            }
            let mut queues = saver.queues.write_value();
            queues[number].writing = false;
            saver.writing.set(queues.iter().any(|queue| queue.writing));
            if queues.iter().all(|queue| !queue.writing && queue.failed.is_empty()) {
                saver.trouble.set(None);
            }
        });
    }
}
