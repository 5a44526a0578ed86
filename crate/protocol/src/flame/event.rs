//! What a flame-state run shows as it goes.

use serde::{Deserialize, Serialize};

use super::{BatchScore, SplitSummary};
use crate::{Augment, FrameRef, GanKind, Png};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    Prepared {
        classes: Vec<String>,
        split: SplitSummary,
    },
    /// Rows of a real frame followed by its classic augmentations.
    AugmentationPreview(Vec<Vec<Png>>),
    GanLoss {
        gan: GanId,
        step: u32,
        steps: u32,
        generator: f32,
        discriminator: f32,
    },
    /// Samples from a fixed noise vector, as training goes on. Only the latest matters.
    GanSamples {
        gan: GanId,
        step: u32,
        pictures: Vec<Png>,
    },
    GanFid {
        gan: GanId,
        step: u32,
        fid: f64,
        floor: f64,
    },
    Batch {
        score: BatchScore,
        images: Vec<GeneratedImage>,
    },
    /// The training loss of a CNN on the way to the final model, not of those that only serve the score.
    CnnLoss {
        augment: Augment,
        refit: bool,
        step: u32,
        steps: u32,
        loss: f32,
    },
}

/// Which of the GANs on show an event is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct GanId {
    pub kind: GanKind,
    /// `None` for the coarse GAN, which learns from every class.
    pub class: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GeneratedImage {
    pub picture: Png,
    /// The training frame that it is closest to, as the networks see that frame.
    pub nearest_picture: Png,
    pub nearest: FrameRef,
}
