//! Projects in IndexedDB. `docs/storage.md` describes the format.

mod catalogue;
mod error;
mod file;
mod glue;
mod lock;
pub mod records;
mod snapshot;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures::StreamExt;
use gloo::events::EventListener;
use idb::{Database, DatabaseEvent, Factory, KeyRange, ObjectStoreParams, Query, TransactionMode};
use wasm_bindgen::JsValue;
use web_sys::IdbTransaction;

pub use catalogue::ProjectSummary;
pub use error::StorageError;
pub use file::PROJECT_EXTENSION;
use glue::Seal;
pub use glue::{erase_everything, persist};
pub use lock::Lock;
pub use snapshot::Snapshot;

/// Records in one transaction: few enough to be encoded without a stall.
pub const BATCH: usize = 50;
const DATABASE: &str = "emberlens";
/// Counts changes to the set of stores. Records have their own version.
const DATABASE_VERSION: u32 = 1;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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

/// A project's keys, after `last` if that is given.
fn keys(project: &str, last: Option<&JsValue>) -> Result<Query, StorageError> {
    // `0` is the character after the slash.
    let (first, end) = (JsValue::from(format!("{project}/")), format!("{project}0").into());
    Ok(KeyRange::bound(last.unwrap_or(&first), &end, Some(last.is_some()), Some(true))?.into())
}

#[derive(Clone)]
pub struct Storage {
    database: Rc<RefCell<Database>>,
    /// How often the database had to be opened again.
    reopenings: Rc<Cell<u32>>,
    /// If set, every name and record is encrypted.
    seal: Option<Seal>,
}

impl Storage {
    pub async fn open() -> Result<Self, StorageError> {
        // Any other local page could read what was stored.
        if crate::browser::is_on_disk() {
            return Err(StorageError::FromDisk);
        }
        // Without Web Locks, two tabs could overwrite each other.
        if !leptos::prelude::window().is_secure_context() {
            return Err(StorageError::Insecure);
        }
        Self::connect(DATABASE, None).await
    }

    /// Each passphrase has a database of its own. This is `None` if it has none yet.
    pub async fn open_sealed(passphrase: &str) -> Result<Option<Self>, StorageError> {
        let seal = Seal::new(passphrase).await?;
        let name = seal.database_name().await?;
        match glue::has_database(&name).await? {
            true => Self::connect(&name, Some(seal)).await.map(Some),
            false => Ok(None),
        }
    }

    pub async fn create_sealed(passphrase: &str) -> Result<Self, StorageError> {
        let seal = Seal::new(passphrase).await?;
        Self::connect(&seal.database_name().await?, Some(seal)).await
    }

    async fn connect(name: &str, seal: Option<Seal>) -> Result<Self, StorageError> {
        let database = Rc::new(RefCell::new(Self::open_database(name).await?));
        Ok(Self { database, reopenings: Rc::default(), seal })
    }

    async fn open_database(name: &str) -> Result<Database, StorageError> {
        let mut request = Factory::new()?.open(name, Some(DATABASE_VERSION))?;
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
        Ok(database)
    }

    /// Opens the database again if it has been closed, as when another tab erased it. Returns a number that changes
    /// whenever that happens, since what was written before may then be gone.
    pub async fn reopen_if_closed(&self) -> Result<u32, StorageError> {
        if self.transaction(&[Store::Projects], TransactionMode::ReadOnly).is_err() {
            let name = self.database.borrow().name();
            let reopened = Self::open_database(&name).await?;
            self.database.replace(reopened).close();
            self.reopenings.update(|count| count + 1);
        }
        Ok(self.reopenings.get())
    }

    fn transaction(&self, stores: &[Store], mode: TransactionMode) -> Result<idb::Transaction, StorageError> {
        let names = Vec::from_iter(stores.iter().map(|store| store.name()));
        Ok(self.database.borrow().transaction(&names, mode)?)
    }

    fn reader(&self, store: Store) -> Result<idb::ObjectStore, StorageError> {
        Ok(self.transaction(&[store], TransactionMode::ReadOnly)?.object_store(store.name())?)
    }

    /// The project's id, a slash, and the record's name, which is empty for the project's own record.
    async fn key(&self, project: &str, name: &str) -> Result<String, StorageError> {
        Ok(match self.seal.as_ref().filter(|_| !name.is_empty()) {
            Some(seal) => format!("{project}/{}", seal.alias_of(name).await?),
            None => format!("{project}/{name}"),
        })
    }

    /// A record's name and value, from its key and what is stored there.
    async fn opened(&self, store: Store, key: &str, stored: JsValue) -> Result<(String, JsValue), StorageError> {
        match &self.seal {
            Some(seal) => seal.opened(&format!("{} {key}", store.name()), stored).await,
            None => Ok((key.split_once('/').ok_or(StorageError::Damaged)?.1.into(), stored)),
        }
    }

    pub async fn read(&self, store: Store, project: &str, name: &str) -> Result<Option<JsValue>, StorageError> {
        let key = self.key(project, name).await?;
        let Some(stored) = self.reader(store)?.get(JsValue::from(&key))?.await? else { return Ok(None) };
        Ok(Some(self.opened(store, &key, stored).await?.1))
    }

    /// Reads a page of records at a time, so that the tab stays responsive.
    pub async fn snapshot(&self, project: &str) -> Result<Snapshot, StorageError> {
        const PAGE: Option<u32> = Some(250);
        self.reopen_if_closed().await?;
        let mut snapshot = Snapshot::default();
        for store in Store::ALL {
            let mut last = None;
            loop {
                let mut names = self.reader(store)?.get_all_keys(Some(keys(project, last.as_ref())?), PAGE)?.await?;
                let values = self.reader(store)?.get_all(Some(keys(project, last.as_ref())?), PAGE)?.await?;
                for (key, stored) in names.iter().zip(values) {
                    let (name, record) =
                        self.opened(store, &key.as_string().ok_or(StorageError::Damaged)?, stored).await?;
                    snapshot.insert(store, name, record);
                }
                last = names.pop();
                if last.is_none() {
                    break;
                }
            }
        }
        Ok(snapshot)
    }

    /// Writes the named records, or deletes those that are `None`: all of them or none.
    pub async fn write(
        &self,
        store: Store,
        project: &str,
        records: Vec<(&str, Option<JsValue>)>,
    ) -> Result<(), StorageError> {
        // A transaction ends at the first wait, so all the sealing comes before it.
        let mut changes = Vec::new();
        for (name, record) in records {
            let key = self.key(project, name).await?;
            let stored = match (&self.seal, record) {
                (Some(seal), Some(record)) => {
                    Some(seal.closed(&format!("{} {key}", store.name()), name, record).await?)
                }
                (_, record) => record,
            };
            changes.push((JsValue::from(key), stored));
        }
        let transaction = self.transaction(&[store], TransactionMode::ReadWrite)?;
        let store = transaction.object_store(store.name())?;
        for (key, stored) in changes {
            match stored {
                Some(stored) => drop(store.put(&stored, Some(&key))?),
                None => drop(store.delete(key)?),
            }
        }
        commit(transaction).await
    }
}

/// idb's own future does not say why a transaction was aborted, which is how full storage shows.
async fn commit(transaction: idb::Transaction) -> Result<(), StorageError> {
    let transaction = IdbTransaction::from(transaction.commit()?);
    let (sender, mut ended) = futures::channel::mpsc::unbounded();
    let _listeners = [("complete", true), ("abort", false)].map(|(event, committed)| {
        let sender = sender.clone();
        EventListener::once(&transaction, event, move |_| drop(sender.unbounded_send(committed)))
    });
    match ended.next().await {
        Some(true) => Ok(()),
        _ => {
            Err(transaction.error().map_or(StorageError::Forbidden, |error| StorageError::of_exception(&error.name())))
        }
    }
}
