use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{Augment, Backend, BatchScore, FrameRef, GanKind, Png, Report, SplitSummary};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Prepare,
    Generate,
    Select,
    Fit,
}

/// What a run says as it goes. Stages overlap, since the workers serve several networks at once.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    /// First, and again after each restart from checkpoints, when earlier events may repeat.
    Started {
        backend: Backend,
        workers: u32,
    },
    /// Steps done in a stage, over all its networks. `fraction` is the share of the whole run's work.
    Progress {
        stage: Stage,
        step: u32,
        steps: u32,
        fraction: f64,
        seconds_left: Option<f64>,
    },
    Prepared {
        classes: Vec<String>,
        split: SplitSummary,
    },
    /// Rows of a real frame followed by its classic augmentations.
    AugmentationPreview(Vec<Vec<Png>>),
    /// Usable while the run goes on.
    QuickModel(Box<TrainedModel>),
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
    /// A training step of the main network, which is the first one trained for the final model.
    MainStep {
        step: u32,
        steps: u32,
    },
    /// Replaces any earlier checkpoint of the same key. Handing the latest of each to a new run resumes it.
    Checkpoint(Checkpoint),
    Risk(crate::risk::Event),
    Sensor(crate::sensor::Event),
    Spot(crate::spot::Event),
    /// `None` while no frame comes.
    Live(Option<Box<crate::live::Reading>>),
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    pub key: String,
    pub state: ByteBuf,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrainedModel {
    pub report: Report,
    /// The model file, which holds the report too.
    pub file: ByteBuf,
}
