//! Scores and intervals from the errors of predictions. Errors come in units, such as recordings or blocks of time,
//! inside which they are not independent.

use emberlens_ordering::quantile;
use std::collections::BTreeMap;

use crate::scores::{ClusteredMean, mean};

/// The share of readings that an interval is to hold.
pub const COVERAGE: f64 = 0.9;

pub fn rmse(errors: &[f64]) -> f64 {
    mean(errors.iter().map(|error| error * error)).sqrt()
}

pub fn mae(errors: &[f64]) -> f64 {
    mean(errors.iter().map(|error| error.abs()))
}

/// The share of the variance of `truth` that is explained; `None` where it has none.
pub fn r_squared(errors: &[f64], truth: &[f64]) -> Option<f64> {
    let centre = mean(truth.iter().copied());
    let variance = mean(truth.iter().map(|value| (value - centre).powi(2)));
    (variance.sqrt() > 1e-12 * centre.abs()).then(|| 1.0 - rmse(errors).powi(2) / variance)
}

/// A 90% interval for the RMSE, symmetric on a log scale.
pub fn rmse_interval(errors: &[f64], units: &[usize]) -> (f64, f64) {
    let square = ClusteredMean::new(&Vec::from_iter(errors.iter().map(|error| error * error)), units);
    let factor = (square.half_width() / square.mean.max(f64::MIN_POSITIVE) / 2.0).exp();
    (square.mean.sqrt() / factor, square.mean.sqrt() * factor)
}

/// A 90% interval for the skill: the share of a baseline's squared errors that a model removes. It pairs the two by their
/// difference and by the logarithm of their ratio, and takes the one that is narrower below. A spike that both miss
/// cancels only in the difference, and a stretch that is hard for the baseline alone only in the ratio.
pub fn skill_interval(errors: &[f64], baseline: &[f64], units: &[usize]) -> (f64, f64) {
    let [mse, baseline_mse] = [errors, baseline].map(|errors| rmse(errors).powi(2).max(1e-200));
    let half_width = |scale: f64| {
        let paired = |(error, baseline): (&f64, &f64)| error * error / scale - baseline * baseline / baseline_mse;
        ClusteredMean::new(&Vec::from_iter(errors.iter().zip(baseline).map(paired)), units).half_width()
    };
    let (skill, margin, factor) = (1.0 - mse / baseline_mse, half_width(baseline_mse), half_width(mse).exp());
    let by_ratio = (1.0 - (1.0 - skill) * factor, 1.0 - (1.0 - skill) / factor);
    if by_ratio.0 > skill - margin { by_ratio } else { (skill - margin, f64::min(skill + margin, 1.0)) }
}

/// A 90% interval for [`r_squared`], which is the skill against the readings' own mean.
pub fn r_squared_interval(errors: &[f64], truth: &[f64], units: &[usize]) -> Option<(f64, f64)> {
    let centre = mean(truth.iter().copied());
    r_squared(errors, truth)
        .map(|_| skill_interval(errors, &Vec::from_iter(truth.iter().map(|value| centre - value)), units))
}

/// The half-width of a prediction interval: a quantile of the absolute held-out errors, with the finite-sample
/// correction of conformal prediction at their effective sample size.
pub fn conformal_half_width(errors: &[f64], units: &[usize]) -> f64 {
    let sizes: Vec<f64> = errors.iter().map(|error| error.abs()).collect();
    let plain = quantile(sizes.clone(), COVERAGE);
    let hits: Vec<f64> = sizes.iter().map(|&size| f64::from(size <= plain)).collect();
    let effective_size = COVERAGE * (1.0 - COVERAGE) / ClusteredMean::new(&hits, units).variance.max(1e-12);
    quantile(sizes, (COVERAGE * (1.0 + 1.0 / effective_size.min(errors.len() as f64))).min(0.97))
}

/// The half-width that the worst of the `periods` needed, since a plant's next period may be like it. The quantile is
/// lowered by the amount that chance alone adds to the worst of five.
pub fn worst_half_width(errors: &[f64], periods: &[usize]) -> f64 {
    const WORST_OF_FIVE: f64 = 1.16;
    let mut sizes: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
    errors.iter().zip(periods).for_each(|(error, &period)| sizes.entry(period).or_default().push(error.abs()));
    let margin = |sizes: Vec<f64>| {
        let standard_error = (COVERAGE * (1.0 - COVERAGE) / sizes.len() as f64).sqrt();
        quantile(sizes, COVERAGE - WORST_OF_FIVE * standard_error)
    };
    sizes.into_values().map(margin).fold(0.0, f64::max)
}
