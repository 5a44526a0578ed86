//! Work for a leader and its helpers.

use serde::{Deserialize, Serialize};
use web_sys::MessagePort;

use super::{FramePack, TableSource, attachment, spot};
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

#[derive(Clone, Serialize, Deserialize)]
pub enum TrainingData {
    /// The project's sampled frames and tables, as they are.
    Samples {
        packs: Vec<FramePack>,
        tables: Vec<TableSource>,
    },
    Spot(spot::TrainingData),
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
