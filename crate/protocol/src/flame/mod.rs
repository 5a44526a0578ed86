//! The flame-state study's messages.

mod event;
mod note;
mod settings;

use serde::{Deserialize, Serialize};

pub use self::event::*;
pub use self::note::{Error, Note};
pub use self::settings::*;
use crate::report::StudyReport;
use crate::{
    Augment, Backend, DataKind, FeatureNetwork, FrameRef, GanKind, LabelKind, MediaUse, Recipe, Sampling, SplitKind,
    StudyInputs, TestScore, live,
};

pub(crate) const INPUTS: StudyInputs =
    StudyInputs { media: MediaUse::SampledFrames, labels: LabelKind::Classes, suggested_for: &[DataKind::Pictures] };

/// What a run found. Shares run from 0 to 1, and class numbers index `classes`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub backend: Backend,
    pub recipe: Recipe,
    pub sampling: Sampling,
    pub classes: Vec<String>,
    /// The quick model, handed out while the run goes on.
    pub provisional: bool,
    /// Whether any training frame came from a simulator.
    pub simulated: bool,
    pub split: SplitSummary,
    pub test: TestScore,
    /// Held-out frames, by true class and then by predicted class.
    pub confusion: Vec<Vec<u32>>,
    /// For each class; `None` where no frame of it was held out.
    pub recall: Vec<Option<f64>>,
    /// The held-out frames that it got wrong, most confident first.
    pub mistakes: Vec<Mistake>,
    /// The candidates for the final model, which was then refitted on every labelled frame.
    pub members: Vec<Member>,
    /// The CNN under each augmentation that was tried.
    pub trials: Vec<Trial>,
    pub generation: Option<Generation>,
    #[serde(with = "note")]
    pub notes: Vec<crate::Note>,
}

impl StudyReport for Report {
    fn sampling(&self) -> Option<Sampling> {
        Some(self.sampling)
    }

    fn live_output(&self) -> Option<live::Output<'_>> {
        Some(live::Output::Classes(&self.classes))
    }

    fn is_provisional(&self) -> bool {
        self.provisional
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SplitSummary {
    pub kind: SplitKind,
    pub folds: u32,
    /// Labelled frames in each class.
    pub class_frames: Vec<u32>,
    /// Recordings, groups, blocks or images held out, over all folds.
    pub test_units: u32,
    pub test_frames: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mistake {
    pub frame: FrameRef,
    pub truth: u32,
    pub predicted: u32,
    pub probability: f32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum MemberKind {
    /// Logistic regression on the pixels' principal components.
    Components,
    /// Logistic regression on MobileNet features.
    Pretrained,
    Cnn,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub kind: MemberKind,
    /// Its lookback in seconds; 0 for single frames.
    pub context: f64,
    /// Its share of the blend; 0 where validation left it out.
    pub weight: f64,
    pub validation_accuracy: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Trial {
    pub augment: Augment,
    pub validation_accuracy: f64,
    /// The Brier score, by which trials are chosen; lower is better.
    pub validation_error: f64,
    pub chosen: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Generation {
    pub gan: GanKind,
    pub features: FeatureNetwork,
    /// In the order they were drawn.
    pub batches: Vec<BatchScore>,
}

/// One generated batch against as many real training frames of its class.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BatchScore {
    pub class: u32,
    /// The step of the class's own GAN that drew it.
    pub step: u32,
    /// Images on each side of the comparison.
    pub count: u32,
    pub fid: f64,
    pub kid: f64,
    /// The FID between two sets of real frames, of the same count.
    pub floor: f64,
    pub threshold: f64,
    /// A memorisation check: the median distance to the nearest training frame, divided by the same among training
    /// frames.
    pub novelty: f64,
    /// A mode-collapse check: the batch's pixel spread divided by that of the real frames.
    pub variety: f64,
    pub verdict: BatchVerdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BatchVerdict {
    Accepted,
    /// Its FID is above the threshold.
    TooFar,
    Collapsed,
    Copies,
}

/// The paper's comparison of augmentations, with the CNN alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    pub simulated: bool,
    pub cells: Vec<ComparisonCell>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ComparisonCell {
    pub augment: Augment,
    /// Frames split at random (the paper's B), not in time order (its A).
    pub random: bool,
    /// Test accuracy in each repeat.
    pub accuracies: Vec<f64>,
    pub mean: f64,
    pub deviation: f64,
    pub baseline: f64,
    /// Repeats in which no generated batch passed, so that the CNN saw real frames only.
    pub without_generated: u32,
}

/// One kind of GAN's FID over the last fifth of its training, as the paper compares them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GeneratorScore {
    pub gan: GanKind,
    pub features: FeatureNetwork,
    pub count: u32,
    pub minimum: f64,
    pub mean: f64,
    pub floor: f64,
    pub samples: Vec<crate::Png>,
}

/// One sampled frame's class probabilities, in the order of the report's classes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    pub class: u32,
    pub probabilities: Vec<f32>,
}

/// A label for an unlabelled frame, which is named by its source's place in the request and its own place there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub source: u32,
    pub frame: u32,
    pub label: String,
    /// From 0 to 1.
    pub certainty: f32,
}
