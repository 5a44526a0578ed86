//! Listing, renaming, copying and deleting whole projects.

use emberlens_client::tr;
use idb::TransactionMode;
use serde::Deserialize;

use super::records::{self, ProjectRecord, VERSION};
use super::snapshot::own_record;
use super::{BATCH, Lock, Storage, StorageError, Store, commit, keys};

/// A project as the first screen lists it.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ProjectSummary {
    #[serde(skip)]
    pub id: String,
    #[serde(skip)]
    pub newer: bool,
    pub name: String,
    pub modified: f64,
    pub files: usize,
    pub frames: usize,
    pub simulated: bool,
    pub bytes: f64,
}

impl Storage {
    /// The latest changed comes first.
    pub async fn list(&self) -> Result<Vec<ProjectSummary>, StorageError> {
        self.reopen_if_closed().await?;
        let mut projects = Vec::new();
        for key in self.reader(Store::Projects)?.get_all_keys(None, None)?.await? {
            let id = key.as_string().unwrap_or_default().trim_end_matches('/').to_owned();
            // One that cannot be decrypted is still listed, so that it can be deleted.
            let record = self.read(Store::Projects, &id, "").await.ok().flatten().unwrap_or_default();
            let newer = records::version(&record) > Some(VERSION);
            let listed = records::decode(record).ok().filter(|listed: &ProjectSummary| !listed.name.is_empty());
            projects.push(ProjectSummary {
                id,
                newer,
                ..listed.unwrap_or(ProjectSummary { name: tr!("Project").into(), ..ProjectSummary::default() })
            });
        }
        projects.sort_by(|first, second| second.modified.total_cmp(&first.modified));
        Ok(projects)
    }

    pub async fn rename(&self, id: &str, name: &str) -> Result<(), StorageError> {
        let _lock = Lock::take(id).await?;
        let record = ProjectRecord { name: name.into(), ..own_record(self.read(Store::Projects, id, "").await?)? };
        self.write(Store::Projects, id, vec![("", Some(records::encode(&record)))]).await
    }

    /// The copy's own record comes last, so a copy that was broken off is never listed.
    pub async fn duplicate(&self, id: &str, copy: &str) -> Result<(), StorageError> {
        let _lock = Lock::take(id).await?;
        let mut snapshot = self.snapshot(id).await?;
        let old = snapshot.project()?;
        let record = ProjectRecord { name: tr!("{} (copy)", old.name), modified: js_sys::Date::now(), ..old };
        snapshot.insert(Store::Projects, String::new(), records::encode(&record));
        for store in Store::ALL.into_iter().rev() {
            let records: Vec<_> = snapshot.all(store).map(|(name, record)| (name, Some(record))).collect();
            for batch in records.chunks(BATCH) {
                if let Err(storage_error) = self.write(store, copy, batch.to_vec()).await {
                    return self.delete(copy).await.and(Err(storage_error));
                }
            }
        }
        Ok(())
    }

    pub async fn delete(&self, id: &str) -> Result<(), StorageError> {
        let _lock = Lock::take(id).await?;
        let transaction = self.transaction(&Store::ALL, TransactionMode::ReadWrite)?;
        for store in Store::ALL {
            transaction.object_store(store.name())?.delete(keys(id, None)?)?;
        }
        commit(transaction).await
    }
}
