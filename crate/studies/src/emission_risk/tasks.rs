//! The study's work that any worker can take.

use emberlens_neural::ComputeDevice;
use emberlens_protocol::Result;
use emberlens_stats::Matrix;
use emberlens_stats::forest::{Forest, ForestParams};
use serde::{Deserialize, Serialize};

use super::strategy::Rows;
pub use super::trial::FoldTrial;
use super::trial::Outcome;
use crate::job::Task;

crate::job::tasks!(EmissionRisk {
    FoldTrial(FoldTrial),
    GrowClassifier(GrowClassifier),
    Tsne(Tsne),
});

impl Task for FoldTrial {
    type Reply = Result<Vec<Outcome>>;

    async fn run(self, _: &ComputeDevice) -> Self::Reply {
        self.outcomes().await
    }
}

#[derive(Serialize, Deserialize)]
pub struct GrowClassifier {
    pub rows: Rows,
    pub growth: ForestParams,
}

impl Task for GrowClassifier {
    type Reply = Forest;

    async fn run(self, _: &ComputeDevice) -> Self::Reply {
        self.rows.grow(self.growth)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Tsne(pub Matrix);

impl Task for Tsne {
    type Reply = Vec<[f32; 2]>;

    async fn run(self, _: &ComputeDevice) -> Self::Reply {
        emberlens_stats::tsne::embed(&self.0)
    }
}
