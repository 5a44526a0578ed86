//! A model's file: a ZIP of `model.json`, which describes it, and of any further parts, such as weights.

use std::collections::HashMap;
use std::io::Cursor;

use emberlens_data::archive;
use emberlens_protocol::{Error, MODEL_ENTRY, PROJECT_ENTRY, Result, StudyId, starts_with_entry};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

const FORMAT: &str = "emberlens-model";
const VERSION: u32 = 1;

/// What every version of the description has.
#[derive(Serialize, Deserialize)]
struct Heading {
    format: String,
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct Described<T> {
    #[serde(default)]
    study: StudyId,
    #[serde(flatten)]
    rest: T,
}

/// `description` must be a struct.
pub fn write(
    study: StudyId,
    description: &impl Serialize,
    parts: impl IntoIterator<Item = (String, Vec<u8>)>,
) -> ByteBuf {
    #[derive(Serialize)]
    struct Whole<T> {
        #[serde(flatten)]
        heading: Heading,
        #[serde(flatten)]
        rest: Described<T>,
    }
    let heading = Heading { format: FORMAT.into(), version: VERSION };
    let description = serde_json::to_vec(&Whole { heading, rest: Described { study, rest: description } });
    archive::pack([(MODEL_ENTRY.into(), description.expect("a description is plain data"))].into_iter().chain(parts))
        .into()
}

pub struct ModelFile {
    pub study: StudyId,
    parts: HashMap<String, Vec<u8>>,
}

impl ModelFile {
    pub fn open(file: &[u8]) -> Result<Self> {
        if !starts_with_entry(file, MODEL_ENTRY) {
            return Err(if starts_with_entry(file, PROJECT_ENTRY) { Error::ProjectAsModel } else { Error::NotAModel });
        }
        let mut parts: HashMap<String, Vec<u8>> = HashMap::new();
        let damage = archive::unpack("", Cursor::new(file), |name, entry| {
            entry.read_to_end(parts.entry(name.into()).or_default()).map(drop)
        });
        let description = parts
            .get(MODEL_ENTRY)
            .filter(|_| damage.is_ok_and(|damage| damage.is_empty()))
            .ok_or(Error::DamagedModel)?;
        match serde_json::from_slice(description) {
            Ok(Heading { format, version: VERSION }) if format == FORMAT => {}
            Ok(Heading { format, version }) if format == FORMAT => return Err(Error::NewerFormat { version }),
            _ => return Err(Error::NotAModel),
        }
        let Described::<()> { study, .. } = serde_json::from_slice(description).map_err(|_| Error::DamagedModel)?;
        Ok(Self { study, parts })
    }

    pub fn description<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.parts[MODEL_ENTRY]).map_err(|_| Error::DamagedModel)
    }

    pub fn part(&self, name: &str) -> Option<&[u8]> {
        self.parts.get(name).map(Vec::as_slice)
    }
}
