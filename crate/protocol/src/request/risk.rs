//! The emission-risk study's requests. The files that they give back are CSV.

use serde::{Deserialize, Serialize};
use web_sys::Blob;

use super::{OutputFile, TableSource, attachment};
use crate::risk::{self, Predictions};
use crate::{Recipe, TrainedModel};

requests!(Route::Risk {
    Simulate -> OutputFile,
    PreviewLevels -> risk::LevelPreview,
    Predict -> Predictions,
    PredictToCsv -> PredictionFile,
    Review -> TrainedModel,
    SetWarning -> TrainedModel,
    ExportReviewedRows -> OutputFile,
    GenerateRows -> OutputFile,
});

/// The example's table.
#[derive(Serialize, Deserialize)]
pub struct Simulate {
    pub seed: u32,
    pub rows: u32,
}

#[derive(Serialize, Deserialize)]
pub struct PreviewLevels {
    pub tables: Vec<TableSource>,
    pub recipe: Recipe,
}

#[derive(Serialize, Deserialize)]
pub struct Predict {
    #[serde(with = "attachment")]
    pub model: Blob,
    pub tables: Vec<TableSource>,
}

/// Keeps a long table's predictions out of the page's memory.
#[derive(Serialize, Deserialize)]
pub struct PredictToCsv {
    #[serde(with = "attachment")]
    pub model: Blob,
    pub tables: Vec<TableSource>,
    /// The most rows that the reply's preview may have.
    pub shown: u32,
}

#[derive(Serialize, Deserialize)]
pub struct PredictionFile {
    /// Its counts are over all rows.
    pub preview: Predictions,
    #[serde(with = "attachment")]
    pub csv: Blob,
}

#[derive(Serialize, Deserialize)]
pub struct Review {
    #[serde(with = "attachment")]
    pub model: Blob,
    /// Those that the model was trained on.
    pub tables: Vec<TableSource>,
    pub review: risk::Review,
}

#[derive(Serialize, Deserialize)]
pub struct SetWarning {
    #[serde(with = "attachment")]
    pub model: Blob,
    pub threshold: f64,
}

/// The set of virtual rows that is under review.
#[derive(Serialize, Deserialize)]
pub struct ExportReviewedRows {
    #[serde(with = "attachment")]
    pub model: Blob,
}

#[derive(Serialize, Deserialize)]
pub struct GenerateRows {
    #[serde(with = "attachment")]
    pub model: Blob,
    pub class: String,
    pub count: u32,
}
