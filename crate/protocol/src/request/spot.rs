//! The hot-spot study's requests.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use web_sys::Blob;

use super::attachment;
use super::runs::PreparedVideo;
use crate::spot::{self, Settings, View};
use crate::{Recipe, SourceInfo, TrainedModel};

requests!(Route::Spot {
    Simulate -> SourceInfo,
    Reduce -> PreparedVideo,
    Survey -> spot::Survey,
    Render -> Vec<View>,
    Monitor -> spot::Survey,
    SetThreshold -> TrainedModel,
});

#[derive(Serialize, Deserialize)]
pub struct Video {
    pub info: SourceInfo,
    /// `None` for a simulated video, whose frames are drawn whenever they are wanted.
    #[serde(with = "attachment")]
    pub file: Option<Blob>,
}

/// A labelled recording of the example.
#[derive(Serialize, Deserialize)]
pub struct Simulate {
    pub seed: u32,
}

/// The frames of a video that training reads, at the working size.
#[derive(Serialize, Deserialize)]
pub struct Reduce {
    pub video: Video,
    pub settings: Settings,
    /// How many videos share the run's budget of frames.
    pub videos: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Survey {
    pub video: Video,
    pub recipe: Recipe,
}

/// Frames for the player.
#[derive(Serialize, Deserialize)]
pub struct Render {
    pub video: Video,
    pub settings: Settings,
    /// One of a survey's references. Without it, only the raw pictures are drawn.
    pub reference: Option<ByteBuf>,
    /// Each frame's number and the player's time.
    pub frames: Vec<(u32, f64)>,
}

/// Runs a model over a video. Its verdicts come as events.
#[derive(Serialize, Deserialize)]
pub struct Monitor {
    pub video: Video,
    #[serde(with = "attachment")]
    pub model: Blob,
    /// A shell or a reference window here takes the place of the model's.
    pub marked: Settings,
}

#[derive(Serialize, Deserialize)]
pub struct SetThreshold {
    #[serde(with = "attachment")]
    pub model: Blob,
    pub threshold: f64,
}
