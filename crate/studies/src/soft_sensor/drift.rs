//! The levels and ranges of a training period, against which later samples are judged.

use emberlens_ordering::quantile;
use emberlens_protocol::sensor::Drift;
use emberlens_stats::scores::{ClusteredMean, deviation, mean};
use serde::{Deserialize, Serialize};

/// In standard deviations of the training period.
const NOTABLE_SHIFT: f64 = 0.25;
/// A shift must also be this many standard errors, with each of so many stretches of the later period as one draw.
const STANDARD_ERRORS: f64 = 2.0;
const STRETCHES: usize = 20;
const MAX_NAMED: usize = 8;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ColumnSummary {
    pub name: String,
    pub mean: f64,
    pub deviation: f64,
    /// The range from the 0.1% to the 99.9% quantile.
    low: f64,
    high: f64,
}

impl ColumnSummary {
    /// `None` where there is no value.
    pub fn new(name: &str, values: &[f64]) -> Option<Self> {
        let values: Vec<f64> = values.iter().copied().filter(|value| value.is_finite()).collect();
        values.first()?;
        let [low, lower, upper, high] = [0.001, 0.02, 0.98, 0.999].map(|share| quantile(values.clone(), share));
        let margin = if upper > lower { upper - lower } else { f64::INFINITY };
        let winsorised = Vec::from_iter(values.iter().map(|value| value.clamp(lower - margin, upper + margin)));
        let (low, high) = (low.max(lower - margin), high.min(upper + margin));
        Some(Self {
            name: name.into(),
            mean: mean(winsorised.iter().copied()),
            deviation: deviation(&winsorised),
            low,
            high,
        })
    }

    /// With a margin of 5% of the range.
    pub fn holds(&self, value: f64) -> bool {
        let margin = (self.high - self.low) / 20.0;
        (self.low - margin..=self.high + margin).contains(&value)
    }

    fn drift(&self, later: &[f64]) -> Option<Drift> {
        let own = Self::new("", later)?;
        let later = Vec::from_iter(
            later.iter().filter(|value| value.is_finite()).map(|value| value.max(own.low).min(own.high)),
        );
        let stretches = Vec::from_iter((0..later.len()).map(|index| index * STRETCHES / later.len()));
        let ClusteredMean { mean: after, variance, .. } = ClusteredMean::new(&later, &stretches);
        let change = after - self.mean;
        let shift = change / self.deviation;
        let is_clear = later.len() >= STRETCHES && change.abs() > STANDARD_ERRORS * variance.sqrt();
        let drift = Drift { name: self.name.clone(), before: self.mean, after, shift };
        (is_clear && shift.is_finite() && shift.abs() >= NOTABLE_SHIFT).then_some(drift)
    }
}

/// The target's drift first, if it has any, then the largest.
pub fn drifts(gauges: &[ColumnSummary], later: &[(String, Vec<f64>)], target: &str) -> Vec<Drift> {
    let drift = |(name, values): &(String, Vec<f64>)| gauges.iter().find(|gauge| gauge.name == *name)?.drift(values);
    let mut drifts: Vec<Drift> = later.iter().filter_map(drift).collect();
    let rank = |drift: &Drift| if drift.name == target { f64::INFINITY } else { drift.shift.abs() };
    drifts.sort_by(|a, b| rank(b).total_cmp(&rank(a)));
    drifts.truncate(MAX_NAMED);
    drifts
}
