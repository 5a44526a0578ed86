//! The records that a project is stored as.

use emberlens_client::TableSource;
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use web_sys::Blob;

use super::{Library, Local, Project};
use crate::browser;
use crate::storage::records::{
    DroppedRecord, FileRecord, GuidesRecord, LabelsRecord, MAX_ORIGINAL_BYTES, NewSourceRecord, PendingRecord,
    ProjectRecord, SourceRecord, VERSION, encode,
};
use crate::storage::{Snapshot, Store};

/// The prefix of the records of the monitor's log.
pub const EVENT: &str = "event/";
/// The prefixes of the Use step's records: its sampled frames, and its original files.
pub const NEW_SOURCE: &str = "use/source/";
const NEW_ORIGINAL: &str = "use/file/";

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
    /// After the sources, so that a file leaves the stored list only once it is stored itself.
    Unread,
    SetAside,
    Checkpoint(String),
    Original(String),
    NewSource(String),
    NewOriginal(String),
    NewFiles,
}

impl Part {
    pub fn run(number: u32) -> Self {
        Self::Run(format!("run/{number}"))
    }

    pub fn event(number: u32) -> Self {
        Self::Event(format!("{EVENT}{number}"))
    }

    pub fn new_source(name: &str) -> Self {
        Self::NewSource(format!("{NEW_SOURCE}{name}"))
    }

    pub fn new_original(name: &str) -> Self {
        Self::NewOriginal(format!("{NEW_ORIGINAL}{name}"))
    }

    /// The name of the file, if this is its unchanged copy.
    pub fn original(&self) -> Option<&str> {
        match self {
            Self::Original(name) => Some(name),
            Self::NewOriginal(key) => key.strip_prefix(NEW_ORIGINAL),
            _ => None,
        }
    }

    pub fn location(&self) -> (Store, &str) {
        match self {
            Self::Project => (Store::Projects, ""),
            Self::Labels(name) => (Store::Labels, name),
            Self::Tables => (Store::Parts, "tables"),
            Self::Findings => (Store::Parts, "findings"),
            Self::Skipped => (Store::Parts, "skipped"),
            Self::Pending => (Store::Parts, "pending"),
            Self::Model => (Store::Parts, "model"),
            Self::Rules => (Store::Parts, "rules"),
            Self::Unread => (Store::Parts, "unread"),
            Self::SetAside => (Store::Parts, "set-aside"),
            Self::NewFiles => (Store::Parts, "use"),
            Self::Run(name) | Self::Event(name) | Self::NewSource(name) | Self::NewOriginal(name) => {
                (Store::Parts, name)
            }
            Self::Source(name) => (Store::Sources, name),
            Self::Checkpoint(key) => (Store::Checkpoints, key),
            Self::Original(name) => (Store::Originals, name),
        }
    }

    /// The bulky parts, from the sources on, queue apart, so that a label never waits for a video to be copied.
    pub fn queue(&self) -> usize {
        usize::from(*self >= Self::Source(String::new()))
    }
}

/// A dropped file itself.
pub enum Original {
    Table(Blob),
    /// A video or an image.
    Media(Blob),
}

impl Project {
    /// The set of files that an original's part belongs to: the project's own, or the Use step's.
    pub(super) fn holders(self, part: &Part) -> (Local<Library>, Local<Vec<TableSource>>) {
        match part {
            Part::NewOriginal(_) => (self.new_files.library, self.new_files.tables),
            _ => (self.library, self.tables),
        }
    }

    pub(super) fn original(self, part: &Part) -> Option<Original> {
        let (name, (library, tables)) = (part.original()?, self.holders(part));
        match tables.read_untracked().iter().find(|table| table.info.name == name) {
            Some(table) => Some(Original::Table(table.blob().clone())),
            None => library.read_untracked().by_name(name)?.original.clone().map(Original::Media),
        }
    }

    pub(super) fn record(self, part: &Part) -> Option<JsValue> {
        let library = self.library.read();
        Some(match part {
            Part::Project => encode(&self.own_record()),
            Part::Labels(name) => encode(&LabelsRecord::from(&library.by_name(name)?.info.labels)),
            Part::Source(name) => encode(&SourceRecord::from(library.by_name(name)?)),
            Part::Original(_) | Part::NewOriginal(_) => match self.original(part)? {
                Original::Table(file) => file.into(),
                Original::Media(file) => Some(file).filter(|file| file.size() <= MAX_ORIGINAL_BYTES)?.into(),
            },
            Part::NewSource(key) => {
                encode(&NewSourceRecord::from(self.new_files.library.read().by_name(&key[NEW_SOURCE.len()..])?))
            }
            Part::Unread => encode(&Some(self.unread.get()).filter(|names| !names.is_empty())?),
            Part::SetAside => {
                let tables = Vec::from_iter(self.set_aside.get().into_iter().map(DroppedRecord::from));
                encode(&Some(tables).filter(|tables| !tables.is_empty())?)
            }
            Part::NewFiles => encode(&self.new_files.record()?),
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
                let artifact = self.trained.get()?;
                encode(&FileRecord { fingerprint: artifact.fingerprint, file: artifact.value.file })
            }
            Part::Run(_) => encode(self.runs.read().iter().find(|run| Part::run(run.number) == *part)?),
            Part::Rules => encode(&*self.monitoring.rules.read()),
            Part::Event(name) => encode(self.monitoring.log.read().entry(name[EVENT.len()..].parse().ok()?)?),
            Part::Checkpoint(key) => encode(self.run.checkpoints.read().get(key)?),
        })
    }

    fn own_record(self) -> ProjectRecord {
        let (stats, guides, options) = (self.stats.get(), self.guides.get(), self.options.get());
        ProjectRecord {
            version: VERSION,
            name: self.name.get(),
            modified: js_sys::Date::now(),
            files: self.file_count(),
            frames: stats.frames,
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
        let (runs, log) = (self.runs.read(), self.monitoring.log.read());
        let libraries = [self.library.read(), self.new_files.library.read()];
        let tables = [self.tables.read(), self.new_files.tables.read()];
        let sources = || libraries.iter().flat_map(|library| library.sources());
        let originals = sources().flat_map(|source| &source.original).map(Blob::size);
        let others = (sources().map(|source| source.pack.size()))
            .chain(tables.iter().flat_map(|tables| tables.iter()).map(|table| table.blob().size()))
            .chain(runs.iter().map(|run| run.file.size()))
            .chain(self.trained.get().map(|artifact| artifact.value.file.size()))
            .chain(log.entries().iter().flat_map(|entry| &entry.snapshot).map(|snapshot| snapshot.jpeg.size()));
        originals.filter(|&size| size <= MAX_ORIGINAL_BYTES).chain(others).sum()
    }

    /// Every part but the checkpoints, which belong to one build.
    pub(super) fn parts(self) -> Vec<Part> {
        let (library, tables, runs) = (self.library.read(), self.tables.read(), self.runs.read());
        let of_file = |name: &String| [Part::Source, Part::Labels, Part::Original].map(|part| part(name.clone()));
        [Part::Project, Part::Tables, Part::Skipped, Part::Pending, Part::Model]
            .into_iter()
            .chain([Part::Findings, Part::Rules, Part::Unread, Part::SetAside])
            .chain(self.monitoring.log.read().entries().iter().map(|entry| Part::event(entry.number)))
            .chain(runs.iter().map(|run| Part::run(run.number)))
            .chain(library.infos().flat_map(|info| of_file(&info.name)))
            .chain(tables.iter().map(|table| Part::Original(table.info.name.clone())))
            .chain(self.new_files.parts())
            .collect()
    }

    /// With `media`, it has every video and image that is at hand, even those too large to store.
    pub(super) async fn snapshot(self, media: bool) -> Snapshot {
        let mut snapshot = Snapshot::default();
        for (number, part) in untrack(|| self.parts()).into_iter().enumerate() {
            let (store, name) = part.location();
            let record = match self.original(&part) {
                Some(Original::Media(file)) => media.then(|| file.into()),
                _ => untrack(|| self.record(&part)),
            };
            record.into_iter().for_each(|record| snapshot.insert(store, name.into(), record));
            browser::yield_periodically(number).await;
        }
        snapshot
    }
}
