use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::registry::with_study_variants;
use crate::{Backend, Report, for_each_study};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Prepare,
    Generate,
    Select,
    Fit,
}

for_each_study!(with_study_variants {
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
        /// Usable while the run goes on.
        QuickModel(Box<TrainedModel>),
        /// A training step of the main network, which is the first one trained for the final model.
        MainStep {
            step: u32,
            steps: u32,
        },
        /// Replaces any earlier checkpoint of the same key. Handing the latest of each to a new run resumes it.
        Checkpoint(Checkpoint),
        /// `None` while no frame comes.
        Live(Option<Box<crate::live::Reading>>),
    }
});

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
