//! The flame-state study's requests.

use serde::{Deserialize, Serialize};
use web_sys::Blob;

use super::{FramePack, attachment};
use crate::flame::{Prediction, Proposal};
use crate::{Png, Sampling};

requests!(Route::Flame {
    Simulate -> FramePack,
    Predict -> Vec<Vec<Prediction>>,
    Propose -> Vec<Proposal>,
    OcclusionMap -> Vec<f32>,
    Generate -> Vec<Png>,
});

/// One recording of the example.
#[derive(Serialize, Deserialize)]
pub struct Simulate {
    pub seed: u32,
    pub recording: u32,
    pub sampling: Sampling,
}

/// The reply has a prediction for each frame of each pack.
#[derive(Serialize, Deserialize)]
pub struct Predict {
    #[serde(with = "attachment")]
    pub model: Blob,
    pub packs: Vec<FramePack>,
}

/// Labels for the frames that have none.
#[derive(Serialize, Deserialize)]
pub struct Propose {
    pub packs: Vec<FramePack>,
}

/// How much covering each patch of a frame changes the odds of a class.
#[derive(Serialize, Deserialize)]
pub struct OcclusionMap {
    #[serde(with = "attachment")]
    pub model: Blob,
    pub pack: FramePack,
    pub frame: u32,
    pub class: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Generate {
    #[serde(with = "attachment")]
    pub model: Blob,
    pub class: String,
    pub count: u32,
}
