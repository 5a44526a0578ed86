//! The soft-sensor study's requests.

use serde::{Deserialize, Serialize};
use web_sys::Blob;

use super::{FramePack, NamedBlob, TableSource, attachment};
use crate::Recipe;
use crate::sensor::{self, Assessment, Example};

requests!(Route::Sensor {
    Simulate -> Vec<NamedBlob>,
    PreviewData -> sensor::DataPreview,
    Assess -> Assessment,
});

#[derive(Serialize, Deserialize)]
pub struct Simulate {
    pub example: Example,
    /// Asks for new files from the same plant, to try a model on.
    pub later: bool,
}

#[derive(Serialize, Deserialize)]
pub struct PreviewData {
    pub packs: Vec<FramePack>,
    pub tables: Vec<TableSource>,
    pub recipe: Recipe,
}

#[derive(Serialize, Deserialize)]
pub struct Assess {
    #[serde(with = "attachment")]
    pub model: Blob,
    pub packs: Vec<FramePack>,
    pub tables: Vec<TableSource>,
    /// The log's time at the first frame.
    pub start: Option<f64>,
}
