//! Writes each part of the project to storage as it changes.

use std::collections::BTreeSet;

use emberlens_client::tr;
use leptos::prelude::*;

use super::{Part, Project};
use crate::browser;
use crate::storage::{self, BATCH, Lock, Storage, StorageError, Store};

#[derive(Default)]
struct Queue {
    changed: BTreeSet<Part>,
    /// Tried again with the next change.
    failed: BTreeSet<Part>,
    writing: bool,
}

impl Queue {
    fn next_batch(&mut self) -> Option<(Store, Vec<Part>)> {
        let store = self.changed.first()?.location().0;
        let batch: Vec<Part> =
            self.changed.iter().take(BATCH).take_while(|part| part.location().0 == store).cloned().collect();
        for part in &batch {
            self.changed.remove(part);
        }
        Some((store, batch))
    }
}

#[derive(Clone, Copy)]
pub struct Saver {
    pub storage_error: RwSignal<Option<StorageError>>,
    pub(super) storage: StoredValue<Option<Storage>, LocalStorage>,
    /// Nothing is written without it.
    lock: RwSignal<Option<Lock>>,
    queues: StoredValue<[Queue; 2]>,
    writing: RwSignal<bool>,
    /// Whether nothing has changed since the project was saved to a file.
    pub(super) is_exported: StoredValue<bool>,
    /// Whether the browser has refused to promise that it keeps the project.
    pub may_be_evicted: RwSignal<bool>,
    /// The total size of the dropped files that were copied before they were stored.
    pub(super) copied_bytes: StoredValue<f64>,
    /// What [`Storage::reopen_if_closed`] last returned.
    reopenings: StoredValue<Option<u32>>,
}

impl Saver {
    pub fn new(storage: Result<Storage, StorageError>) -> Self {
        Self {
            storage_error: RwSignal::new(storage.as_ref().err().copied()),
            storage: StoredValue::new_local(storage.ok()),
            lock: RwSignal::new(None),
            queues: StoredValue::default(),
            writing: RwSignal::new(false),
            is_exported: StoredValue::new(false),
            may_be_evicted: RwSignal::new(false),
            copied_bytes: StoredValue::default(),
            reopenings: StoredValue::new(None),
        }
    }

    /// Whether a change is being written, or waits for the lock.
    fn is_behind(self) -> bool {
        self.writing.get() || self.lock.read().is_none()
    }

    /// Waits for the last writes, then gives up the lock.
    pub(super) async fn finish(self) {
        loop {
            browser::sleep(20).await;
            let awaits_lock = self.lock.read_untracked().is_none() && self.storage_error.read_untracked().is_none();
            if !self.writing.get_untracked() && !awaits_lock {
                return self.lock.set(None);
            }
        }
    }
}

impl Project {
    pub fn saving_status(self) -> &'static str {
        match (self.saver.storage_error.get(), self.saver.is_behind() || self.is_importing()) {
            (Some(_), _) => tr!("Not saved"),
            (None, true) => tr!("Saving…"),
            (None, false) => tr!("Saved"),
        }
    }

    fn hold(self, lock: Result<Lock, StorageError>) {
        self.saver
            .storage_error
            .update(|storage_error| *storage_error = storage_error.or(lock.as_ref().err().copied()));
        self.saver.lock.set(lock.ok());
        (0..2).for_each(|queue| self.start_writing(queue));
    }

    /// Starts saving, which is safe only with the project's lock.
    pub fn start_saving(self, lock: Result<Lock, StorageError>) {
        if self.saver.storage.with_value(Option::is_some) {
            // Firefox asks the user, who may never answer.
            let may_be_evicted = self.saver.may_be_evicted;
            leptos::task::spawn_local(async move { _ = may_be_evicted.try_set(!storage::persist().await) });
        }
        self.hold(lock);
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
                self.saver.is_exported.set_value(false);
                self.save(Part::Project);
            };
            Effect::watch(settings, changed, false);
        });
    }

    pub async fn relock(self) {
        self.hold(Lock::take(&self.id()).await);
        self.run.allow_again();
    }

    /// Tries again whatever could not be written, and the lock if that was refused.
    pub fn retry_saving(self) {
        match self.saver.lock.read_untracked().is_some() {
            true => (0..2).for_each(|queue| self.start_writing(queue)),
            false => self.spawn(self.relock()),
        }
    }

    /// Whether closing the tab now would lose something.
    pub fn has_unsaved_work(self) -> bool {
        untrack(|| {
            let has_work = self.file_count() > 0 || self.trained.read().is_some();
            let is_exported = self.saver.is_exported.get_value() && !self.file_task.is_busy();
            self.is_importing()
                || has_work && !is_exported && (self.saver.storage_error.get().is_some() || self.saver.is_behind())
        })
    }

    /// Queues a part to be written with its latest content, or deleted if it is gone.
    pub(super) fn save(self, part: Part) {
        if part != Part::Project {
            self.saver.is_exported.set_value(false);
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
        if saver.queues.read_value()[number].writing || saver.lock.read_untracked().is_none() {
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
                if let Err(storage_error) = self.write(&storage, store, &batch).await {
                    saver.storage_error.set(Some(storage_error));
                    saver.queues.write_value()[number].failed.extend(batch);
                }
            }
            let mut queues = saver.queues.write_value();
            queues[number].writing = false;
            saver.writing.set(queues.iter().any(|queue| queue.writing));
            if queues.iter().all(|queue| !queue.writing && queue.failed.is_empty()) {
                saver.storage_error.set(None);
            }
        });
    }

    async fn write(self, storage: &Storage, store: Store, batch: &[Part]) -> Result<(), StorageError> {
        let reopenings = storage.reopen_if_closed().await?;
        if self.saver.reopenings.write_value().replace(reopenings).is_some_and(|earlier| earlier != reopenings) {
            untrack(|| self.parts()).into_iter().for_each(|part| self.save(part));
        }
        self.copy_from_drive(batch).await;
        loop {
            let files = Vec::from_iter(batch.iter().filter_map(|part| Some((part, self.file_of(part)?))));
            let records = batch.iter().map(|part| (part.location().1, untrack(|| self.record(part)))).collect();
            let Err(storage_error) = storage.write(store, &self.id(), records).await else {
                self.use_stored_copies(storage, files).await;
                return Ok(());
            };
            if !self.forget_moved(files).await {
                return Err(storage_error);
            }
        }
    }
}
