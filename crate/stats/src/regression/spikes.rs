//! Robust weights, so that an analyser's spikes steer neither a fit nor the choice among fits.

use super::errors::quantile;
use crate::scores::median;

/// Rows to either side that a reading in time order is compared with.
const NEIGHBOURS: usize = 4;
/// A spike stands out by this many deviations of the errors, and by this many of the target itself.
const ERROR_DEVIATIONS: f64 = 6.0;
const TARGET_DEVIATIONS: f64 = 1.5;
const LEAST_WEIGHT: f64 = 1e-12;

/// The centre and the deviation of a normal distribution with the values' outer deciles.
fn bulk(values: &[f32]) -> (f64, f64) {
    let [low, high] = [0.1, 0.9].map(|share| quantile(values.iter().copied().map(f64::from).collect(), share));
    ((low + high) / 2.0, (high - low) / 2.563)
}

/// The target with its wildest values drawn in, for the first fit.
pub fn tamed(target: &[f32]) -> Vec<f32> {
    let (centre, deviation) = bulk(target);
    let reach = if deviation > 0.0 { 8.0 * deviation } else { f64::INFINITY };
    target.iter().map(|&value| f64::from(value).clamp(centre - reach, centre + reach) as f32).collect()
}

/// 1 for an ordinary reading, and less the farther it lies from a first fit's prediction. In time order an error that
/// lasts is the plant's doing, and keeps its weight.
pub fn weights(target: &[f32], predicted: &[f32], is_ordered: bool) -> Vec<f32> {
    let errors: Vec<f32> = target.iter().zip(predicted).map(|(truth, predicted)| truth - predicted).collect();
    let jump = |row: usize| {
        let around = &errors[row.saturating_sub(NEIGHBOURS)..errors.len().min(row + NEIGHBOURS + 1)];
        errors[row] - median(around.iter().copied().map(f64::from).collect()) as f32
    };
    let jumps = if is_ordered { (0..errors.len()).map(jump).collect() } else { errors.clone() };
    let limit = (ERROR_DEVIATIONS * bulk(&jumps).1).max(TARGET_DEVIATIONS * bulk(target).1);
    let weight = |(jump, error): (&f32, &f32)| match f64::from(jump.abs().min(error.abs())) {
        size if size > limit && limit > 0.0 => (limit / size).powi(4).max(LEAST_WEIGHT) as f32,
        _ => 1.0,
    };
    jumps.iter().zip(&errors).map(weight).collect()
}
