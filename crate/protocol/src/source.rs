use serde::{Deserialize, Serialize};

use crate::{FeatureNetwork, Labels, Picture, TableSummary};

/// A rectangle in fractions of the picture as displayed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Crop {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Crop {
    pub const WHOLE: Self = Self { x: 0.0, y: 0.0, width: 1.0, height: 1.0 };

    /// This part of an `outer` part of the picture.
    pub fn within(self, outer: Self) -> Self {
        let (x, y) = (outer.x + self.x * outer.width, outer.y + self.y * outer.height);
        Self { x, y, width: self.width * outer.width, height: self.height * outer.height }
    }

    pub fn is_inside(&self) -> bool {
        let fits = |start: f64, length: f64| start >= 0.0 && length > 0.0 && start + length <= 1.0 + 1e-9;
        fits(self.x, self.width) && fits(self.y, self.height)
    }
}

/// How files become frames. A model keeps it, so that new files are read as its training files were.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sampling {
    /// Seconds between the frames taken from a video.
    pub interval: f64,
    pub crop: Crop,
    /// The value of a 16-bit image that counts as white: one scale for the set, since brightness is the signal.
    /// 0 while the set has no such image.
    pub white: u16,
}

impl Sampling {
    /// The intervals that the page offers, in seconds.
    pub const INTERVALS: [f64; 10] = [0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 60.0, 300.0];

    /// The number of frames that a laptop can train on in minutes.
    pub const ENOUGH_FRAMES: f64 = 1500.0;

    /// The sampling of a non-empty set of sources. A still image keeps the interval that applied when it was read, and
    /// an 8-bit one the white level, so neither decides those.
    pub fn of(sources: &[SourceInfo]) -> Self {
        let leading = sources.iter().find(|source| source.duration.is_some()).unwrap_or(&sources[0]);
        Self { white: sources.iter().map(|source| source.sampling.white).max().unwrap_or(0), ..leading.sampling }
    }

    /// The shortest interval that takes at most `frames` from this much video.
    pub fn interval_for(seconds: f64, frames: f64) -> f64 {
        Self::INTERVALS.into_iter().find(|interval| seconds / interval <= frames).unwrap_or(300.0)
    }
}

/// An image or a video after sampling. Its frames lie apart, in a *frame pack*: one [`Self::RECORD_BYTES`] record
/// for each frame, then each frame's uncropped JPEG thumbnail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SourceInfo {
    /// The path as dropped, with `/` between folders.
    pub name: String,
    /// Tells files of one name apart by their content. It is below 2⁵³, so that JavaScript can hold it.
    pub digest: u64,
    /// As displayed, before cropping.
    pub width: u32,
    pub height: u32,
    /// Seconds; `None` for an image.
    pub duration: Option<f64>,
    /// The player's time, in seconds, of the video's first frame. All other times count from that frame.
    pub start: f64,
    pub sampling: Sampling,
    pub frames: Vec<FrameInfo>,
    pub labels: Labels,
    pub simulated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrameInfo {
    /// Seconds from the first frame; 0 for an image.
    pub time: f64,
    /// The frame's number in its video, from 0.
    pub number: u32,
    /// Where its thumbnail ends, in bytes from the start of the first thumbnail.
    pub thumbnail_end: u32,
}

impl SourceInfo {
    /// A [`Picture`], then the frame's MobileNet features as little-endian `f32`.
    pub const RECORD_BYTES: usize = Picture::BYTES + 4 * FeatureNetwork::Mobilenet.width();

    /// The bytes of the frame pack that hold a frame's thumbnail.
    pub fn thumbnail_range(&self, frame: usize) -> std::ops::Range<usize> {
        let records = self.frames.len() * Self::RECORD_BYTES;
        let start = frame.checked_sub(1).map_or(0, |previous| self.frames[previous].thumbnail_end);
        records + start as usize..records + self.frames[frame].thumbnail_end as usize
    }

    pub fn label_of(&self, frame: usize) -> Option<&str> {
        self.labels.at(self.frames[frame].time)
    }

    /// Labels, or with `None` clears, the stretch from one sampled frame to the next.
    pub fn label_frame(&mut self, frame: usize, label: Option<&str>) {
        let end = self.frames.get(frame + 1).map_or(Labels::END, |next| next.time);
        self.labels.paint(self.frames[frame].time, end, label);
    }
}

/// The simulated example: its recordings are named by their seed and number, so that they can be drawn again.
pub mod example {
    use super::{Crop, Sampling};

    pub const RECORDINGS: u32 = 6;
    /// As fractions of the height. A combustion line above the first is "forward", one below the second is "back".
    pub const GUIDES: [f32; 2] = [0.52, 0.66];
    pub const SAMPLING: Sampling = Sampling { interval: 60.0, crop: Crop::WHOLE, white: 0 };

    pub fn name(seed: u32, recording: u32) -> String {
        format!("simulated-grate-{seed}-{:02}", recording + 1)
    }

    /// The seed and the recording in a [`name`].
    pub fn parse_name(name: &str) -> Option<(u32, u32)> {
        let (seed, recording) = name.strip_prefix("simulated-grate-")?.split_once('-')?;
        Some((seed.parse().ok()?, recording.get(..2)?.parse::<u32>().ok()?.checked_sub(1)?))
    }
}

/// The first entry of a project file, and of a model file. Both are ZIPs.
pub const PROJECT_ENTRY: &str = "project.json";
pub const MODEL_ENTRY: &str = "model.json";

/// The first entry's name stands at a fixed place, even in a ZIP that was cut off.
pub fn starts_with_entry(archive: &[u8], name: &str) -> bool {
    archive.get(30..).is_some_and(|rest| rest.starts_with(name.as_bytes()))
}

/// Whether a path is a hidden file or operating-system metadata, such as `Thumbs.db`.
pub fn is_litter(path: &str) -> bool {
    path.split('/').any(|part| {
        let hidden = part.starts_with('.') && part != "." && part != "..";
        hidden || ["__MACOSX", "Thumbs.db", "desktop.ini"].iter().any(|litter| part.eq_ignore_ascii_case(litter))
    })
}

/// A sampled frame, by its source's name and its time, which both outlast a change of sampling.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrameRef {
    pub source: String,
    pub time: f64,
}

/// What a file holds, as `emberlens.inspect` reports it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Inspection {
    Table(Box<TableSummary>),
    Image { width: u32, height: u32 },
    Video { width: u32, height: u32, frames: u32 },
}
