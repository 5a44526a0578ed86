//! The study's work that any worker can take.

use emberlens_neural::ComputeDevice;
use emberlens_stats::Matrix;
use emberlens_stats::pca::Pca;
use serde::{Deserialize, Serialize};

pub use super::heads::HeadSearch;
use super::heads::ValidatedHead;
use crate::job::Task;

crate::job::tasks!(FlameState {
    FitPca(FitPca),
    HeadSearch(HeadSearch),
});

#[derive(Serialize, Deserialize)]
pub struct FitPca {
    pub rows: Matrix,
    pub components: usize,
}

impl Task for FitPca {
    type Reply = Pca;

    async fn run(self, _: &ComputeDevice) -> Self::Reply {
        Pca::fit(self.rows, self.components)
    }
}

impl Task for HeadSearch {
    type Reply = Vec<ValidatedHead>;

    async fn run(self, _: &ComputeDevice) -> Self::Reply {
        self.best_heads()
    }
}
