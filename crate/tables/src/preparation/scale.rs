//! How one numeric input becomes a feature, and back.

use emberlens_ordering::nearest_quantile;
use serde::{Deserialize, Serialize};

use crate::read::LARGEST;
use crate::statistics::{distinct_up_to, range};

const MAX_DECIMALS: u8 = 15;
/// In standard deviations.
const NEGLIGIBLE: f64 = 1e-3;
/// An outlier is separated from the other values by an empty gap of this many times their range.
const SPIKE_GAP: f64 = 4.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Scale {
    /// The training range, without spikes.
    pub low: f64,
    pub high: f64,
    /// Values are clipped to these.
    floor: f64,
    ceiling: f64,
    pub median: f64,
    pub mean: f64,
    /// 0 for a constant.
    pub deviation: f64,
    decimals: u8,
    /// How many training cells were missing, and how many were clipped.
    pub filled: u32,
    pub clipped: u32,
}

pub fn is_known(value: f64) -> bool {
    value.abs() < LARGEST
}

impl Scale {
    pub fn fit(cells: impl ExactSizeIterator<Item = f64>) -> Scale {
        let rows = cells.len();
        let mut values: Vec<f64> = cells.filter(|&value| is_known(value)).collect();
        let (least, most) = range(values.iter().copied()).unwrap_or_default();
        let (low, high) = without_spikes(&mut values).unwrap_or((least, most));
        // A clipped spike stays the most extreme value. Where none was seen, there is room for drift.
        let room = |has_spikes: bool| (high - low) * if has_spikes { 0.5 } else { 3.0 };
        let (floor, ceiling) = (low - room(least < low), high + room(most > high));
        let median = nearest_quantile(&mut values, 0.5).unwrap_or(0.0);
        let offsets = || values.iter().map(|value| value.clamp(floor, ceiling) - median);
        let count = values.len().max(1) as f64;
        let shift = offsets().sum::<f64>() / count;
        let variance = offsets().map(|offset| (offset - shift).powi(2)).sum::<f64>() / count;
        let mut decimals = 0;
        for &value in &values {
            while decimals < MAX_DECIMALS && (rounded(value, decimals) - value).abs() > 1e-14 * value.abs() {
                decimals += 1;
            }
        }
        Scale {
            low,
            high,
            floor,
            ceiling,
            median,
            mean: median + shift,
            deviation: variance.sqrt(),
            decimals,
            filled: (rows - values.len()) as u32,
            clipped: values.iter().filter(|value| !(low..=high).contains(value)).count() as u32,
        }
    }

    pub fn feature(&self, value: f64) -> f32 {
        // An exported model is handed 32-bit cells. Where that loses nothing of note, this one reads the same, so that
        // both fall on one side of a forest's threshold.
        let narrow = f64::from(value as f32);
        let value = if (narrow - value).abs() < NEGLIGIBLE * self.deviation { narrow } else { value };
        let value = if is_known(value) { value.max(self.floor).min(self.ceiling) } else { self.median };
        if self.deviation > 0.0 { ((value - self.mean) / self.deviation) as f32 } else { 0.0 }
    }

    /// The floor, ceiling, median, mean and divisor of [`Self::feature`].
    pub fn terms(&self) -> [f64; 5] {
        let divisor = if self.deviation > 0.0 { self.deviation } else { f64::INFINITY };
        [self.floor, self.ceiling, self.median, self.mean, divisor]
    }

    pub fn value(&self, feature: f32) -> f64 {
        if feature.is_finite() { self.mean + self.deviation * f64::from(feature) } else { self.median }
    }

    pub fn snapped(&self, feature: f32) -> f32 {
        self.feature(rounded(self.value(feature), self.decimals).max(self.low).min(self.high))
    }

    pub fn cell(&self, feature: f32) -> String {
        // A feature has seven digits, whose rounding must not carry a value at its bound past it.
        let bound = [self.low, self.high].into_iter().find(|&bound| self.feature(bound) == feature);
        let value = bound.unwrap_or_else(|| rounded(self.value(feature), self.decimals)) + 0.0;
        if self.decimals < MAX_DECIMALS {
            format!("{value:.0$}", usize::from(self.decimals))
        } else {
            value.to_string()
        }
    }

    pub fn is_sound(&self) -> bool {
        let numbers = [self.floor, self.low, self.median, self.high, self.ceiling];
        numbers.iter().chain([&self.mean, &self.deviation]).all(|number| number.is_finite())
            && numbers.is_sorted()
            && self.deviation >= 0.0
            && self.decimals <= MAX_DECIMALS
            && [self.floor, self.ceiling].iter().all(|&edge| self.feature(edge).is_finite())
    }
}

fn rounded(value: f64, decimals: u8) -> f64 {
    let power = 10f64.powi(decimals.into());
    if decimals < MAX_DECIMALS { (value * power).round() / power } else { value }
}

/// The range without outliers: values in the top or bottom 5% that lie far from all others. A heavy tail has no such
/// gap, and is kept. So are all values of a column with only a few distinct ones, whose rare values may be what
/// matters.
fn without_spikes(values: &mut [f64]) -> Option<(f64, f64)> {
    let (count, tail) = (values.len(), values.len().div_ceil(20));
    (count >= 12).then_some(())?;
    let (lower, &mut mut low, rest) = values.select_nth_unstable_by(tail, f64::total_cmp);
    let (core, &mut mut high, upper) = rest.select_nth_unstable_by(count - 2 * tail - 2, f64::total_cmp);
    distinct_up_to(core.iter().copied(), 3).is_none().then_some(())?;
    lower.sort_unstable_by(f64::total_cmp);
    upper.sort_unstable_by(f64::total_cmp);
    for &value in upper.iter() {
        high = if value - high <= SPIKE_GAP * (high - low) { value } else { break };
    }
    for &value in lower.iter().rev() {
        low = if low - value <= SPIKE_GAP * (high - low) { value } else { break };
    }
    Some((low, high))
}
