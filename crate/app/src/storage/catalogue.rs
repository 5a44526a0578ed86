//! Listing, renaming and deleting whole projects.

use idb::TransactionMode;
use serde::Deserialize;

use super::records::{self, ProjectRecord, VERSION};
use super::{Lock, Storage, Store, Trouble, commit, keys};

/// A project as the first screen lists it.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Listed {
    #[serde(skip)]
    pub id: String,
    #[serde(skip)]
    pub newer: bool,
    pub name: String,
    pub modified: f64,
    pub files: usize,
    pub frames: usize,
    pub simulated: bool,
}

impl Storage {
    /// The latest changed comes first.
    pub async fn list(&self) -> Result<Vec<Listed>, Trouble> {
        let mut projects = Vec::new();
        for key in self.reader(Store::Projects)?.get_all_keys(None, None)?.await? {
            let id = key.as_string().unwrap_or_default().trim_end_matches('/').to_owned();
            let Some(record) = self.read(Store::Projects, &id, "").await? else { continue };
            let newer = records::version(&record) > Some(VERSION);
            let listed = records::decode(record).ok().filter(|listed: &Listed| !listed.name.is_empty());
            projects.push(Listed {
                id,
                newer,
                ..listed.unwrap_or(Listed { name: "Project".into(), ..Listed::default() })
            });
        }
        projects.sort_by(|first, second| second.modified.total_cmp(&first.modified));
        Ok(projects)
    }

    pub async fn project(&self, id: &str) -> Result<ProjectRecord, Trouble> {
        let record = self.read(Store::Projects, id, "").await?.ok_or(Trouble::Absent)?;
        if records::version(&record) > Some(VERSION) {
            return Err(Trouble::NewerProject);
        }
        records::decode(record)
    }

    pub async fn rename(&self, id: &str, name: &str) -> Result<(), Trouble> {
        let _lock = Lock::take(id).await?;
        let record = ProjectRecord { name: name.into(), ..self.project(id).await? };
        self.write(Store::Projects, id, vec![("", Some(records::encode(&record)))]).await
    }

    pub async fn delete(&self, id: &str) -> Result<(), Trouble> {
        let _lock = Lock::take(id).await?;
        let transaction = self.0.transaction(&Store::ALL.map(Store::name), TransactionMode::ReadWrite)?;
        for store in Store::ALL {
            transaction.object_store(store.name())?.delete(keys(id, None)?)?;
        }
        commit(transaction).await
    }
}
