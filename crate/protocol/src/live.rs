//! The live monitor's messages.

use serde::{Deserialize, Serialize};

use crate::Report;
use crate::spot::{Rectangle, Spot};

/// Why there is no reliable reading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    /// No frame has been judged for a while.
    NoPicture,
    Black,
    /// One colour throughout, as a capture card shows without a signal.
    Blank,
    Frozen,
    /// Unlike what the model learned from.
    Unfamiliar,
    /// These three are the hot-spot study's states of the same names.
    Reference,
    Unsettled,
    Doubtful,
}

/// Which kind of [`Finding`] a model gives, and what is needed to show it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Output<'a> {
    Classes(&'a [String]),
    Shell { threshold: f64 },
    Value { target: &'a str, unit: Option<&'a str> },
}

/// What a model finds in a frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Finding {
    /// Each class's probability.
    State(Vec<f32>),
    Shell(Shell),
    Value(Value),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shell {
    pub alarm: bool,
    pub score: f32,
    pub spots: Vec<Spot>,
    /// The warm cells of a grid of `cells` over the watched part, as in a verdict.
    pub heat: Vec<(u16, u8)>,
    pub cells: [u32; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Value {
    pub value: f64,
    /// The half-width of the 90% interval.
    pub half_width: f64,
    /// Whether the value lies outside the range of the training readings.
    pub is_outside: bool,
}

/// What became of one frame. Rectangles are in its pixels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// When the frame reached the page, in seconds on the page's clock.
    pub arrived: f64,
    pub size: [u32; 2],
    /// The part that the model reads.
    pub watched: Rectangle,
    /// Pale patches of a shell's reference that may be glows.
    pub doubted: Vec<Rectangle>,
    pub outcome: Result<Finding, Fault>,
}

/// Whether a model can work from one camera alone.
pub fn suits(report: &Report) -> bool {
    report.live_output().is_some()
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Error {
    /// The browser, or this address, offers no camera or window.
    NoCapture,
    CameraRefused,
    NoCamera,
    CameraBusy,
    CameraLost,
    SharingRefused,
    SharingEnded,
    Unplayable {
        file: String,
    },
    FileEnded {
        file: String,
    },
    /// The model needs a table or several bands, or holds no measure of what its pictures looked like.
    UnsuitedModel,
    NothingToSend,
}
