//! The shell, cut out of each frame and reduced to a working picture.

use emberlens_protocol::spot::{CELL, KeyFrame, Rectangle, Settings, USUAL_DETAIL};
use emberlens_protocol::{Crop, SourceInfo};
use serde::{Deserialize, Serialize};

use super::Size;
use crate::frame::Frame;

/// Working pixels in all the frames that one run learns from: about 3,000 frames, in 350 MB.
const TRAINING_PIXELS: usize = 32_000_000;
/// The frames in each stretch of a video that is too long to learn from whole.
const STRETCH: usize = 120;

/// Where the working picture lies in the video's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Geometry {
    shell: Crop,
    video: [f32; 2],
    /// Whole cells.
    pub size: Size,
}

impl Geometry {
    pub fn new(source: &SourceInfo, settings: &Settings) -> Self {
        Self::of_size([source.width, source.height], settings)
    }

    pub fn of_size([width, height]: [u32; 2], settings: &Settings) -> Self {
        let shell = settings.shell();
        let sides = [shell.width * f64::from(width), shell.height * f64::from(height)];
        let scale = (f64::from(settings.detail.unwrap_or(USUAL_DETAIL)) / (sides[0] * sides[1]).sqrt()).min(1.0);
        let size = sides.map(|side| CELL * ((side * scale / CELL as f64 + 0.49) as usize).max(2));
        Self { shell, video: [width as f32, height as f32], size }
    }

    pub fn reduce(&self, frame: &Frame) -> Vec<u8> {
        frame.resized(self.shell, self.size[0] as u32, self.size[1] as u32)
    }

    /// The shell's corner, and the video's pixels for each working pixel.
    fn placement(&self) -> ([f32; 2], [f32; 2]) {
        let (Crop { x, y, width, height }, [across, down]) = (self.shell, self.video);
        let scale = [width as f32 * across / self.size[0] as f32, height as f32 * down / self.size[1] as f32];
        ([x as f32 * across, y as f32 * down], scale)
    }

    pub fn to_video(&self, Rectangle { x, y, width, height }: Rectangle) -> Rectangle {
        let ([left, top], [across, down]) = self.placement();
        Rectangle { x: left + x * across, y: top + y * down, width: width * across, height: height * down }
    }

    pub fn to_working(&self, Rectangle { x, y, width, height }: Rectangle) -> Rectangle {
        let ([left, top], [across, down]) = self.placement();
        Rectangle { x: (x - left) / across, y: (y - top) / down, width: width / across, height: height / down }
    }
}

/// The frames of one video that a run learns from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct VideoExcerpt {
    pub reduced_frames: Vec<ReducedFrame>,
    /// In the whole video.
    pub frames: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReducedFrame {
    pub number: u32,
    /// Seconds from the first frame.
    pub time: f64,
    #[serde(with = "serde_bytes")]
    pub rgb: Vec<u8>,
}

/// The numbers of the frames to learn from: all, if they fit this video's share of memory. Otherwise the references,
/// the frames around the key frames, and stretches spread evenly.
pub fn excerpt(times: &[f64], source: &SourceInfo, settings: &Settings, videos: usize) -> Vec<usize> {
    let [width, height] = Geometry::new(source, settings).size;
    let share = TRAINING_PIXELS / (width * height) / videos.max(1);
    // Videos differ in length, and few of them are much longer than the mean.
    if times.len() <= share.max(3 * STRETCH) * 3 / 2 {
        return (0..times.len()).collect();
    }
    let number_at = |seconds: f64| times.partition_point(|time| time - times[0] < seconds);
    let starts = if source.labels.references.is_empty() { &[0.0] } else { source.labels.references.as_slice() };
    let references = starts.iter().flat_map(|&start| {
        let window = number_at(start)..number_at(start + settings.reference_seconds());
        window.clone().step_by(window.len().div_ceil(STRETCH).max(1))
    });
    let around = |key: &KeyFrame| (key.frame as usize).saturating_sub(STRETCH / 3);
    let most = (share / STRETCH / 2).max(1);
    let keyed = source.labels.keys.iter().step_by(source.labels.keys.len().div_ceil(most).max(1)).map(around);
    let spread = (1..=most).map(|stretch| stretch * (times.len() - STRETCH) / most);
    let stretches = keyed.chain(spread).flat_map(|first| first..times.len().min(first + STRETCH));
    references.chain(stretches).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
