//! Work for a leader and its helpers.

use serde::{Deserialize, Serialize};
use web_sys::{Blob, MessagePort};

use super::{FramePack, TableSource, attachment};
use crate::{Checkpoint, Goal, Note, Recipe, RunOrder, RunResult, SourceInfo, SpeedTest, TableFile, Timing};

requests!(Route::Runs {
    Run -> RunResult,
    Benchmark -> Timing,
    Help -> (),
    SetPaused -> (),
});

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub setup: RunSetup,
    pub data: TrainingData,
    #[serde(with = "attachment")]
    pub helpers: Vec<MessagePort>,
}

/// A [`RunOrder`] without its data.
#[derive(Serialize, Deserialize)]
pub struct RunSetup {
    pub goal: Goal,
    pub recipe: Recipe,
    pub notes: Vec<Note>,
    pub checkpoints: Vec<Checkpoint>,
    pub step_seconds: Option<f64>,
}

impl RunSetup {
    pub fn into_order(self, sources: Vec<SourceInfo>, tables: Vec<TableFile>) -> RunOrder {
        let Self { goal, recipe, notes, checkpoints, step_seconds } = self;
        RunOrder { goal, recipe, sources, tables, notes, checkpoints, step_seconds }
    }
}

/// A study uses sampled frames or whole videos, and never both.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct TrainingData {
    pub packs: Vec<FramePack>,
    pub videos: Vec<PreparedVideo>,
    pub tables: Vec<TableSource>,
    /// The model file that training starts from.
    #[serde(with = "attachment")]
    pub initial_model: Option<Blob>,
}

/// What one of a study's own requests made of a whole video. Only that study reads the bytes.
#[derive(Clone, Serialize, Deserialize)]
pub struct PreparedVideo {
    pub info: SourceInfo,
    #[serde(with = "attachment")]
    pub blob: Blob,
}

#[derive(Serialize, Deserialize)]
pub struct Benchmark {
    pub test: SpeedTest,
    #[serde(with = "attachment")]
    pub helpers: Vec<MessagePort>,
}

/// Has a worker do the jobs that a leader sends it, for as long as it lives.
#[derive(Serialize, Deserialize)]
pub struct Help {
    #[serde(with = "attachment")]
    pub leader: MessagePort,
}

#[derive(Serialize, Deserialize)]
pub struct SetPaused(pub bool);
