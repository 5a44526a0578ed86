//! Writes each part of the project to storage as it changes.

use std::collections::BTreeSet;

use emberlens_client::tr;
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use web_sys::Blob;

use super::Project;
use crate::browser;
use crate::storage::records::{
    FileRecord, GuidesRecord, LabelsRecord, ORIGINAL_BYTES, PendingRecord, ProjectRecord, SourceRecord, VERSION, encode,
};
use crate::storage::{self, BATCH, Lock, Snapshot, Storage, Store, Trouble};

/// What the name of each entry of the monitor's log begins with.
pub const EVENT: &str = "event/";

/// One record. Those that would be most missed come first, and are written first.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Project,
    Labels(String),
    Tables,
    Skipped,
    Pending,
    Rules,
    Event(String),
    Model,
    Findings,
    Run(String),
    Source(String),
    Checkpoint(String),
    Original(String),
}

impl Part {
    pub fn run(number: u32) -> Self {
        Self::Run(format!("run/{number}"))
    }

    pub fn event(number: u32) -> Self {
        Self::Event(format!("{EVENT}{number}"))
    }

    pub fn place(&self) -> (Store, &str) {
        match self {
            Self::Project => (Store::Projects, ""),
            Self::Labels(name) => (Store::Labels, name),
            Self::Tables => (Store::Parts, "tables"),
            Self::Findings => (Store::Parts, "findings"),
            Self::Skipped => (Store::Parts, "skipped"),
            Self::Pending => (Store::Parts, "pending"),
            Self::Model => (Store::Parts, "model"),
            Self::Rules => (Store::Parts, "rules"),
            Self::Run(name) | Self::Event(name) => (Store::Parts, name),
            Self::Source(name) => (Store::Sources, name),
            Self::Checkpoint(key) => (Store::Checkpoints, key),
            Self::Original(name) => (Store::Originals, name),
        }
    }

    /// Bulky parts queue apart, so that a label never waits for a video to be copied.
    fn queue(&self) -> usize {
        usize::from(matches!(self, Self::Source(_) | Self::Checkpoint(_) | Self::Original(_)))
    }
}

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

    fn record(self, part: &Part) -> Option<JsValue> {
        let library = self.library.read();
        Some(match part {
            Part::Project => encode(&self.own_record()),
            Part::Labels(name) => encode(&LabelsRecord::from(&library.named(name)?.info.labels)),
            Part::Source(name) => encode(&SourceRecord::from(library.named(name)?)),
            Part::Original(name) => match self.tables.read().iter().find(|table| table.info.name == *name) {
                Some(table) => table.blob.clone().into(),
                None => library.named(name)?.original.clone().filter(|file| file.size() <= ORIGINAL_BYTES)?.into(),
            },
            Part::Tables => encode(&Vec::from_iter(self.tables.read().iter().map(|table| &table.info))),
            Part::Findings => encode(&Some(self.findings.get()).filter(|all| !all.is_empty())?),
            Part::Skipped => encode(&*self.skipped.read()),
            Part::Pending => {
                let pending = self.pending.get();
                encode(&PendingRecord {
                    rows: pending.rows.into_iter().map(Into::into).collect(),
                    absent: pending.absent,
                })
            }
            Part::Model => {
                let made = self.trained.get()?;
                encode(&FileRecord { fingerprint: made.fingerprint, file: made.value.file })
            }
            Part::Run(_) => encode(self.runs.read().iter().find(|run| Part::run(run.number) == *part)?),
            Part::Rules => encode(&*self.monitoring.rules.read()),
            Part::Event(name) => encode(self.monitoring.log.read().entry(name[EVENT.len()..].parse().ok()?)?),
            Part::Checkpoint(key) => encode(self.run.checkpoints.read().get(key)?),
        })
    }

    fn own_record(self) -> ProjectRecord {
        let (tally, guides, options) = (self.tally.get(), self.guides.get(), self.options.get());
        ProjectRecord {
            version: VERSION,
            name: self.name.get(),
            modified: js_sys::Date::now(),
            files: self.file_count(),
            frames: tally.frames,
            simulated: self.is_simulated(),
            step: self.step.get().key().into(),
            sampling: self.sampling.get().map(Into::into),
            classes: self.classes.get(),
            guides: GuidesRecord { direction: guides.direction.key().into(), positions: guides.positions },
            recipe: self.recipe.get(),
            backend: options.backend,
            workers: options.workers,
            bytes: self.stored_bytes(),
            run: self.current_run.get(),
        }
    }

    fn stored_bytes(self) -> f64 {
        let (library, tables, runs) = (self.library.read(), self.tables.read(), self.runs.read());
        let log = self.monitoring.log.read();
        let originals = library.sources().iter().flat_map(|source| &source.original).map(Blob::size);
        let others = (library.sources().iter().map(|source| source.pack.size()))
            .chain(tables.iter().map(|table| table.blob.size()))
            .chain(runs.iter().map(|run| run.file.size()))
            .chain(self.trained.get().map(|made| made.value.file.size()))
            .chain(log.entries().iter().flat_map(|entry| &entry.snapshot).map(|snapshot| snapshot.jpeg.size()));
        originals.filter(|&size| size <= ORIGINAL_BYTES).chain(others).sum()
    }

    /// Every part but the checkpoints, which belong to one release.
    pub(super) fn parts(self) -> Vec<Part> {
        let (library, tables, runs) = (self.library.read(), self.tables.read(), self.runs.read());
        let of_file = |name: &String| [Part::Source, Part::Labels, Part::Original].map(|part| part(name.clone()));
        [Part::Project, Part::Tables, Part::Skipped, Part::Pending, Part::Model]
            .into_iter()
            .chain([Part::Findings, Part::Rules])
            .chain(self.monitoring.log.read().entries().iter().map(|entry| Part::event(entry.number)))
            .chain(runs.iter().map(|run| Part::run(run.number)))
            .chain(library.infos().flat_map(|info| of_file(&info.name)))
            .chain(tables.iter().map(|table| Part::Original(table.info.name.clone())))
            .collect()
    }

    /// With `media`, it has every video and image that is at hand, even those too large to store.
    pub(super) async fn snapshot(self, media: bool) -> Snapshot {
        let mut snapshot = Snapshot::default();
        for (number, part) in untrack(|| self.parts()).into_iter().enumerate() {
            let (store, name) = part.place();
            let record = match self.library.read_untracked().named(name).filter(|_| store == Store::Originals) {
                Some(source) => source.original.clone().filter(|_| media).map(JsValue::from),
                None => untrack(|| self.record(&part)),
            };
            record.into_iter().for_each(|record| snapshot.insert(store, name.into(), record));
            browser::breathe(number).await;
        }
        snapshot
    }
}
