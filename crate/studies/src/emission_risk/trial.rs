//! One fold's work: a GAN, and a forest for each way of training, all from the fold's training rows alone.

use emberlens_neural::ComputeDevice;
use emberlens_protocol::Result;
use emberlens_protocol::risk::ImbalanceStrategy;
use emberlens_stats::Matrix;
use emberlens_stats::forest::ForestParams;
use emberlens_tables::Preparation;
use serde::{Deserialize, Serialize};

use super::screening::{GanSchedule, ValidatedGan};
use super::strategy::Rows;
use crate::thinned;

const MAX_ROWS_SHUFFLED: usize = 120;

/// A strategy, with the multiple of the usual number of virtual rows.
pub type Arm = (ImbalanceStrategy, f64);

#[derive(Serialize, Deserialize)]
pub struct FoldTrial {
    pub preparation: Preparation,
    pub train: Rows,
    pub test: Rows,
    pub arms: Vec<Arm>,
    pub schedule: GanSchedule,
    pub growth: ForestParams,
    pub wants_importance: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub probabilities: Matrix,
    /// By the names of the fold's own inputs.
    pub importance: Vec<(String, f64)>,
}

impl FoldTrial {
    /// One outcome an arm. These networks are far too small for a GPU to be faster.
    pub async fn outcomes(self) -> Result<Vec<Outcome>> {
        let Self { preparation, train, test, arms, schedule, growth, wants_importance } = self;
        let device = ComputeDevice::cpu();
        let gan = match arms.iter().any(|arm| arm.0.is_virtual()) {
            true => {
                let mut trainer = ValidatedGan::trainer(&device, &train, &preparation, schedule);
                trainer.train_to(schedule.max_steps).await?;
                Some(trainer.objective)
            }
            false => None,
        };
        let shuffled = test.select(&thinned(&Vec::from_iter(0..test.classes.len()), MAX_ROWS_SHUFFLED));
        let mut outcomes = Vec::new();
        for (strategy, amount) in arms {
            let generated = match gan.as_ref().filter(|_| strategy.is_virtual()) {
                Some(gan) => Some(gan.screen(&train.classes_to_generate(strategy, amount), growth.seed).await.rows),
                None => None,
            };
            let rows = train.augmented(strategy, generated.as_ref(), &preparation, growth.seed);
            let forest =
                rows.grow(ForestParams { balanced: strategy == ImbalanceStrategy::ClassWeights, ..growth.clone() });
            let importance = wants_importance
                .then(|| forest.importance(&shuffled.features, &shuffled.classes, &preparation.spans(), growth.seed));
            outcomes.push(Outcome {
                probabilities: forest.predict(&test.features),
                importance: preparation.inputs().into_iter().zip(importance.unwrap_or_default()).collect(),
            });
        }
        Ok(outcomes)
    }
}
