//! What failed inputs cost one model's prediction, and the status that follows from that.

use std::iter::Sum;
use std::ops::{AddAssign, Mul, Range};

use emberlens_protocol::{Cause, Status};
use serde::{Deserialize, Serialize};

use super::{Failure, InputChecks, inputs_of};

/// An input matters if it moves the prediction by both of these shares: of the model's own squared error, and of the
/// variance of its predictions.
const MATTERS: [f64; 2] = [0.05, 0.01];
/// Tags drift against each other over the years. An inconsistent input is always replaced, but it counts as drift, and
/// spoils no row, while it is off by less than so many of its standard deviations and moves the prediction by less than
/// so many of the model's own errors.
const DRIFT: [f64; 2] = [2.0, 5.0];
/// With more than this share of the predictions' variance lost, there is no answer.
const MOST_LOST: f64 = 0.5;

/// Variances are those of the model's output: a standardised number, or the probabilities of classes together.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Sensitivity {
    /// For each input, the output's change for one standard deviation of it.
    pub slopes: Vec<f64>,
    /// The model's own held-out squared error.
    pub noise: f64,
    /// The variance of its predictions.
    pub signal: f64,
}

/// Of some failed inputs, as variances of the output.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    /// How much the model relies on them.
    pub reliance: f64,
    /// What estimating them adds to its squared error.
    pub added_error: f64,
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.reliance += other.reliance;
        self.added_error += other.added_error;
    }
}

impl Sum for Cost {
    fn sum<Costs: Iterator<Item = Self>>(costs: Costs) -> Self {
        let mut sum = Self::default();
        costs.for_each(|cost| sum += cost);
        sum
    }
}

impl Mul<f64> for Cost {
    type Output = Self;

    fn mul(self, share: f64) -> Self {
        Self { reliance: share * self.reliance, added_error: share * self.added_error }
    }
}

impl InputChecks {
    /// By how much an input's held-out error exceeds what its correlations promise.
    pub(super) fn excess_variance(&self, input: usize) -> f64 {
        (self.imputer.errors[input].variance - self.imputer.conditional_variance(input)).max(0.0)
    }

    /// The errors of the failed inputs' estimates that would move the output most, at one standard error: each in its
    /// input's standard deviations. Also gives the variance that the estimates add to the output.
    fn worst_errors(&self, failures: &[Failure], slopes: &[f64]) -> (Vec<f64>, f64) {
        let own = Vec::from_iter(failures.iter().map(|failure| slopes[failure.input]));
        let errors = self.imputer.times_covariance(&inputs_of(failures), own.clone());
        let variance = errors.iter().zip(own).map(|(error, slope)| error * slope).sum::<f64>();
        (errors.into_iter().map(|error| error / variance.max(1e-200).sqrt()).collect(), variance)
    }

    /// A row's features with its estimates moved by so many standard errors, in the way that moves the output most.
    pub fn shifted(
        &self,
        features: &[f32],
        failures: &[Failure],
        slopes: &[f64],
        spans: &[Range<usize>],
        errors: f64,
    ) -> Vec<f32> {
        let mut features = features.to_vec();
        for (failure, error) in failures.iter().zip(self.worst_errors(failures, slopes).0) {
            if self.limits[failure.input].deviation.is_some() {
                features[spans[failure.input].start] += (errors * error) as f32;
            }
        }
        features
    }
}

impl Sensitivity {
    /// One for each of a row's failures. Inputs that fail together cannot stand in for each other, which costs more
    /// than their failures one at a time.
    pub fn costs(&self, checks: &InputChecks, failures: &[Failure]) -> Vec<Cost> {
        let reliance = |failure: &Failure| self.slopes[failure.input].powi(2);
        let alone = |failure: &Failure| reliance(failure) * checks.imputer.conditional_variance(failure.input);
        let together =
            checks.worst_errors(failures, &self.slopes).1 / failures.iter().map(alone).sum::<f64>().max(1e-200);
        let cost = |failure: &Failure| {
            let added_error =
                alone(failure) * together.max(1.0) + reliance(failure) * checks.excess_variance(failure.input);
            match (failure.cause, reliance(failure) * failure.doubt) {
                (Cause::Inconsistent, _) if failure.doubt <= self.most_drift(failure.input) => {
                    Cost { reliance: 0.0, added_error }
                }
                (Cause::Inconsistent, _) => Cost { reliance: reliance(failure), added_error },
                (_, effect) => Cost { reliance: reliance(failure), added_error: added_error + effect },
            }
        };
        failures.iter().map(cost).collect()
    }

    /// The square of the largest disagreement that counts as drift.
    pub(super) fn most_drift(&self, input: usize) -> f64 {
        DRIFT[0].min(DRIFT[1] * self.noise.sqrt() / self.slopes[input].abs()).powi(2)
    }

    pub(super) fn thresholds(&self) -> Thresholds {
        let reliance = (MATTERS[0] * self.noise).max(MATTERS[1] * self.signal);
        Thresholds { reliance, added_error: reliance.max(self.noise), lost: MOST_LOST * self.signal }
    }

    pub fn matters(&self, cost: Cost) -> bool {
        let thresholds = self.thresholds();
        cost.reliance > thresholds.reliance || cost.added_error > thresholds.added_error
    }

    /// `failures` are those of the prediction's own row, and `cost` may include earlier rows'.
    pub fn status(&self, cost: Cost, failures: &[Failure], is_stopped: bool) -> Status {
        if is_stopped {
            Status::Stopped
        } else if failures.len() == self.slopes.len()
            || (self.matters(cost) && cost.added_error > self.thresholds().lost)
        {
            Status::Invalid
        } else if self.matters(cost) {
            Status::Substituted
        } else {
            Status::Valid
        }
    }

    /// Whether it fits so many inputs, which a file need not guarantee.
    pub fn is_valid_for(&self, inputs: usize) -> bool {
        self.slopes.len() == inputs
    }
}

/// Failures matter above either of the first two. Those that matter leave no answer above the third.
pub(super) struct Thresholds {
    pub reliance: f64,
    pub added_error: f64,
    pub lost: f64,
}
