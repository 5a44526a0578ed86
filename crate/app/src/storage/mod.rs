//! Projects in IndexedDB. `docs/storage.md` describes the format.

mod catalogue;
mod lock;
pub mod records;

use std::rc::Rc;

use futures::StreamExt;
use gloo::events::EventListener;
use idb::{Database, DatabaseEvent, Factory, KeyRange, ObjectStoreParams, Query, TransactionMode};
use wasm_bindgen::JsValue;
use web_sys::IdbTransaction;

pub use catalogue::Listed;
pub use lock::Lock;

const DATABASE: &str = "emberlens";
/// Counts changes to the set of stores. Records have their own version.
const DATABASE_VERSION: u32 = 1;

/// Why something could not be kept or opened.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trouble {
    FromDisk,
    Insecure,
    Forbidden,
    Full,
    NewerDatabase,
    NewerProject,
    InAnotherTab,
    Absent,
    Damaged,
}

impl Trouble {
    pub fn sentence(self) -> &'static str {
        match self {
            Self::FromDisk => {
                "This page was opened from a file, so your work is not kept when it closes. Export your labels and \
                 save your model before you leave."
            }
            Self::Insecure => {
                "Work is not kept at an insecure (http) address. Export your labels and save your model before you \
                 leave."
            }
            Self::Forbidden => {
                "This browser is not letting Emberlens store anything, so your work is not kept. You can go on: export \
                 your labels and save your model before you leave."
            }
            Self::Full => {
                "The browser's storage is full, so some of this project is not saved. You can go on: export your \
                 labels and save your model, or free some space."
            }
            Self::NewerDatabase => {
                "A newer Emberlens has stored projects in this browser. They are untouched, and work here is not kept. \
                 Reload to get the newer one."
            }
            Self::NewerProject => {
                "That project was saved by a newer Emberlens, so it was left untouched. Open it with the newer one."
            }
            Self::InAnotherTab => "That project is open in another tab. Close it there first, so that no work is lost.",
            Self::Absent => "That project is not in this browser. It may have been deleted.",
            Self::Damaged => "That project's records cannot be read, so it was left untouched.",
        }
    }

    fn of_exception(name: &str) -> Self {
        match name {
            "QuotaExceededError" => Self::Full,
            "VersionError" => Self::NewerDatabase,
            _ => Self::Forbidden,
        }
    }
}

impl From<idb::Error> for Trouble {
    fn from(error: idb::Error) -> Self {
        match error {
            idb::Error::DomException(exception) => Self::of_exception(&exception.name()),
            _ => Self::Forbidden,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Store {
    Projects,
    Sources,
    Labels,
    Originals,
    Parts,
    Checkpoints,
}

impl Store {
    const ALL: [Self; 6] =
        [Self::Projects, Self::Sources, Self::Labels, Self::Originals, Self::Parts, Self::Checkpoints];

    fn name(self) -> &'static str {
        match self {
            Self::Projects => "projects",
            Self::Sources => "sources",
            Self::Labels => "labels",
            Self::Originals => "originals",
            Self::Parts => "parts",
            Self::Checkpoints => "checkpoints",
        }
    }
}

/// Every record's key is its project's id, a slash, and its name, which is empty for the project's own record.
fn key(project: &str, name: &str) -> JsValue {
    format!("{project}/{name}").into()
}

/// A project's keys, after `last` if that is given.
fn keys(project: &str, last: Option<&JsValue>) -> Result<Query, Trouble> {
    // `0` is the character after the slash.
    let (first, end) = (key(project, ""), format!("{project}0").into());
    Ok(KeyRange::bound(last.unwrap_or(&first), &end, Some(last.is_some()), Some(true))?.into())
}

#[derive(Clone)]
pub struct Storage(Rc<Database>);

impl Storage {
    pub async fn open() -> Result<Self, Trouble> {
        // On `file://`, any other local page could read what was stored.
        if leptos::prelude::location().protocol().is_ok_and(|protocol| protocol == "file:") {
            return Err(Trouble::FromDisk);
        }
        // Without Web Locks, two tabs could overwrite each other.
        if !leptos::prelude::window().is_secure_context() {
            return Err(Trouble::Insecure);
        }
        let mut request = Factory::new()?.open(DATABASE, Some(DATABASE_VERSION))?;
        request.on_upgrade_needed(|event| {
            let Ok(database) = event.database() else { return };
            for store in Store::ALL {
                // A store that could not be made is reported by the first use of it.
                drop(database.create_object_store(store.name(), ObjectStoreParams::new()));
            }
        });
        let mut database = request.await?;
        // An open connection would keep a newer release in another tab from upgrading.
        database.on_version_change(|event| {
            if let Some(Ok(database)) = event.target().map(Database::try_from) {
                database.close();
            }
        });
        Ok(Self(Rc::new(database)))
    }

    fn reader(&self, store: Store) -> Result<idb::ObjectStore, Trouble> {
        Ok(self.0.transaction(&[store.name()], TransactionMode::ReadOnly)?.object_store(store.name())?)
    }

    pub async fn read(&self, store: Store, project: &str, name: &str) -> Result<Option<JsValue>, Trouble> {
        Ok(self.reader(store)?.get(key(project, name))?.await?)
    }

    /// Visits a project's records with their names, a page at a time so that the tab stays responsive.
    pub async fn read_all(
        &self,
        store: Store,
        project: &str,
        visit: &mut dyn FnMut(&str, JsValue) -> Result<(), Trouble>,
    ) -> Result<(), Trouble> {
        const PAGE: Option<u32> = Some(250);
        let mut last = None;
        loop {
            let mut names = self.reader(store)?.get_all_keys(Some(keys(project, last.as_ref())?), PAGE)?.await?;
            let values = self.reader(store)?.get_all(Some(keys(project, last.as_ref())?), PAGE)?.await?;
            for (name, value) in names.iter().zip(values) {
                visit(&name.as_string().ok_or(Trouble::Damaged)?[project.len() + 1..], value)?;
            }
            last = names.pop();
            if last.is_none() {
                return Ok(());
            }
        }
    }

    /// Writes the named records, or deletes those that are `None`: all of them or none.
    pub async fn write(
        &self,
        store: Store,
        project: &str,
        records: Vec<(&str, Option<JsValue>)>,
    ) -> Result<(), Trouble> {
        let transaction = self.0.transaction(&[store.name()], TransactionMode::ReadWrite)?;
        let store = transaction.object_store(store.name())?;
        for (name, record) in records {
            match record {
                Some(record) => drop(store.put(&record, Some(&key(project, name)))?),
                None => drop(store.delete(key(project, name))?),
            }
        }
        commit(transaction).await
    }
}

/// idb's own future does not say why a transaction was aborted, which is how full storage shows.
async fn commit(transaction: idb::Transaction) -> Result<(), Trouble> {
    let transaction = IdbTransaction::from(transaction.commit()?);
    let (sender, mut ended) = futures::channel::mpsc::unbounded();
    let _listeners = [("complete", true), ("abort", false)].map(|(event, committed)| {
        let sender = sender.clone();
        EventListener::once(&transaction, event, move |_| drop(sender.unbounded_send(committed)))
    });
    match ended.next().await {
        Some(true) => Ok(()),
        _ => Err(transaction.error().map_or(Trouble::Forbidden, |error| Trouble::of_exception(&error.name()))),
    }
}
