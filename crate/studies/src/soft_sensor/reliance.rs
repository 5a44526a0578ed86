//! How a model relies on each input and each moment of the past, and so how far a prediction can be trusted when some
//! of them are estimates.

use emberlens_protocol::{Health, InputFault, Status};
use emberlens_stats::Matrix;
use emberlens_stats::scores::mean;
use emberlens_tables::Preparation;
use serde::{Deserialize, Serialize};

use super::lags::{Lags, Past};
use super::row_times::{Moment, RowTimes};
use super::samples::CheckedLog;
use crate::health::{Cost, InputChecks, Sensitivity};

/// Variances are those of the standardised target.
#[derive(Clone, Serialize, Deserialize)]
pub struct Reliance {
    pub sensitivity: Sensitivity,
    /// A row for each age in timesteps, from 0: the share of each input's effect that comes from then.
    pub shares: Matrix,
    /// By distance in timesteps, from 0: the mean squared change of the inputs that act late, in standard deviations.
    changes: Vec<f64>,
    /// By the timesteps of log that a row has before it, from 0: the error that the lack of earlier ones adds.
    pub short_past: Vec<f64>,
}

/// One prediction's health, and the squared error that estimates add to the model's own.
#[derive(Clone, Default)]
pub struct Reliability {
    pub health: Health,
    pub added_error: f64,
}

/// `weights` has one for each column of the design. An input with none acts at once.
pub fn shares(lags: &Lags, preparation: &Preparation, weights: &[f64]) -> Matrix {
    let (spans, width) = (preparation.spans(), preparation.width());
    let mut shares = vec![vec![0.0; spans.len()]; lags.horizon() + 1];
    for ((source, ages), weight) in lags.sources(width).into_iter().zip(lags.ages(width)).zip(weights) {
        let (input, length) = (spans.partition_point(|span| span.end <= source), ages.len() as f64);
        ages.for_each(|age| shares[age][input] += weight / length);
    }
    for input in 0..spans.len() {
        shares[0][input] += 1e-30;
        let total: f64 = shares.iter().map(|shares| shares[input]).sum();
        shares.iter_mut().for_each(|shares| shares[input] /= total);
    }
    Matrix { columns: spans.len(), values: shares.concat().into_iter().map(|share| share as f32).collect() }
}

impl Reliance {
    /// Where it is not known how fast the inputs move, they are taken to be unrelated from one step to the next.
    pub fn new(sensitivity: Sensitivity, shares: Matrix) -> Self {
        Self { sensitivity, shares, changes: vec![0.0, 2.0], short_past: Vec::new() }
    }

    /// Measures how fast the inputs move before these rows.
    pub fn with_changes(mut self, past: &Past, preparation: &Preparation, rows: &[usize]) -> Self {
        let late = |input: usize| self.sensitivity.slopes[input].powi(2) * f64::from(1.0 - self.shares.row(0)[input]);
        let spans = preparation.spans().into_iter().enumerate();
        let weights = Vec::from_iter(spans.flat_map(|(input, span)| span.map(move |_| late(input))));
        let total = weights.iter().sum::<f64>().max(1e-200);
        let change = |distance: usize| {
            mean(rows.iter().map(|&row| {
                let (now, then) = (past.values.row(row), past.values.row(past.times.before(row, distance).row));
                (0..now.len())
                    .map(|column| weights[column] * f64::from(now[column] - then[column]).powi(2) / total)
                    .sum()
            }))
        };
        self.changes = (0..self.shares.height()).map(change).collect();
        let by_age = self.by_age();
        let lacking =
            |timesteps: usize| (timesteps..by_age.len()).map(|age| by_age[age] * self.changes[age - timesteps]).sum();
        self.short_past = (0..by_age.len()).map(lacking).collect();
        self
    }

    /// The variance that the inputs of each age give the prediction.
    fn by_age(&self) -> Vec<f64> {
        let weighted = |(&share, slope): (&f32, &f64)| f64::from(share) * slope * slope;
        self.shares.rows().map(|shares| shares.iter().zip(&self.sensitivity.slopes).map(weighted).sum()).collect()
    }

    fn change(&self, timesteps: f64) -> f64 {
        let at = |timesteps: f64| self.changes[(timesteps as usize).min(self.changes.len() - 1)];
        at(timesteps) + timesteps.fract() * (at(timesteps + 1.0) - at(timesteps))
    }

    /// The squared error of an input that is interpolated to a moment between two rows.
    fn interpolation_error(&self, times: &RowTimes, moment: Moment) -> f64 {
        let (later, gap) = (f64::from(moment.fraction), times.gap_after(moment.row));
        let to_each = (1.0 - later) * self.change(later * gap) + later * self.change((1.0 - later) * gap);
        (to_each - later * (1.0 - later) * self.change(gap)).max(0.0)
    }

    /// For each of these rows of a log.
    pub fn judge(&self, checks: &InputChecks, log: &CheckedLog, rows: &[usize]) -> Vec<Reliability> {
        // A fault tends to last, so its costs are worked out once for each run of rows.
        let mut costs: Vec<Vec<Cost>> = Vec::with_capacity(log.failures.len());
        for run in log.failures.chunk_by(Vec::eq) {
            costs.extend(std::iter::repeat_n(self.sensitivity.costs(checks, &run[0]), run.len()));
        }
        let (times, by_age) = (log.past.times, self.by_age());
        let judge = |&row: &usize| {
            let mut added_error = self.short_past.get(times.past_timesteps(row)).copied().unwrap_or(0.0);
            let (mut cost, mut faults, mut is_listed) = (Cost::default(), Vec::new(), vec![false; self.shares.columns]);
            for (age, shares) in self.shares.rows().enumerate() {
                let moment = times.before(row, age);
                if moment.fraction > 0.0 {
                    added_error += by_age[age] * self.interpolation_error(times, moment);
                }
                for (earlier, weight) in moment.rows() {
                    for (failure, &own) in log.failures[earlier].iter().zip(&costs[earlier]) {
                        cost += own * f64::from(weight * shares[failure.input]);
                        if !is_listed[failure.input] && (age == 0 || self.sensitivity.matters(own)) {
                            is_listed[failure.input] = true;
                            faults.push(failure.fault());
                        }
                    }
                }
            }
            let status = self.sensitivity.status(cost, &log.failures[row], log.stopped[row]);
            // Faults of earlier rows are named only where they spoil this one.
            faults.truncate(if status == Status::Valid { log.failures[row].len() } else { faults.len() });
            faults.sort_by_key(|fault: &InputFault| fault.input);
            Reliability { health: Health { status, faults }, added_error: added_error + cost.added_error }
        };
        rows.iter().map(judge).collect()
    }

    /// Whether it fits so many inputs and these lags, which a file need not guarantee.
    pub fn is_valid_for(&self, inputs: usize, lags: &Lags) -> bool {
        self.sensitivity.is_valid_for(inputs)
            && self.shares.has_shape(lags.horizon() + 1, inputs)
            && !self.changes.is_empty()
    }
}
