//! Robust weights, so that an analyser's spikes steer neither a fit nor the choice among fits.

use emberlens_ordering::median;
use emberlens_ordering::quantile;

/// Rows to either side that a reading in time order is compared with.
const NEIGHBOURS: usize = 4;
/// An outlier's error exceeds this many standard deviations of the errors, and this many of the target itself.
const ERROR_DEVIATIONS: f64 = 6.0;
const TARGET_DEVIATIONS: f64 = 1.5;
const MIN_WEIGHT: f64 = 1e-12;

/// A robust mean and standard deviation: those of the normal distribution with the same 10th and 90th percentiles.
fn robust_normal(values: &[f32]) -> (f64, f64) {
    let [low, high] = [0.1, 0.9].map(|share| quantile(values.iter().copied().map(f64::from).collect(), share));
    ((low + high) / 2.0, (high - low) / 2.563)
}

/// The target with its extreme values clipped, for the first fit.
pub fn winsorised(target: &[f32]) -> Vec<f32> {
    let (centre, deviation) = robust_normal(target);
    let limit = if deviation > 0.0 { 8.0 * deviation } else { f64::INFINITY };
    target.iter().map(|&value| f64::from(value).clamp(centre - limit, centre + limit) as f32).collect()
}

/// Each row's weight: 1 for an ordinary reading, and less the farther it lies from the first fit's prediction. In a
/// time series, an error that persists is real plant behaviour and keeps its weight.
pub fn weights(target: &[f32], predicted: &[f32], is_ordered: bool) -> Vec<f32> {
    let errors: Vec<f32> = target.iter().zip(predicted).map(|(truth, predicted)| truth - predicted).collect();
    let jump = |row: usize| {
        let around = &errors[row.saturating_sub(NEIGHBOURS)..errors.len().min(row + NEIGHBOURS + 1)];
        errors[row] - median(around.iter().copied().map(f64::from).collect()) as f32
    };
    let jumps = if is_ordered { (0..errors.len()).map(jump).collect() } else { errors.clone() };
    let limit = (ERROR_DEVIATIONS * robust_normal(&jumps).1).max(TARGET_DEVIATIONS * robust_normal(target).1);
    let weight = |(jump, error): (&f32, &f32)| match f64::from(jump.abs().min(error.abs())) {
        size if size > limit && limit > 0.0 => (limit / size).powi(4).max(MIN_WEIGHT) as f32,
        _ => 1.0,
    };
    jumps.iter().zip(&errors).map(weight).collect()
}
