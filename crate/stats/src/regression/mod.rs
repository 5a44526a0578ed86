//! Regression: ridge and LSSVR, cross-validated for a whole grid of penalties at once.

pub mod errors;
mod logarithm;
mod lssvr;
mod moments;
mod nonnegative;
mod ridge;
mod spectrum;
pub mod spikes;
pub mod tuning;
mod width;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::logarithm::LogTransform;
pub use self::lssvr::{Lssvr, Trial};
pub use self::nonnegative::{Nmf, blend_weights, inverse_error_weights};
pub use self::ridge::Ridge;
pub use self::width::WidthByLevel;
use crate::Matrix;

/// Penalties whose errors lie within this share of the least count as equal, and the strongest of them wins.
const TIE_TOLERANCE: f64 = 0.005;

/// A row's fold assignment, for at most eight folds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Role {
    /// The fold that predicts it.
    pub fold: u8,
    /// A bit mask of the folds that may not train on the row: its own fold, and any fold in whose gap it lies.
    pub hidden: u8,
}

impl Role {
    pub fn is_hidden_from(self, fold: usize) -> bool {
        self.hidden >> fold & 1 == 1
    }
}

/// Training rows, with their fold assignments.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Problem {
    /// Shared, since many trials wait for a worker at once.
    pub rows: Arc<Matrix>,
    pub target: Vec<f32>,
    /// Above zero.
    pub weights: Vec<f32>,
    pub roles: Vec<Role>,
}

/// A model fitted on all rows, with the out-of-fold predictions from its cross-validation.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CrossValidated<Model> {
    pub model: Model,
    pub held_out: Vec<f32>,
    /// The weighted mean square of the held-out errors.
    pub error: f64,
    pub penalty: f64,
}

impl<Model> CrossValidated<Model> {
    pub fn map<Other>(self, change: impl FnOnce(Model) -> Other) -> CrossValidated<Other> {
        CrossValidated { model: change(self.model), held_out: self.held_out, error: self.error, penalty: self.penalty }
    }
}

/// At most `most` of the numbers below `count`, evenly spread.
pub fn spread(count: usize, most: usize) -> impl Iterator<Item = usize> + Clone {
    let kept = count.min(most) as u64;
    (0..kept).map(move |rank| ((2 * rank + 1) * count as u64 / (2 * kept)) as usize)
}

impl Problem {
    pub fn folds(&self) -> usize {
        self.roles.iter().map(|role| usize::from(role.fold) + 1).max().unwrap_or(0)
    }

    pub fn select(&self, kept: impl Iterator<Item = usize> + Clone) -> Self {
        Self {
            rows: self.rows.select(kept.clone()).into(),
            target: kept.clone().map(|row| self.target[row]).collect(),
            weights: kept.clone().map(|row| self.weights[row]).collect(),
            roles: kept.map(|row| self.roles[row]).collect(),
        }
    }

    pub fn thinned(&self, most: usize) -> Self {
        self.select(spread(self.target.len(), most))
    }

    /// The weighted mean square of the predictions' errors.
    pub fn error(&self, predictions: &[f32]) -> f64 {
        let squares =
            predictions.iter().zip(&self.target).map(|(predicted, truth)| f64::from(predicted - truth).powi(2));
        let total: f64 = squares.zip(&self.weights).map(|(square, &weight)| square * f64::from(weight)).sum();
        total / self.weights.iter().copied().map(f64::from).sum::<f64>()
    }

    /// The weighted mean of the target, as a model.
    pub fn mean(&self) -> CrossValidated<f32> {
        let over = |is_used: &dyn Fn(Role) -> bool| {
            let used = (0..self.target.len()).filter(|&row| is_used(self.roles[row]));
            let (sum, total) = used.fold((0.0, 1e-12), |(sum, total), row| {
                let weight = f64::from(self.weights[row]);
                (sum + weight * f64::from(self.target[row]), total + weight)
            });
            (sum / total) as f32
        };
        let by_fold: Vec<f32> = (0..self.folds()).map(|fold| over(&|role| !role.is_hidden_from(fold))).collect();
        let held_out: Vec<f32> = self.roles.iter().map(|role| by_fold[usize::from(role.fold)]).collect();
        CrossValidated { model: over(&|_| true), error: self.error(&held_out), held_out, penalty: 0.0 }
    }

    /// Picks the penalty with the best out-of-fold predictions, and calls `fit` with it. Penalties are in ascending
    /// order.
    fn choose<Model>(
        &self,
        penalties: &[f64],
        mut held_out: Vec<Vec<f32>>,
        fit: impl FnOnce(f64) -> Model,
    ) -> CrossValidated<Model> {
        let errors: Vec<f64> = held_out.iter().map(|predictions| self.error(predictions)).collect();
        let least = errors.iter().copied().fold(f64::INFINITY, f64::min);
        let best = errors.iter().rposition(|&error| error <= least * (1.0 + TIE_TOLERANCE)).unwrap_or(errors.len() - 1);
        let penalty = penalties[best];
        CrossValidated { model: fit(penalty), held_out: held_out.swap_remove(best), error: errors[best], penalty }
    }
}
