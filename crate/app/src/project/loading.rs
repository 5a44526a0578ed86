//! Reads a stored project into a blank one.

use emberlens_ordering::natural_order;
use std::collections::HashSet;

use emberlens_client::{Model, RunOptions, TableSource, tr};
use emberlens_monitor::Log;
use emberlens_protocol::{Error, LabelRow, Labels, Span, TableFile};
use leptos::prelude::*;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsCast;

use super::editing::ClassNormaliser;
use super::parts::EVENT;
use super::{Artifact, Direction, Guides, Library, Part, Pending, Project, Step};
use crate::browser;
use crate::storage::records::{
    DroppedRecord, FileRecord, LabelsRecord, PendingRecord, RunRecord, SourceRecord, decode,
};
use crate::storage::{Lock, Snapshot, StorageError, Store};

impl Project {
    pub async fn load(self) -> Result<(), StorageError> {
        let (id, storage) = (self.id(), self.saver.storage.get_value().ok_or(StorageError::Forbidden)?);
        let lock = Lock::take(&id).await?;
        self.fill(&storage.snapshot(&id).await?).await?;
        self.start_saving(Ok(lock));
        if !self.unread.read_untracked().is_empty() && self.step.get_untracked() != Step::Data {
            self.notice
                .set(Some(tr!("An import was interrupted. The Data step lists the files that are missing.").into()));
        }
        Ok(())
    }

    /// Takes on a project from a file. It becomes a new one here, beside any that it was saved from.
    pub async fn import(self, snapshot: &Snapshot) -> Result<(), StorageError> {
        self.fill(snapshot).await?;
        untrack(|| self.parts()).into_iter().for_each(|part| self.save(part));
        self.start_saving(Lock::take(&self.id()).await);
        self.saver.is_exported.set_value(true);
        Ok(())
    }

    async fn fill(self, snapshot: &Snapshot) -> Result<(), StorageError> {
        let mut record = snapshot.project()?;
        let (library, orphaned) = read_library(snapshot, &mut record.classes).await?;
        self.library.set(library);
        self.name.set(record.name);
        self.step.set(Step::from_key(&record.step).unwrap_or_default());
        self.sampling.set(record.sampling.map(Into::into));
        self.classes.set(record.classes);
        let direction = Direction::ALL.into_iter().find(|direction| direction.key() == record.guides.direction);
        self.guides
            .set(Guides { direction: direction.unwrap_or(Direction::Hidden), positions: record.guides.positions });
        self.recipe.set(record.recipe);
        self.options.set(RunOptions { backend: record.backend, workers: record.workers });

        self.skipped.set(read_part(snapshot, Part::Skipped).unwrap_or_default());
        for info in read_part::<Vec<TableFile>>(snapshot, Part::Tables).unwrap_or_default() {
            match snapshot.get((Store::Originals, &info.name)).and_then(|blob| blob.dyn_into().ok()) {
                Some(blob) => self.tables.write().push(TableSource::new(info, blob)),
                None => self.skipped.write().push(Error::NotStored { file: info.name }),
            }
        }
        self.unread.set(read_part(snapshot, Part::Unread).unwrap_or_default());
        let set_aside = read_part::<Vec<DroppedRecord>>(snapshot, Part::SetAside).unwrap_or_default();
        self.set_aside.set(set_aside.into_iter().map(Into::into).collect());
        self.findings.set(read_part(snapshot, Part::Findings).unwrap_or_default());
        if let Some(PendingRecord { rows, absent }) = read_part(snapshot, Part::Pending) {
            self.pending.set(Pending { rows: rows.into_iter().map(Into::into).collect(), absent });
        }
        // Their own records stay until the rows are cleared, since storage may still be too full for the rows.
        let waiting: HashSet<String> = self.pending.read_untracked().rows.iter().map(|row| row.file.clone()).collect();
        for (name, labels) in orphaned.into_iter().filter(|(name, _)| !waiting.contains(name)) {
            let rows = labels.spans.into_iter().map(|Span { start, end, label }| LabelRow {
                file: name.clone(),
                label: Some(label),
                start: Some(start),
                end: Some(end),
                group: labels.group.clone(),
                ..LabelRow::default()
            });
            let row = |key| LabelRow { file: name.clone(), key: Some(key), ..LabelRow::default() };
            let rows: Vec<_> = rows.chain(labels.keys.into_iter().map(row)).collect();
            let mut pending = self.pending.write();
            pending.absent += rows.len() as u32;
            pending.rows.extend(rows);
        }
        self.load_checkpoints(snapshot).await;
        let runs = snapshot.all(Store::Parts).filter(|(name, _)| name.starts_with("run/"));
        self.runs.write().extend(runs.filter_map(|(_, record)| decode::<RunRecord>(record).ok()));
        self.runs.write().sort_by_key(|run| run.number);
        self.current_run.set(record.run);
        self.new_files.load(snapshot);
        self.monitoring.rules.set(read_part(snapshot, Part::Rules).unwrap_or_default());
        let events = snapshot.all(Store::Parts).filter(|(name, _)| name.starts_with(EVENT));
        self.monitoring.log.set(Log::new(events.filter_map(|(_, record)| decode(record).ok()).collect()));
        if let Some(FileRecord { fingerprint, file }) = read_part(snapshot, Part::Model) {
            match Model::load(file).await {
                Ok(model) => {
                    if let Some(number) = record.run.filter(|_| !model.report.is_provisional()) {
                        self.update_run_summary(number, &model);
                    }
                    if fingerprint.is_empty() && self.library.read_untracked().sources().is_empty() {
                        self.recipe.write().inherit_marks(model.report.recipe());
                    }
                    self.trained.set(Some(Artifact { value: model, fingerprint }));
                }
                Err(error) => self.show_error(&error),
            }
        }
        Ok(())
    }
}

/// Also gives the labels whose file could not be stored, as when storage was full. They wait for it like a table's rows.
async fn read_library(
    snapshot: &Snapshot,
    classes: &mut Vec<String>,
) -> Result<(Library, Vec<(String, Labels)>), StorageError> {
    let mut library = Library::default();
    let mut sources: Vec<_> = snapshot.all(Store::Sources).collect();
    // In the library's order, each is added at the end.
    sources.sort_by(|first, second| natural_order(first.0, second.0));
    for (number, (name, record)) in sources.into_iter().enumerate() {
        let mut source = decode::<SourceRecord>(record)?.into_source(name);
        source.original = snapshot.get((Store::Originals, name)).and_then(|original| original.dyn_into().ok());
        library.add(source);
        browser::yield_periodically(number).await;
    }
    // The tab may have closed between the writing of a label and of its class.
    let mut normaliser = ClassNormaliser::new(classes);
    let mut orphaned = Vec::new();
    for (name, record) in snapshot.all(Store::Labels) {
        let mut labels: Labels = decode::<LabelsRecord>(record)?.into();
        normaliser.normalise_labels(&mut labels);
        match library.by_name_mut(name) {
            Some(source) => source.info.labels = labels,
            None => orphaned.push((name.to_owned(), labels)),
        }
    }
    Ok((library, orphaned))
}

/// A part that cannot be read is passed over: it can be made again, and must not keep the labels from opening.
fn read_part<Record: DeserializeOwned>(snapshot: &Snapshot, part: Part) -> Option<Record> {
    decode(snapshot.get(part.location())?).ok()
}
