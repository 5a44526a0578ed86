//! What can be said of one input's cells without the other inputs.

use emberlens_protocol::Cause;
use emberlens_stats::scores::{deviation, mean};
use emberlens_tables::{Domain, HoldLimit};
use serde::{Deserialize, Serialize};

/// A reading is out of range beyond the first of these many training ranges past either end, and surely false beyond
/// the second. Neither limit lies within [`FARTHEST`] of the mean, since a few rows show little of a range.
const MARGINS: [f64; 2] = [0.5, 3.0];
/// Peaks past the margin are part of how a tag behaves if the training rows have this many different ones, and if that
/// is this share of the rows. Readings far below the range are dropouts, however often they come.
const RECURRING: (usize, f64) = (2, 0.01);
/// In standard deviations. No reading counts as farther out when the others are estimated from it.
pub const FARTHEST: f64 = 6.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Limits {
    /// The lowest and highest reading that is in range.
    pub range: [f64; 2],
    /// The lowest and highest that may be true.
    pub plausible: [f64; 2],
    pub mean: f64,
    /// 0 for a constant, and `None` for categories.
    pub deviation: Option<f64>,
    pub hold: Option<HoldLimit>,
}

impl Limits {
    fn around(low: f64, high: f64, mean: f64, deviation: f64) -> Self {
        let around = |margin: f64| {
            let (margin, least) = (margin * (high - low), FARTHEST * deviation);
            [(low - margin).min(mean - least), (high + margin).max(mean + least)]
        };
        let [range, plausible] = MARGINS.map(around);
        // A constant has no range to judge by, and a model cannot have learned from it.
        let [range, plausible] = if high > low { [range, plausible] } else { [[f64::MIN, f64::MAX]; 2] };
        Self { range, plausible, mean, deviation: Some(deviation), hold: None }
    }

    pub fn of(domain: Domain) -> Self {
        match domain {
            Domain::Number { low, high, mean, deviation } => Self::around(low, high, mean, deviation),
            Domain::Categories { count, has_others } => {
                let range = if has_others { [f64::MIN, f64::MAX] } else { [0.0, count as f64 - 1.0] };
                Self { range, plausible: range, mean: 0.0, deviation: None, hold: None }
            }
        }
    }

    /// `cells` may be many more than the domain was learned from, as where a log has few laboratory readings.
    pub fn fit(domain: Domain, cells: impl Iterator<Item = f64>) -> Self {
        let Domain::Number { low, high, .. } = domain else { return Self::of(domain) };
        let (cells, [floor, ceiling]) = (Vec::from_iter(cells.filter(|cell| cell.is_finite())), Self::of(domain).range);
        let often = RECURRING.0.max((RECURRING.1 * cells.len() as f64) as usize);
        let mut peaks = Vec::from_iter(cells.iter().copied().filter(|&cell| cell > ceiling));
        peaks.sort_by(f64::total_cmp);
        peaks.dedup();
        let high = if peaks.len() >= often { peaks[peaks.len() * 9 / 10] } else { high };
        let winsorised = Vec::from_iter(cells.iter().filter(|&&cell| cell >= floor).map(|cell| cell.min(ceiling)));
        Self::around(low, high, mean(winsorised.iter().copied()), deviation(&winsorised))
    }

    /// `steps` are the rows' time steps.
    pub fn faults(&self, cells: &[f64], steps: &[f64]) -> Vec<Option<Cause>> {
        let fault = |cell: &f64| match cell.is_nan() {
            true => Some(Cause::Missing),
            false => (!(self.range[0]..=self.range[1]).contains(cell)).then_some(Cause::OutOfRange),
        };
        let mut causes = Vec::from_iter(cells.iter().map(fault));
        for row in self.hold.iter().flat_map(|hold| hold.frozen(cells, steps)).flatten() {
            causes[row].get_or_insert(Cause::Frozen);
        }
        causes
    }

    /// Whether a number lies too far below the range to be true, as when a transmitter reads zero.
    pub fn is_dropout(&self, cell: f64) -> bool {
        self.deviation.is_some() && cell < self.plausible[0]
    }

    /// What takes a difference from the mean to standard deviations; 0 for a constant and for categories.
    pub fn scale(&self) -> f64 {
        self.deviation.filter(|&deviation| deviation > 0.0).map_or(0.0, f64::recip)
    }

    /// In standard deviations from the mean; 0 for a missing cell.
    pub fn standard(&self, cell: f64) -> f64 {
        if cell.is_nan() { 0.0 } else { ((cell - self.mean) * self.scale()).clamp(-FARTHEST, FARTHEST) }
    }

    /// The inverse of [`Self::standard`]. A category is never estimated, and stays missing.
    pub fn cell(&self, standard: f64) -> f64 {
        self.deviation.map_or(f64::NAN, |deviation| self.mean + deviation * standard)
    }

    /// The squared distance from the mean of an out-of-range reading that may be true, and otherwise 0.
    pub fn doubt(&self, cell: f64) -> f64 {
        let is_plausible = (self.plausible[0]..=self.plausible[1]).contains(&cell);
        if is_plausible { ((cell - self.mean) * self.scale()).powi(2) } else { 0.0 }
    }
}
