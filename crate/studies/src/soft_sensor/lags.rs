//! The lag features of a log. Each is the mean of one input over a window of earlier timesteps, and never of the target.

use std::ops::Range;

use emberlens_stats::Matrix;
use emberlens_stats::scores::mean;
use serde::{Deserialize, Serialize};

use super::row_times::RowTimes;
use crate::thinned;

/// The lookbacks that are tried, in timesteps.
pub const HORIZONS: [usize; 6] = [3, 8, 16, 32, 64, 128];
const MAX_WINDOWS: usize = 8;
/// A wide table gets fewer and longer windows.
const MAX_COLUMNS: usize = 170;
/// Windows lengthen with their age by this power, since a plant forgets the details first.
const WIDENING: f64 = 1.7;
const MAX_PAIRS: usize = 4000;
/// Standard errors by which a correlation must stand out, among the hundreds that are tried.
const CLEAR: f64 = 5.0;

/// A log's prepared inputs, a row for each of its rows.
pub struct Past<'a> {
    pub values: Matrix,
    pub times: &'a RowTimes,
}

impl Past<'_> {
    fn before(&self, row: usize, age: usize) -> &[f32] {
        self.values.row(self.times.before(row, age).row)
    }

    /// For each column, the lag at which its differences clearly correlate with the target's, if there is one.
    /// Differences, unlike levels, are hardly autocorrelated, so the peak is sharp. `rows` are in rising order.
    pub fn delays(&self, rows: &[usize], target: &[f32], longest: usize) -> Vec<(usize, usize)> {
        // Squashed, so that one spike in both cannot pass for a correlation.
        let squashed = |mut changes: Vec<f32>| {
            let usual = mean(changes.iter().map(|change| change.abs().into())) as f32 + 1e-12;
            changes.iter_mut().for_each(|change| *change /= change.abs() + usual);
            let length = changes.iter().map(|change| change * change).sum::<f32>().sqrt() + 1e-12;
            Vec::from_iter(changes.into_iter().map(|change| change / length))
        };
        let pairs = thinned(&Vec::from_iter((1..rows.len()).filter(|&later| rows[later - 1] < rows[later])), MAX_PAIRS);
        let answers = squashed(pairs.iter().map(|&later| target[later] - target[later - 1]).collect());
        let mut peaks = vec![((CLEAR / (pairs.len() as f64).sqrt()) as f32, 0); self.values.columns];
        for age in 0..=longest {
            let pairs =
                Vec::from_iter(pairs.iter().map(|&later| [later, later - 1].map(|at| self.before(rows[at], age))));
            for (column, peak) in peaks.iter_mut().enumerate() {
                let changes = squashed(pairs.iter().map(|[later, earlier]| later[column] - earlier[column]).collect());
                let correlation = changes.iter().zip(&answers).map(|(change, answer)| change * answer).sum::<f32>();
                if correlation.abs() > peak.0 {
                    *peak = (correlation.abs(), age);
                }
            }
        }
        peaks.into_iter().map(|peak| peak.1).enumerate().filter(|&(_, age)| age > 0).collect()
    }
}

/// Every column as it is now, then over each window, then the delayed ones.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lags {
    /// Each window reaches from just past the previous edge to its own, in timesteps back.
    pub edges: Vec<usize>,
    /// Columns, each with an exact age.
    pub delays: Vec<(usize, usize)>,
}

impl Lags {
    pub fn reaching(horizon: usize, columns: usize, delays: &[(usize, usize)]) -> Self {
        let windows = (MAX_COLUMNS / columns).saturating_sub(1).clamp(1, MAX_WINDOWS).min(horizon);
        let edge = |window: usize| (horizon as f64 * (window as f64 / windows as f64).powf(WIDENING)).round() as usize;
        let edges = (1..=windows).map(|window| edge(window).max(window)).collect();
        Self { edges, delays: delays.iter().copied().filter(|&(_, age)| age <= horizon).collect() }
    }

    pub fn horizon(&self) -> usize {
        self.edges.last().copied().unwrap_or(0)
    }

    /// For each column of the design, the column of the log that it comes from.
    pub fn sources(&self, columns: usize) -> Vec<usize> {
        let windows = (0..columns).cycle().take(columns * (1 + self.edges.len()));
        windows.chain(self.delays.iter().map(|delay| delay.0)).collect()
    }

    /// For each column of the design, the ages that it is the mean over.
    pub fn ages(&self, columns: usize) -> Vec<Range<usize>> {
        let windows = self.windows().flat_map(|ages| std::iter::repeat_n(ages, columns));
        windows.chain(self.delays.iter().map(|&(_, age)| age..age + 1)).collect()
    }

    /// The ages in each window, with the present as the first.
    fn windows(&self) -> impl Iterator<Item = Range<usize>> {
        [0].iter().chain(&self.edges).scan(0, |newest, &oldest| Some(std::mem::replace(newest, oldest + 1)..oldest + 1))
    }

    pub fn design(&self, past: &Past, rows: &[usize]) -> Matrix {
        self.design_of(past.times, past.values.columns, |row| past.values.row(row), rows)
    }

    /// From a log whose rows, of so many columns, `features` gives. A time between two rows is interpolated.
    pub fn design_of<'a>(
        &self,
        times: &RowTimes,
        columns: usize,
        features: impl Fn(usize) -> &'a [f32],
        rows: &[usize],
    ) -> Matrix {
        let mut values = Vec::new();
        for &row in rows {
            for ages in self.windows() {
                let (first, share) = (values.len(), 1.0 / ages.len() as f32);
                values.resize(first + columns, 0.0);
                for (earlier, weight) in ages.flat_map(|age| times.before(row, age).rows()) {
                    let share = share * weight;
                    values[first..].iter_mut().zip(features(earlier)).for_each(|(sum, value)| *sum += share * value);
                }
            }
            values.extend(self.delays.iter().map(|&(column, age)| {
                times.before(row, age).rows().map(|(earlier, weight)| weight * features(earlier)[column]).sum::<f32>()
            }));
        }
        Matrix { columns: self.sources(columns).len(), values }
    }

    /// Whether it fits a log of this width, which a file need not guarantee.
    pub fn is_valid_for(&self, columns: usize) -> bool {
        self.edges.is_sorted_by(|a, b| a < b)
            && self.edges.iter().all(|edge| (1..=1000).contains(edge))
            && self.delays.iter().all(|&(column, age)| column < columns && age <= self.horizon())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// One column that holds each row's time.
    fn design(times: &[f64], rows: &[usize]) -> Vec<f32> {
        let values = Matrix { columns: 1, values: times.iter().map(|&step| step as f32).collect() };
        let past = Past { values, times: &RowTimes::of_timesteps(times.into()) };
        Lags { edges: vec![1, 3], delays: vec![(0, 2)] }.design(&past, rows).values
    }

    #[test]
    fn windows_average_the_past_and_stop_at_a_gap() {
        let times = [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 60.0, 61.0];
        assert_eq!(design(&times, &[5, 7]), [5.0, 4.0, 2.5, 3.0, 61.0, 60.0, 60.0, 60.0]);
    }

    #[test]
    fn the_past_is_found_by_time_at_any_rate() {
        for step in [0.25, 2.0] {
            let times = Vec::from_iter((0..=(8.0 / step) as u32).map(|row| f64::from(row) * step));
            assert_eq!(design(&times, &[times.len() - 1]), [8.0, 7.0, 5.5, 6.0]);
        }
    }
}
