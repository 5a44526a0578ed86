//! The hot-spot study's messages.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::error::StudyError;
use crate::recipe::StudySettings;
use crate::report::StudyReport;
use crate::{Backend, Bounded, Crop, DataKind, LabelKind, MediaUse, Png, Recipe, StudyInputs, TestScore, live};

pub(crate) const INPUTS: StudyInputs = StudyInputs {
    media: MediaUse::WholeVideos,
    labels: LabelKind::Boxes,
    suggested_for: &[DataKind::PicturesWithBoxes],
};

/// Where the site keeps the model that was trained on the simulator alone.
pub const READY_MADE: &str = "models/hot-spot.emberlens-model";
/// 360 × 480 pixels become 88 × 120.
pub const USUAL_DETAIL: u32 = 104;
/// The score at which an alarm starts, unless it is tuned.
pub const USUAL_THRESHOLD: f64 = 0.7;
/// Working pixels along the side of a cell, the unit that a network judges.
pub const CELL: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// The part of the picture that is watched.
    pub shell: Option<Crop>,
    pub reference_seconds: Option<f64>,
    /// The shell is reduced to about the square of this many pixels.
    pub detail: Option<u32>,
    /// The score at which an alarm starts.
    pub threshold: Option<f64>,
    /// Starts from random weights, not from the ready-made model.
    pub from_scratch: bool,
}

impl StudySettings for Settings {
    fn ranges(&self) -> Vec<Bounded> {
        let Crop { x, y, width, height } = self.shell();
        vec![
            ("spot.referenceSeconds", self.reference_seconds, 0.1, 600.0),
            ("spot.detail", self.detail.map(f64::from), 32.0, 400.0),
            ("spot.threshold", self.threshold, 0.01, 0.99),
            ("spot.shell.x", Some(x), 0.0, 0.99),
            ("spot.shell.y", Some(y), 0.0, 0.99),
            ("spot.shell.width", Some(width), 0.01, 1.000_001 - x),
            ("spot.shell.height", Some(height), 0.01, 1.000_001 - y),
        ]
    }

    fn with_run_settings_of(self, other: Self) -> Self {
        Self { shell: self.shell, reference_seconds: self.reference_seconds, ..other }
    }

    fn inherit_marks(&mut self, model: &Self) {
        self.shell = self.shell.or(model.shell);
        self.reference_seconds = self.reference_seconds.or(model.reference_seconds);
    }
}

impl Settings {
    pub fn shell(&self) -> Crop {
        self.shell.unwrap_or(Crop::WHOLE)
    }

    pub fn reference_seconds(&self) -> f64 {
        self.reference_seconds.unwrap_or(3.0)
    }

    /// The shell and the reference window as the Data step shows them, to take the place of a model's own.
    pub fn marks(&self) -> Self {
        Self { shell: Some(self.shell()), reference_seconds: Some(self.reference_seconds()), ..Self::default() }
    }

    /// What the Data step chooses.
    pub fn without_run_settings(self) -> Self {
        Self { shell: self.shell, reference_seconds: self.reference_seconds, ..Self::default() }
    }
}

/// In pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rectangle {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Rectangle {
    pub fn of_crop(Crop { x, y, width, height }: Crop, size: [u32; 2]) -> Self {
        let [across, down] = size.map(|side| side as f32);
        Self { x: x as f32 * across, y: y as f32 * down, width: width as f32 * across, height: height as f32 * down }
    }

    pub fn to_crop(self, size: [u32; 2]) -> Crop {
        let ([across, down], [x, y, width, height]) =
            (size.map(f64::from), [self.x, self.y, self.width, self.height].map(f64::from));
        Crop { x: x / across, y: y / down, width: width / across, height: height / down }
    }

    pub fn centre(self) -> [f32; 2] {
        [self.x + self.width / 2.0, self.y + self.height / 2.0]
    }

    pub fn grown(self, by: f32) -> Self {
        Self { x: self.x - by, y: self.y - by, width: self.width + 2.0 * by, height: self.height + 2.0 * by }
    }

    pub fn holds(self, [x, y]: [f32; 2]) -> bool {
        (self.x..self.x + self.width).contains(&x) && (self.y..self.y + self.height).contains(&y)
    }

    pub fn shared_area(self, other: Self) -> f32 {
        let width = (self.x + self.width).min(other.x + other.width) - self.x.max(other.x);
        let height = (self.y + self.height).min(other.y + other.height) - self.y.max(other.y);
        width.max(0.0) * height.max(0.0)
    }
}

/// A box around one spot on one frame, in the video's pixels as displayed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KeyFrame {
    pub spot: String,
    pub frame: u32,
    pub bounds: Rectangle,
}

/// The box of each spot that glows on a frame: from its first key frame to its last, linearly between them.
pub fn boxes_at(keys: &[KeyFrame], frame: u32) -> Vec<(&str, Rectangle)> {
    let spots: std::collections::BTreeSet<&str> = keys.iter().map(|key| key.spot.as_str()).collect();
    let between = |spot| {
        let own = || keys.iter().filter(move |key| key.spot == spot);
        let before = own().filter(|key| key.frame <= frame).max_by_key(|key| key.frame)?;
        let after = own().filter(|key| key.frame >= frame).min_by_key(|key| key.frame)?;
        let share = (frame - before.frame) as f32 / (after.frame - before.frame).max(1) as f32;
        let mix = |side: fn(Rectangle) -> f32| side(before.bounds) + share * (side(after.bounds) - side(before.bounds));
        let (width, height) = (mix(|bounds| bounds.width), mix(|bounds| bounds.height));
        Some((spot, Rectangle { x: mix(|bounds| bounds.x), y: mix(|bounds| bounds.y), width, height }))
    };
    spots.into_iter().filter_map(between).collect()
}

/// The full method, or an ablation of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Variant {
    Crnn,
    CnnAlone,
    LstmAlone,
    NoPreprocessing,
    NoGreyConsistency,
    NoResidual,
}

/// Scores on held-out frames after the reference window. Shares run from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Scores {
    pub frames: u32,
    /// Accuracy, false negatives and false positives, each as a share of all frames, as in the paper.
    pub right: f64,
    pub missed: f64,
    pub false_alarms: f64,
    /// The share of abnormal frames that had an alarm.
    pub recall: Option<f64>,
    /// The longest wait for the first alarm, over the abnormal stretches that got one.
    pub delay_frames: Option<u32>,
    pub delay_seconds: Option<f64>,
    /// Abnormal stretches that never had an alarm.
    pub unnoticed: u32,
    /// Alarms that began on a normal frame, for each hour of normal video.
    pub false_an_hour: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub backend: Backend,
    pub recipe: Recipe,
    pub simulated: bool,
    /// It has seen only our simulator.
    pub ready_made: bool,
    /// Whether whole videos were held out, not blocks of time.
    pub whole_videos: bool,
    pub test: TestScore,
    pub threshold: f64,
    /// At the threshold.
    pub scores: Scores,
    /// Intersection over union of the found and the labelled boxes, on the abnormal frames where any was found.
    pub overlap: Option<f64>,
    /// The baseline: a threshold on the residual's recent minimum, fitted on the training data.
    pub rule: Scores,
    /// The ready-made model on the same frames, where training started from it.
    pub untrained: Option<Scores>,
    pub videos: Vec<Trace>,
    /// The first layer's kernels.
    pub kernels: Png,
    pub notes: Vec<crate::Note>,
}

impl StudyReport for Report {
    fn live_output(&self) -> Option<live::Output<'_>> {
        Some(live::Output::Shell { threshold: self.threshold })
    }

    fn is_ready_made(&self) -> bool {
        self.ready_made
    }
}

impl Report {
    /// Whether the threshold was chosen, perhaps on the very frames behind the scores.
    pub fn is_tuned(&self) -> bool {
        self.threshold != USUAL_THRESHOLD
    }
}

/// One held-out video, frame by frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub file: String,
    pub frames: Vec<Tested>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tested {
    pub frame: u32,
    pub time: f32,
    pub score: f32,
    pub abnormal: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub steps: u32,
    pub rule: Scores,
    pub variants: Vec<(Variant, Scores)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    /// Not judged: the reference is still being taken.
    Reference,
    /// Not judged: the view differs from the reference's.
    Unsettled,
    /// No alarm, but a pale patch in the reference may be a glow.
    Doubtful,
    Normal,
    HotSpot,
}

/// What a model says of one frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrameVerdict {
    pub time: f64,
    pub state: State,
    /// The highest probability of any cell.
    pub score: f32,
    pub spots: Vec<Spot>,
    /// A sparse heat map: each cell's index, and its probability scaled to 255.
    pub heat: Vec<(u16, u8)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spot {
    /// The same from frame to frame, from 1.
    pub number: u32,
    pub bounds: Rectangle,
    /// In the video's pixels.
    pub area: f32,
    /// Lightness above the reference, in L*.
    pub brightness: f32,
}

/// What one pass over a video found.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    /// The player's time of each frame.
    pub times: Vec<f64>,
    /// The part of the video that was watched, and the working picture's size.
    pub shell: Rectangle,
    pub size: [u32; 2],
    /// Each serialised reference, with the first frame that it applies to.
    pub references: Vec<(u32, ByteBuf)>,
    /// The seconds at which the camera moved or the video was cut.
    pub moves: Vec<f64>,
    /// Whether a spot already glowed in a reference.
    pub glows: bool,
    /// The pale patches of the references that may be glows or stains.
    pub doubted: Vec<Rectangle>,
    /// Each row's strongest residual against time.
    pub slice: Png,
}

/// One frame for the player, as RGB. Only `raw` shows more than the shell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    pub raw: ByteBuf,
    pub raw_width: u32,
    pub corrected: ByteBuf,
    pub residual: ByteBuf,
    /// The working pixels that the labels cover.
    pub mask: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    Prepared {
        videos: u32,
        frames: u32,
        abnormal: u32,
    },
    /// The training loss of the final network.
    Loss {
        step: u32,
        loss: f32,
    },
    Kernels(Png),
    /// The next frames of a video that has `frames` in all.
    Verdicts {
        verdicts: Vec<FrameVerdict>,
        frames: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Error {
    NoVideo,
    PaperExport,
    /// It ends before its reference window does, at `needed` seconds.
    ClipTooShort {
        file: String,
        seconds: f64,
        needed: f64,
    },
    BoxOutsideFrame {
        file: String,
        frame: u32,
        width: u32,
        height: u32,
    },
    BoxOutsideShell {
        file: String,
        frame: u32,
    },
    KeyFrameBeyondEnd {
        file: String,
        frame: u32,
        frames: u32,
    },
    BadBox {
        file: String,
        line: u32,
        column: String,
        value: String,
    },
    NoAbnormalFrame,
    NoNormalFrame,
}

impl StudyError for Error {
    fn is_lack_of_labels(&self) -> bool {
        *self == Self::NoAbnormalFrame
    }

    fn is_bad_label_row(&self) -> bool {
        matches!(self, Self::BadBox { .. } | Self::BoxOutsideFrame { .. } | Self::KeyFrameBeyondEnd { .. })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Note {
    GlowInReference {
        file: String,
    },
    Moved {
        file: String,
        seconds: f64,
    },
    /// Only stretches of a long video were used.
    Excerpted {
        file: String,
        used: u32,
        frames: u32,
    },
    /// A spot with one key frame, which therefore lasts one frame.
    LoneKeyFrame {
        file: String,
        spot: String,
    },
}
