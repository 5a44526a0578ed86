//! Reading dropped files, and packing files into an archive.

use serde::{Deserialize, Serialize};
use web_sys::Blob;

use super::{NamedBlob, OutputFile, attachment};
use crate::{Error, Inspection, LabelRow, Reading, Result, Sampling};

requests!(Route::Files {
    Inspect -> Inspection,
    Probe -> Probed,
    Sample -> Sampled,
    Zip -> OutputFile,
    OpenProject -> ProjectEntries,
});

/// What `emberlens.inspect` reports.
#[derive(Serialize, Deserialize)]
pub struct Inspect {
    pub file: NamedBlob,
    pub reading: Reading,
}

/// The first pass of an import, which finds out what a file is.
#[derive(Clone, Serialize, Deserialize)]
pub struct Probe {
    pub file: NamedBlob,
    /// Whether a table is read as one of labels.
    pub as_labels: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Probed {
    /// `peak` is the highest value of a 16-bit image, and 0 for any other.
    Image {
        peak: u16,
        digest: u64,
    },
    /// The player's time of every frame, in order.
    Video {
        times: Vec<f64>,
        is_cut_short: bool,
        digest: u64,
    },
    Archive {
        entries: Vec<NamedBlob>,
        skipped: Vec<Error>,
    },
    LabelTable {
        rows: Result<Vec<LabelRow>>,
        /// The file's bytes, which no longer depend on its drive.
        #[serde(with = "attachment")]
        copy: Blob,
    },
    Table {
        digest: u64,
        /// `None` for a table that is too large to copy.
        #[serde(with = "attachment")]
        copy: Option<Blob>,
    },
}

/// Turns an image, or some frames of a video, into the parts of a frame pack.
#[derive(Clone, Serialize, Deserialize)]
pub struct Sample {
    pub file: NamedBlob,
    pub sampling: Sampling,
    /// The player's times; `None` for an image.
    pub times: Option<Vec<f64>>,
}

#[derive(Serialize, Deserialize)]
pub struct Sampled {
    pub width: u32,
    pub height: u32,
    /// One for each frame that could be decoded, which may be fewer than were asked for.
    pub thumbnail_ends: Vec<u32>,
    #[serde(with = "attachment")]
    pub records: Blob,
    #[serde(with = "attachment")]
    pub thumbnails: Blob,
}

#[derive(Serialize, Deserialize)]
pub struct Zip {
    pub files: Vec<NamedBlob>,
}

#[derive(Serialize, Deserialize)]
pub struct OpenProject {
    pub file: NamedBlob,
}

#[derive(Serialize, Deserialize)]
pub struct ProjectEntries {
    #[serde(with = "attachment")]
    pub description: Blob,
    /// In the order in which the description numbers them.
    #[serde(with = "attachment")]
    pub blobs: Vec<Blob>,
}
