//! What a study is given for a run, and what it gives back.

use serde::{Deserialize, Serialize};

use crate::{Checkpoint, Findings, Note, Recipe, SourceInfo, TableFile, TrainedModel};

/// What a run is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Goal {
    Train,
    /// The paper's comparisons.
    Compare,
    /// The DCGAN beside a plain GAN and an LSGAN.
    CompareGenerators,
}

/// Everything that a run needs besides the bytes of its frame packs and tables.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunOrder {
    pub goal: Goal,
    pub recipe: Recipe,
    pub sources: Vec<SourceInfo>,
    pub tables: Vec<TableFile>,
    pub notes: Vec<Note>,
    pub checkpoints: Vec<Checkpoint>,
    /// What [`crate::SpeedTest::STANDARD`] measured on this path, for the first estimate of the time left.
    pub step_seconds: Option<f64>,
}

impl RunOrder {
    /// Whether any of its files came from a simulator.
    pub fn is_simulated(&self) -> bool {
        self.sources.iter().any(|source| source.simulated) || self.tables.iter().any(|table| table.simulated)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum RunResult {
    Model(Box<TrainedModel>),
    Findings(Findings),
}
