//! The stored format. These types are apart from the protocol's so that a change there cannot alter it unnoticed.
//!
//! Add only fields with defaults. Any other change needs a new [`VERSION`] and a reader for the old one.

use std::collections::BTreeSet;

use emberlens_client::{NamedBlob, Source};
use emberlens_protocol::spot::{KeyFrame, Rectangle};
use emberlens_protocol::{
    Crop, Error, Extent, FrameInfo, Goal, LabelRow, Labels, Recipe, Sampling, SourceInfo, Span, TableFile,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;
use web_sys::Blob;

use super::StorageError;

pub const VERSION: u32 = 1;

/// Larger files are not stored, and are asked for again when they are needed.
pub const MAX_ORIGINAL_BYTES: f64 = (256 << 20) as f64;

pub fn encode(record: &impl Serialize) -> JsValue {
    record.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).expect("records hold only plain values")
}

pub fn decode<Record: DeserializeOwned>(value: JsValue) -> Result<Record, StorageError> {
    serde_wasm_bindgen::from_value(value).map_err(|_| StorageError::Damaged)
}

/// Read alone, since nothing else about a newer project is known.
pub fn version(project: &JsValue) -> Option<u32> {
    js_sys::Reflect::get(project, &"version".into()).ok()?.as_f64().map(|version| version as u32)
}

#[derive(Serialize, Deserialize)]
pub struct ProjectRecord {
    pub version: u32,
    pub name: String,
    /// Milliseconds since 1970.
    pub modified: f64,
    pub files: usize,
    pub frames: usize,
    pub simulated: bool,
    pub step: String,
    pub sampling: Option<SamplingRecord>,
    pub classes: Vec<String>,
    pub guides: GuidesRecord,
    /// The scripting interface's contract already fixes its form.
    pub recipe: Recipe,
    pub backend: Option<emberlens_protocol::Backend>,
    pub workers: Option<u32>,
    /// The total size of its stored Blobs.
    #[serde(default)]
    pub bytes: f64,
    /// The kept run whose model is in use.
    #[serde(default)]
    pub run: Option<u32>,
}

#[derive(Serialize, Deserialize)]
pub struct GuidesRecord {
    pub direction: String,
    pub positions: [f64; 2],
}

#[derive(Serialize, Deserialize)]
pub struct SamplingRecord {
    interval: f64,
    /// Left, top, width and height.
    crop: [f64; 4],
    white: u16,
}

impl From<Sampling> for SamplingRecord {
    fn from(Sampling { interval, crop, white }: Sampling) -> Self {
        Self { interval, crop: [crop.x, crop.y, crop.width, crop.height], white }
    }
}

impl From<SamplingRecord> for Sampling {
    fn from(SamplingRecord { interval, crop: [x, y, width, height], white }: SamplingRecord) -> Self {
        Self { interval, crop: Crop { x, y, width, height }, white }
    }
}

#[derive(Serialize, Deserialize)]
pub struct SourceRecord {
    digest: f64,
    width: u32,
    height: u32,
    duration: Option<f64>,
    start: f64,
    sampling: SamplingRecord,
    /// Each frame's time, number and thumbnail end.
    frames: Vec<(f64, u32, u32)>,
    simulated: bool,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    pack: Blob,
}

impl From<&Source> for SourceRecord {
    fn from(Source { info, pack, .. }: &Source) -> Self {
        Self {
            digest: info.digest as f64,
            width: info.width,
            height: info.height,
            duration: info.duration,
            start: info.start,
            sampling: info.sampling.into(),
            frames: info.frames.iter().map(|frame| (frame.time, frame.number, frame.thumbnail_end)).collect(),
            simulated: info.simulated,
            pack: pack.clone(),
        }
    }
}

impl SourceRecord {
    /// The source, still without its labels and its original.
    pub fn into_source(self, name: &str) -> Source {
        let frames = self.frames.into_iter().map(|(time, number, end)| FrameInfo { time, number, thumbnail_end: end });
        let info = SourceInfo {
            name: name.into(),
            digest: self.digest as u64,
            width: self.width,
            height: self.height,
            duration: self.duration,
            start: self.start,
            sampling: self.sampling.into(),
            frames: frames.collect(),
            labels: Labels::default(),
            simulated: self.simulated,
        };
        Source { info, pack: self.pack, original: None }
    }
}

#[derive(Serialize, Deserialize)]
pub struct LabelsRecord {
    /// Each stretch's start, end and class.
    spans: Vec<(f64, f64, String)>,
    group: Option<String>,
    #[serde(default)]
    keys: Vec<KeyRecord>,
    #[serde(default)]
    references: Vec<f64>,
}

/// Spot, frame, and the box's left, top, width and height.
#[derive(Serialize, Deserialize)]
struct KeyRecord(String, u32, [f32; 4]);

impl From<KeyFrame> for KeyRecord {
    fn from(KeyFrame { spot, frame, bounds }: KeyFrame) -> Self {
        Self(spot, frame, [bounds.x, bounds.y, bounds.width, bounds.height])
    }
}

impl From<KeyRecord> for KeyFrame {
    fn from(KeyRecord(spot, frame, [x, y, width, height]): KeyRecord) -> Self {
        Self { spot, frame, bounds: Rectangle { x, y, width, height } }
    }
}

impl From<&Labels> for LabelsRecord {
    fn from(labels: &Labels) -> Self {
        let spans = labels.spans.iter().map(|span| (span.start, span.end, span.label.clone())).collect();
        let keys = labels.keys.iter().cloned().map(Into::into).collect();
        Self { spans, group: labels.group.clone(), keys, references: labels.references.clone() }
    }
}

impl From<LabelsRecord> for Labels {
    fn from(LabelsRecord { spans, group, keys, references }: LabelsRecord) -> Self {
        let spans = spans.into_iter().map(|(start, end, label)| Span { start, end, label }).collect();
        Self { spans, group, keys: keys.into_iter().map(Into::into).collect(), references }
    }
}

/// What the Use step was given, apart from its videos and images.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NewFilesRecord {
    pub tables: Vec<TableFile>,
    pub start: Option<f64>,
    pub own_videos: bool,
    pub skipped: Vec<Error>,
    pub unread: BTreeSet<String>,
}

/// One of the Use step's videos or images. Of its labels, only a shell's references bear on a prediction.
#[derive(Serialize, Deserialize)]
pub struct NewSourceRecord {
    source: SourceRecord,
    references: Vec<f64>,
}

impl From<&Source> for NewSourceRecord {
    fn from(source: &Source) -> Self {
        Self { source: source.into(), references: source.info.labels.references.clone() }
    }
}

impl NewSourceRecord {
    /// The source, still without its original.
    pub fn into_source(self, name: &str) -> Source {
        let mut source = self.source.into_source(name);
        source.info.labels.references = self.references;
        source
    }
}

/// A label table, kept while some of its files are still to come.
#[derive(Serialize, Deserialize)]
pub struct PendingRecord {
    pub rows: Vec<RowRecord>,
    pub absent: u32,
}

/// File, label, start, end, group, key frame, and what the start and end stand for.
#[derive(Serialize, Deserialize)]
pub struct RowRecord(
    String,
    Option<String>,
    Option<f64>,
    Option<f64>,
    Option<String>,
    #[serde(default)] Option<KeyRecord>,
    #[serde(default)] Extent,
);

impl From<LabelRow> for RowRecord {
    fn from(LabelRow { file, label, start, end, group, key, extent }: LabelRow) -> Self {
        Self(file, label, start, end, group, key.map(Into::into), extent)
    }
}

impl From<RowRecord> for LabelRow {
    fn from(RowRecord(file, label, start, end, group, key, extent): RowRecord) -> Self {
        Self { file, label, start, end, group, key: key.map(Into::into), extent }
    }
}

/// A file as it was dropped.
#[derive(Serialize, Deserialize)]
pub struct DroppedRecord {
    name: String,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    file: Blob,
}

impl From<NamedBlob> for DroppedRecord {
    fn from(NamedBlob { name, blob }: NamedBlob) -> Self {
        Self { name, file: blob }
    }
}

impl From<DroppedRecord> for NamedBlob {
    fn from(DroppedRecord { name, file }: DroppedRecord) -> Self {
        Self { name, blob: file }
    }
}

/// A model file.
#[derive(Clone, Serialize, Deserialize)]
pub struct FileRecord {
    /// The fingerprint of its training data; empty for a model that was opened from a file.
    pub fingerprint: String,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    pub file: Blob,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct CheckpointRecord {
    /// The checksum of the code that wrote it.
    pub build: String,
    pub goal: Goal,
    /// The fingerprint of the run's data and recipe.
    pub fingerprint: String,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    pub file: Blob,
}

/// A finished training run, kept to be compared and used again.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct RunRecord {
    pub number: u32,
    /// Milliseconds since 1970.
    pub ended: f64,
    pub recipe: Recipe,
    pub score: String,
    pub fingerprint: String,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    pub file: Blob,
    /// An earlier run that gave the same file, which is then empty here.
    #[serde(default, rename = "sameAs")]
    pub same_as: Option<u32>,
}

/// The picture of an entry in the monitor's log.
#[derive(Clone, Serialize, Deserialize)]
pub struct SnapshotRecord {
    #[serde(with = "serde_wasm_bindgen::preserve")]
    pub jpeg: Blob,
    /// The part of the feed that it shows, and what was found there, in the feed's pixels.
    pub area: Rectangle,
    pub boxes: Vec<Rectangle>,
}
