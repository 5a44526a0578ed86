use emberlens_onnx::{Kind, Value};
use serde::{Deserialize, Serialize};

use super::{Problem, Validated};

/// How far the logarithm's zero lies below the lowest reading, in standard deviations.
const MARGIN: f32 = 3.0;

/// A gentle logarithm of a standardised target. Emissions grow by factors, and err most where they are highest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Logarithm {
    /// From its zero to the target's mean, where its slope is 1.
    reach: f32,
    /// No prediction lies above this, since an exponential soon runs away.
    ceiling: f32,
}

impl Logarithm {
    /// Spikes have no say.
    pub fn of(problem: &Problem) -> Self {
        let sound = problem.target.iter().zip(&problem.weights).filter(|pair| *pair.1 > 0.5).map(|pair| *pair.0);
        let (low, high) = sound.fold((0.0, 0.0), |(low, high), value| (value.min(low), value.max(high)));
        Self { reach: MARGIN - low, ceiling: high + 1.0 }
    }

    pub fn warp(self, problem: &Problem) -> Problem {
        let warp = |value: &f32| self.reach * (value / self.reach).max(-0.9).ln_1p();
        Problem { target: problem.target.iter().map(warp).collect(), ..problem.clone() }
    }

    pub fn restore(self, warped: Vec<f32>) -> Vec<f32> {
        warped.into_iter().map(|value| (self.reach * (value / self.reach).exp_m1()).min(self.ceiling)).collect()
    }

    /// [`Self::restore`] as ONNX.
    pub fn onnx(self, warped: Value) -> Value {
        let reach = f64::from(self.reach);
        (((warped.cast(Kind::F64) / reach).map("Exp") - 1.0) * reach).min(f64::from(self.ceiling)).cast(Kind::F32)
    }

    /// A model of the warped problem, judged on the problem itself.
    pub fn judge<Model>(self, problem: &Problem, validated: Validated<Model>) -> Validated<Model> {
        let held_out = self.restore(validated.held_out);
        Validated { error: problem.error(&held_out), held_out, ..validated }
    }
}
