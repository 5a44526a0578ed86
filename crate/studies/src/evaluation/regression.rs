//! Scores held-out predictions of a number.

use emberlens_protocol::ScoreVerdict;
use emberlens_protocol::sensor::{NearestInTime, Score};
use emberlens_stats::regression::errors::{mae, r_squared, r_squared_interval, rmse, rmse_interval, skill_interval};
use emberlens_stats::scores::mean;

#[derive(Clone, Copy)]
pub struct Prediction {
    pub measured: f64,
    pub predicted: f64,
    /// The mean of the training side.
    pub baseline: f64,
    /// The nearest training reading in time, where that is a fair baseline.
    pub nearest_in_time: Option<f64>,
    /// Of the prediction interval.
    pub half_width: f64,
    pub unit: usize,
}

/// The errors with their intervals, the baselines, and whether the predictions beat them.
pub fn score(predictions: &[Prediction]) -> Score {
    let each = |value: fn(&Prediction) -> f64| Vec::from_iter(predictions.iter().map(value));
    let (errors, baseline_errors) = (each(|one| one.predicted - one.measured), each(|one| one.baseline - one.measured));
    let (measured, units) = (each(|one| one.measured), Vec::from_iter(predictions.iter().map(|one| one.unit)));
    let within = |half_width: fn(&Prediction) -> f64| {
        mean(predictions.iter().zip(&errors).map(|(one, error)| f64::from(error.abs() <= half_width(one))))
    };
    let (low, high) = rmse_interval(&errors, &units);
    let nearest: Option<Vec<f64>> = predictions.iter().map(|one| Some(one.nearest_in_time? - one.measured)).collect();
    let nearest_in_time = nearest.map(|nearest| NearestInTime {
        rmse: rmse(&nearest),
        least_skill: skill_interval(&errors, &nearest, &units).0,
    });
    let score = Score {
        nearest_in_time,
        rmse: rmse(&errors),
        low,
        high,
        mae: mae(&errors),
        r2: r_squared(&errors, &measured),
        r2_interval: r_squared_interval(&errors, &measured, &units),
        baseline: rmse(&baseline_errors),
        baseline_mae: mae(&baseline_errors),
        baseline_r2: r_squared(&baseline_errors, &measured),
        beats_baseline: false,
        coverage: within(|one| one.half_width),
        within_two_percent: within(|one| 0.02 * one.measured.abs()),
    };
    Score { beats_baseline: score.verdict() == ScoreVerdict::Better, ..score }
}
