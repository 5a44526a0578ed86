//! The files of the Use step, in every study. Each drop adds to them, and they are stored with the project. Predictions
//! are not stored: the model in use makes them again.

use std::cell::RefCell;
use std::collections::BTreeSet;

use emberlens_client::{self as client, Control, Destination, ImportEvent, NamedBlob, Source, TableSource, tr};
use emberlens_protocol::{Error, MediaUse, Reading, Report, Sampling, is_litter, limits};
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::parts::NEW_SOURCE;
use super::{Library, Local, Part, Project};
use crate::storage::records::{NewFilesRecord, NewSourceRecord, decode};
use crate::storage::{Snapshot, Store};
use crate::text;

#[derive(Clone, Copy)]
pub struct NewFiles {
    pub library: Local<Library>,
    /// In the order in which they came.
    pub tables: Local<Vec<TableSource>>,
    /// The log's time at the first frame, where pictures are joined to a log.
    pub start: RwSignal<Option<f64>>,
    /// Whether the project's own videos are watched too.
    pub own_videos: RwSignal<bool>,
    pub skipped: RwSignal<Vec<Error>>,
    /// The dropped files that have not been read yet.
    pub unread: RwSignal<BTreeSet<String>>,
    /// The name of the first video or image of the last drop.
    pub latest: RwSignal<String>,
}

impl NewFiles {
    pub(super) fn new() -> Self {
        let (start, own_videos, skipped, unread, latest) = Default::default();
        let (library, tables) = (RwSignal::new_local(Library::default()), RwSignal::new_local(Vec::new()));
        Self { library, tables, start, own_videos, skipped, unread, latest }
    }

    pub fn is_empty(self) -> bool {
        self.library.read().sources().is_empty() && self.tables.read().is_empty() && !self.own_videos.get()
    }

    pub(super) fn record(self) -> Option<NewFilesRecord> {
        let (skipped, unread) = (self.skipped.get(), self.unread.get());
        (!self.is_empty() || !skipped.is_empty() || !unread.is_empty()).then(|| NewFilesRecord {
            tables: self.tables.read().iter().map(|table| table.info.clone()).collect(),
            start: self.start.get(),
            own_videos: self.own_videos.get(),
            skipped,
            unread,
        })
    }

    pub(super) fn parts(self) -> Vec<Part> {
        let (library, tables) = (self.library.read(), self.tables.read());
        let sources = library.infos().flat_map(|info| [Part::new_source(&info.name), Part::new_original(&info.name)]);
        sources.chain(tables.iter().map(|table| Part::new_original(&table.info.name))).chain([Part::NewFiles]).collect()
    }

    pub(super) fn load(self, snapshot: &Snapshot) {
        let original = |name: &str| snapshot.get(Part::new_original(name).location())?.dyn_into().ok();
        let mut library = self.library.write();
        for (key, record) in snapshot.all(Store::Parts) {
            if let Some(name) = key.strip_prefix(NEW_SOURCE)
                && let Ok(record) = decode::<NewSourceRecord>(record)
            {
                library.add(Source { original: original(name), ..record.into_source(name) });
            }
        }
        let record = snapshot.get(Part::NewFiles.location()).and_then(|record| decode(record).ok());
        let NewFilesRecord { tables, start, own_videos, skipped, mut unread } = record.unwrap_or_default();
        for info in tables {
            match original(&info.name) {
                Some(blob) => self.tables.write().push(TableSource::new(info, blob)),
                None => drop(unread.insert(info.name)),
            }
        }
        self.start.set(start);
        self.own_videos.set(own_videos);
        self.skipped.set(skipped);
        self.unread.set(unread);
    }
}

/// Passes on a file that the model reads, and turns any other into its error.
fn screened(report: &Report, event: ImportEvent) -> ImportEvent {
    let reads = |info| match report.recipe().study.inputs().media {
        MediaUse::SampledFrames => report.sampling().is_some(),
        media => media.accepts(info),
    };
    let file = match &event {
        ImportEvent::Source(source) if !reads(&source.info) => source.info.name.clone(),
        ImportEvent::SetAside(table) => table.name.clone(),
        // What a table lacks as one of labels does not matter here.
        ImportEvent::Skipped(Error::MissingColumn { file, .. }) => file.clone(),
        _ => return event,
    };
    ImportEvent::Skipped(Error::NotForModel { file })
}

impl Project {
    pub fn add_new_files(self, files: Vec<NamedBlob>) {
        let names = BTreeSet::from_iter(files.iter().map(|file| file.name.clone()).filter(|name| !is_litter(name)));
        self.new_files.unread.write().extend(names.iter().cloned());
        self.save(Part::NewFiles);
        let study = self.recipe.read_untracked().study;
        self.add_new(tr!("Reading files"), async move |destination, control, receive| {
            client::import(files, study, destination, control, receive).await?;
            self.new_files.unread.write().retain(|name| !names.contains(name));
            Ok(())
        });
    }

    /// Adds whatever an import or a simulator sends.
    pub fn add_new(
        self,
        title: &'static str,
        read: impl AsyncFnOnce(Destination, &Control, &dyn Fn(ImportEvent)) -> Result<(), Error> + 'static,
    ) {
        self.notice.set(None);
        self.spawn(self.model_task.run(title, async move |control| {
            let Some(report) = self.report.get_untracked() else { return };
            let arrived = RefCell::new(Vec::new());
            let receive = |event| match event {
                ImportEvent::Progress { fraction } => self.model_task.advance(fraction),
                event => arrived.borrow_mut().push(screened(&report, event)),
            };
            let outcome = read(report.sampling().map_or(Destination::New, Destination::Model), control, &receive).await;
            self.take_new(arrived.take());
            outcome.unwrap_or_else(|error| self.show_error(&error));
        }));
    }

    /// Adds the files in one batch, so that predictions are made once.
    fn take_new(self, arrived: Vec<ImportEvent>) {
        let (mut sources, mut skipped) = (Vec::new(), self.new_files.skipped.get_untracked());
        for event in arrived {
            match event {
                ImportEvent::Source(source) => sources.push(source),
                ImportEvent::Table(table) => self.add_new_table(table),
                ImportEvent::Skipped(error) if !skipped.contains(&error) => skipped.push(error),
                _ => {}
            }
        }
        if self.new_files.library.read_untracked().sources().len() + sources.len() > limits::FRAMES {
            let frames = self.new_files.library.read_untracked().frames().count() + sources.len();
            skipped.push(Error::TooManyFrames { frames: frames as u64 });
            sources.clear();
        }
        for (number, source) in sources.into_iter().enumerate() {
            let name = self.add_new_source(source);
            if number == 0 {
                self.new_files.latest.set(name);
            }
        }
        self.new_files.skipped.set(skipped);
        self.save(Part::NewFiles);
    }

    /// Returns its name here.
    fn add_new_source(self, source: Source) -> String {
        self.new_files.unread.write().remove(&source.info.name);
        let (name, _) = self.new_files.library.write().add(source);
        self.save(Part::new_source(&name));
        self.save(Part::new_original(&name));
        name
    }

    /// The same file dropped again changes nothing. Another of the same name, such as the next export, is numbered.
    fn add_new_table(self, mut table: TableSource) {
        self.new_files.unread.write().remove(&table.info.name);
        let dropped = table.info.name.clone();
        let (stem, extension) = text::split_extension(&dropped);
        for number in 2.. {
            let tables = self.new_files.tables.read_untracked();
            match tables.iter().find(|known| known.info.name == table.info.name) {
                Some(known) if known.info.digest == table.info.digest => return,
                Some(_) => table.info.name = format!("{stem} ({number}){extension}"),
                None => break,
            }
        }
        self.save(Part::new_original(&table.info.name));
        self.new_files.tables.write().push(table);
    }

    /// The sampling that the model in use needs for all the videos and images together.
    fn new_sampling(self) -> Option<Sampling> {
        let (sampling, library) = (self.report.get()?.sampling()?, self.new_files.library.read());
        let seconds = library.infos().filter_map(|info| info.duration).sum();
        let white = library.infos().map(|info| info.sampling.white).max()?;
        Some(client::sampling_for_model(sampling, library.sources().len(), seconds, white))
    }

    /// The videos and images that were sampled as the model in use needs, and those that were sampled for another.
    pub fn new_sources(self) -> (Vec<Source>, Vec<Source>) {
        let Some(sampling) = self.new_sampling() else { return Default::default() };
        let library = self.new_files.library.read();
        library.sources().iter().cloned().partition(|source| !client::needs_resampling(&source.info, &sampling))
    }

    /// Samples again whatever was sampled for another model.
    pub fn resample_new(self) {
        self.spawn(self.model_task.run(tr!("Sampling the files again"), async move |control| {
            let (Some(sampling), (_, outdated)) = untrack(|| (self.new_sampling(), self.new_sources())) else { return };
            let arrived = RefCell::new(Vec::new());
            let receive = |event| match event {
                ImportEvent::Progress { fraction } => self.model_task.advance(fraction),
                event => arrived.borrow_mut().push(event),
            };
            if let Err(error) = client::resample(outdated, sampling, control, receive).await {
                return self.show_error(&error);
            }
            let was_removed =
                |source: &Source| self.new_files.library.read_untracked().by_name(&source.info.name).is_none();
            arrived.borrow_mut().retain(|event| !matches!(event, ImportEvent::Source(source) if was_removed(source)));
            self.take_new(arrived.take());
        }));
    }

    pub fn remove_new_files(self, is_chosen: impl Fn(&str) -> bool) {
        let files = self.new_files;
        let before = untrack(|| files.parts());
        files.library.write().retain(|source| !is_chosen(&source.info.name));
        files.tables.write().retain(|table| !is_chosen(&table.info.name));
        if files.library.read_untracked().sources().is_empty() {
            files.start.set(None);
        }
        let left = BTreeSet::from_iter(untrack(|| files.parts()));
        before.into_iter().filter(|part| !left.contains(part)).chain([Part::NewFiles]).for_each(|part| self.save(part));
    }

    pub fn change_new_reading(self, names: &[String], change: &dyn Fn(&mut Reading)) {
        let mut tables = self.new_files.tables.write();
        tables
            .iter_mut()
            .filter(|table| names.contains(&table.info.name))
            .for_each(|table| change(&mut table.info.reading));
        self.save(Part::NewFiles);
    }

    pub fn set_new_start(self, start: Option<f64>) {
        self.new_files.start.set(start);
        self.save(Part::NewFiles);
    }

    pub fn watch_own_videos(self, is_on: bool) {
        self.new_files.own_videos.set(is_on);
        self.save(Part::NewFiles);
    }

    pub fn forget_new_skipped(self) {
        self.new_files.skipped.write().clear();
        self.new_files.unread.write().clear();
        self.save(Part::NewFiles);
    }
}
