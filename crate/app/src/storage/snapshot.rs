//! All the records of one project, wherever they came from.

use std::collections::BTreeMap;

use wasm_bindgen::JsValue;

use super::records::{self, ProjectRecord, VERSION};
use super::{StorageError, Store};

#[derive(Default)]
pub struct Snapshot(BTreeMap<Store, BTreeMap<String, JsValue>>);

impl Snapshot {
    pub fn insert(&mut self, store: Store, name: String, record: JsValue) {
        self.0.entry(store).or_default().insert(name, record);
    }

    pub fn get(&self, (store, name): (Store, &str)) -> Option<JsValue> {
        self.0.get(&store)?.get(name).cloned()
    }

    pub fn all(&self, store: Store) -> impl Iterator<Item = (&str, JsValue)> {
        self.0.get(&store).into_iter().flatten().map(|(name, record)| (name.as_str(), record.clone()))
    }

    pub fn project(&self) -> Result<ProjectRecord, StorageError> {
        own_record(self.get((Store::Projects, "")))
    }
}

pub(super) fn own_record(record: Option<JsValue>) -> Result<ProjectRecord, StorageError> {
    let record = record.ok_or(StorageError::Absent)?;
    if records::version(&record) > Some(VERSION) {
        return Err(StorageError::NewerProject);
    }
    records::decode(record)
}
