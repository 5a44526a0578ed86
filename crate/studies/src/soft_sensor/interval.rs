//! The 90% interval around a prediction.

use emberlens_onnx::Value;
use emberlens_stats::regression::WidthByLevel;
use emberlens_stats::regression::errors::{conformal_half_width, worst_half_width};
use serde::{Deserialize, Serialize};

/// The standard deviations on either side of a normal distribution's middle 90%.
const NORMAL_QUANTILE: f64 = 1.645;
const PERIODS: usize = 5;
/// Errors of rows with estimated inputs are left out, unless that would leave fewer than this.
const MIN_ERRORS: usize = 12;

/// A held-out prediction's error, in the target's unit.
#[derive(Clone, Copy)]
pub struct Residual {
    pub predicted: f64,
    pub error: f64,
    pub unit: usize,
    /// Whether estimated inputs added little to it. Their share of an interval is worked out row by row.
    pub is_healthy: bool,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Interval {
    /// At an average level and with healthy inputs.
    #[serde(rename = "reach")]
    pub half_width: f64,
    #[serde(default)]
    width: WidthByLevel,
}

impl Interval {
    /// Residuals are in the order of their samples.
    pub fn fit(mut residuals: Vec<Residual>, is_in_time: bool) -> Self {
        if residuals.iter().filter(|residual| residual.is_healthy).count() >= MIN_ERRORS {
            residuals.retain(|residual| residual.is_healthy);
        }
        let (levels, mut errors, units): (Vec<_>, Vec<_>, Vec<_>) =
            residuals.iter().map(|residual| (residual.predicted, residual.error, residual.unit)).collect();
        let width = WidthByLevel::fit(&levels, &errors, &units);
        errors.iter_mut().zip(levels).for_each(|(error, level)| *error /= width.factor(level));
        let periods = Vec::from_iter((0..errors.len()).map(|index| index * PERIODS / errors.len()));
        Self {
            half_width: conformal_half_width(&errors, &units).max(if is_in_time {
                worst_half_width(&errors, &periods)
            } else {
                0.0
            }),
            width,
        }
    }

    /// `added_error` is the squared error that estimated inputs add, in the square of the target's unit.
    pub fn half_width(&self, value: f64, added_error: f64) -> f64 {
        (self.half_width * self.width.factor(value)).hypot(NORMAL_QUANTILE * added_error.sqrt())
    }

    /// [`Self::half_width`] as ONNX.
    pub fn onnx<'g>(&self, values: Value<'g>, added_errors: Value<'g>) -> Value<'g> {
        ((self.width.onnx(values) * self.half_width).squared() + added_errors * NORMAL_QUANTILE.powi(2)).map("Sqrt")
    }

    /// Whether its width depends on the level.
    pub fn varies(&self) -> bool {
        self.width != WidthByLevel::default()
    }
}
