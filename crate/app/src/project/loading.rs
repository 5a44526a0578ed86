//! Reads a stored project into a blank one.

use emberlens_client::{Model, RunOptions, TableSource};
use emberlens_protocol::{Error, LabelRow, Labels, Span, TableFile};
use leptos::prelude::*;
use serde::de::DeserializeOwned;
use wasm_bindgen::JsCast;

use super::editing::Speller;
use super::{Direction, Guides, Library, Made, Part, Pending, Project, Step};
use crate::storage::records::{FileRecord, LabelsRecord, PendingRecord, SourceRecord, decode};
use crate::storage::{Lock, Storage, Store, Trouble};

impl Project {
    pub async fn load(self) -> Result<(), Trouble> {
        let (id, storage) = (self.id(), self.saver.storage.get_value().ok_or(Trouble::Forbidden)?);
        let lock = Lock::take(&id).await?;
        let mut record = storage.project(&id).await?;
        let (library, stranded) = read_library(&storage, &id, &mut record.classes).await?;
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

        self.skipped.set(read_part(&storage, &id, Part::Skipped).await.unwrap_or_default());
        for info in read_part::<Vec<TableFile>>(&storage, &id, Part::Tables).await.unwrap_or_default() {
            match storage.read(Store::Originals, &id, &info.name).await?.and_then(|blob| blob.dyn_into().ok()) {
                Some(blob) => self.tables.write().push(TableSource { info, blob }),
                None => self.skipped.write().push(Error::NotStored { file: info.name }),
            }
        }
        self.findings.set(read_part(&storage, &id, Part::Findings).await);
        self.augmentations.set(read_part(&storage, &id, Part::Augmentations).await);
        self.generators.set(read_part(&storage, &id, Part::Generators).await);
        if let Some(PendingRecord { rows, absent }) = read_part(&storage, &id, Part::Pending).await {
            self.pending.set(Pending { rows: rows.into_iter().map(Into::into).collect(), absent });
        }
        for (name, labels) in stranded {
            let rows = labels.spans.into_iter().map(|Span { start, end, label }| LabelRow {
                file: name.clone(),
                label: Some(label),
                start: Some(start),
                end: Some(end),
                group: labels.group.clone(),
                key: None,
            });
            let row = |key| LabelRow { file: name.clone(), key: Some(key), ..LabelRow::default() };
            let rows: Vec<_> = rows.chain(labels.keys.into_iter().map(row)).collect();
            let mut pending = self.pending.write();
            pending.absent += rows.len() as u32;
            pending.rows.extend(rows);
            self.save(Part::Pending);
            self.save(Part::Labels(name));
        }
        let mut checkpoint = |key: &str, record| {
            self.run.checkpoints.write().extend(decode(record).map(|record| (key.into(), record)));
            Ok(())
        };
        storage.read_all(Store::Checkpoints, &id, &mut checkpoint).await?;
        if let Some(FileRecord { fingerprint, file }) = read_part(&storage, &id, Part::Model).await {
            match Model::load(file).await {
                Ok(model) => self.trained.set(Some(Made { value: model, fingerprint })),
                Err(error) => self.complain(&error),
            }
        }
        self.keep(Some(lock));
        Ok(())
    }
}

/// Also gives the labels whose file could not be stored, as when storage was full. They wait for it like a table's rows.
async fn read_library(
    storage: &Storage,
    id: &str,
    classes: &mut Vec<String>,
) -> Result<(Library, Vec<(String, Labels)>), Trouble> {
    let mut library = Library::default();
    let mut source = |name: &str, record| {
        library.add(decode::<SourceRecord>(record)?.into_source(name));
        Ok(())
    };
    storage.read_all(Store::Sources, id, &mut source).await?;
    // The tab may have closed between the writing of a label and of its class.
    let mut speller = Speller::new(classes);
    let mut stranded = Vec::new();
    let mut labels = |name: &str, record| {
        let mut labels: Labels = decode::<LabelsRecord>(record)?.into();
        speller.respell(&mut labels);
        match library.named_mut(name) {
            Some(source) => source.info.labels = labels,
            None => stranded.push((name.to_owned(), labels)),
        }
        Ok(())
    };
    storage.read_all(Store::Labels, id, &mut labels).await?;
    let mut original = |name: &str, record: wasm_bindgen::JsValue| {
        if let Some(source) = library.named_mut(name) {
            source.original = record.dyn_into().ok();
        }
        Ok(())
    };
    storage.read_all(Store::Originals, id, &mut original).await?;
    Ok((library, stranded))
}

/// A part that cannot be read is passed over: it can be made again, and must not keep the labels from opening.
async fn read_part<Record: DeserializeOwned>(storage: &Storage, id: &str, part: Part) -> Option<Record> {
    let (store, name) = part.place();
    decode(storage.read(store, id, name).await.ok()??).ok()
}
