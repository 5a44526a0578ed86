use emberlens_onnx::{Kind, Value};
use serde::{Deserialize, Serialize};

use super::{CrossValidated, Problem};

/// How far the logarithm's pole lies below the lowest reading, in standard deviations.
const MARGIN: f32 = 3.0;

/// A shifted log transform of a standardised target. Emissions change by factors, and their errors are largest where
/// they are highest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogTransform {
    /// The distance from the pole to the target's mean, where the slope is 1.
    #[serde(rename = "reach")]
    offset: f32,
    /// No prediction lies above this, since an exponential soon runs away.
    ceiling: f32,
}

impl LogTransform {
    /// Rows that were down-weighted as outliers are ignored.
    pub fn of(problem: &Problem) -> Self {
        let inliers = problem.target.iter().zip(&problem.weights).filter(|pair| *pair.1 > 0.5).map(|pair| *pair.0);
        let (low, high) = inliers.fold((0.0, 0.0), |(low, high), value| (value.min(low), value.max(high)));
        Self { offset: MARGIN - low, ceiling: high + 1.0 }
    }

    pub fn warp(self, problem: &Problem) -> Problem {
        let warp = |value: &f32| self.offset * (value / self.offset).max(-0.9).ln_1p();
        Problem { target: problem.target.iter().map(warp).collect(), ..problem.clone() }
    }

    pub fn restore(self, warped: Vec<f32>) -> Vec<f32> {
        warped.into_iter().map(|value| (self.offset * (value / self.offset).exp_m1()).min(self.ceiling)).collect()
    }

    /// [`Self::restore`] as ONNX.
    pub fn onnx(self, warped: Value) -> Value {
        let offset = f64::from(self.offset);
        (((warped.cast(Kind::F64) / offset).map("Exp") - 1.0) * offset).min(f64::from(self.ceiling)).cast(Kind::F32)
    }

    /// Scores a model of the transformed target on the original scale.
    pub fn judge<Model>(self, problem: &Problem, validated: CrossValidated<Model>) -> CrossValidated<Model> {
        let held_out = self.restore(validated.held_out);
        CrossValidated { error: problem.error(&held_out), held_out, ..validated }
    }
}
