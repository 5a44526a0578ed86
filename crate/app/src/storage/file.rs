//! A project as one file: a ZIP of its records and their Blobs. `docs/storage.md` describes the format.

use emberlens_client::{NamedBlob, project_entries, zip};
use emberlens_protocol::request::files::ProjectEntries;
use emberlens_protocol::{Error, PROJECT_ENTRY};
use js_sys::Array;
use serde::{Deserialize, Serialize};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

use super::records::{self, VERSION, decode, encode};
use super::{Snapshot, Store, glue};
use crate::browser;

pub const PROJECT_EXTENSION: &str = ".emberlens";
const FORMAT: &str = "emberlens-project";

#[derive(Serialize, Deserialize)]
struct Description {
    format: String,
    version: u32,
    /// Each is its store, its name and its value.
    #[serde(with = "serde_wasm_bindgen::preserve")]
    records: Array,
}

impl Snapshot {
    pub async fn to_file(&self) -> Result<Blob, Error> {
        let records = Store::ALL.into_iter().flat_map(|store| {
            self.all(store).map(move |(name, record)| Array::of3(&store.name().into(), &name.into(), &record))
        });
        let flat = glue::flatten(&encode(&Description {
            format: FORMAT.into(),
            version: VERSION,
            records: records.collect(),
        }));
        let description = NamedBlob { name: PROJECT_ENTRY.into(), blob: browser::blob(flat.json().as_bytes(), "") };
        let blobs =
            (0..).zip(flat.blobs()).map(|(number, blob): (u32, _)| NamedBlob { name: format!("blobs/{number}"), blob });
        match zip([description].into_iter().chain(blobs).collect()).await {
            Err(error @ Error::DamagedFile { .. }) => Err(self.moved_file().await.unwrap_or(error)),
            outcome => outcome,
        }
    }

    /// A dropped file is only a pointer to the disk, unless a copy of it has been stored.
    async fn moved_file(&self) -> Option<Error> {
        for (name, file) in self.all(Store::Originals) {
            if !browser::is_readable(file.unchecked_ref()).await {
                return Some(Error::FileMoved { file: name.into() });
            }
        }
        None
    }

    pub async fn from_file(file: &NamedBlob) -> Result<Self, Error> {
        let damaged = || Error::DamagedProject { file: file.name.clone() };
        let ProjectEntries { description, blobs } = project_entries(file).await?;
        let json = JsFuture::from(description.text()).await.ok().and_then(|text| text.as_string());
        let description = json.and_then(|json| glue::inflate(&json, blobs).ok()).ok_or_else(damaged)?;
        if let Some(version) = records::version(&description).filter(|&version| version > VERSION) {
            return Err(Error::NewerFormat { version });
        }
        let description = decode(description).ok().filter(|found: &Description| found.format == FORMAT);
        let mut snapshot = Self::default();
        for record in description.ok_or_else(|| Error::NotAProject { file: file.name.clone() })?.records {
            let record =
                Some(record).filter(JsValue::is_array).map(|record| Array::from(&record)).ok_or_else(damaged)?;
            let store = Store::ALL.into_iter().find(|store| record.get(0) == store.name()).ok_or_else(damaged)?;
            snapshot.insert(store, record.get(1).as_string().ok_or_else(damaged)?, record.get(2));
        }
        Ok(snapshot)
    }
}
