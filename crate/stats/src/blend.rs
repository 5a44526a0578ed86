//! Weighs candidate models by their validation errors.

use crate::scores::{ClusteredMean, mean};

/// Smaller shares are not worth computing.
const MIN_SHARE: f64 = 0.05;

/// `errors` holds each candidate's error on each validation sample. With only a few recordings the best candidate is
/// partly luck, so each one gets a weight that falls with the number of standard errors by which it trails the best.
pub fn weights(errors: &[Vec<f64>], units: &[usize]) -> Vec<f64> {
    let average = |errors: &&Vec<f64>| mean(errors.iter().copied());
    let Some(best) = errors.iter().min_by(|a, b| average(a).total_cmp(&average(b))) else { return Vec::new() };
    let likelihood = |errors: &Vec<f64>| {
        let excess: Vec<f64> = errors.iter().zip(best).map(|(error, best)| error - best).collect();
        let gap = ClusteredMean::new(&excess, units);
        (-0.5 * gap.mean.powi(2) / (gap.variance + 1e-12)).exp()
    };
    let normalised = |shares: Vec<f64>| {
        let total: f64 = shares.iter().sum();
        shares.into_iter().map(move |share| share / total)
    };
    let shares = normalised(errors.iter().map(likelihood).collect());
    normalised(shares.map(|share| if share < MIN_SHARE { 0.0 } else { share }).collect()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_equals_share_and_a_clear_loser_is_dropped() {
        let errors = |even: f64, odd: f64| (0..20).map(|sample| if sample % 2 == 0 { even } else { odd }).collect();
        let weights = weights(&[errors(0.1, 0.5), errors(0.52, 0.1), errors(0.6, 0.9)], &Vec::from_iter(0..20));
        assert!(weights[0] > weights[1] && weights[1] > 0.45 && weights[2] == 0.0, "{weights:?}");
    }
}
