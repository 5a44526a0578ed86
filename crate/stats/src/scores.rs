//! The one set of scores.

use std::collections::BTreeMap;

/// The squared error of one row of probabilities. Unlike accuracy it moves smoothly, and unlike the log loss it is
/// not ruled by one confident mistake, so it chooses well on little validation data.
pub fn brier(probabilities: &[f32], truth: usize) -> f64 {
    probabilities.iter().enumerate().map(|(class, &share)| (f64::from(share) - f64::from(class == truth)).powi(2)).sum()
}

/// The confusion matrix, indexed by the true class and then by the predicted class.
pub fn confusion(pairs: impl IntoIterator<Item = (usize, usize)>, classes: usize) -> Vec<Vec<u32>> {
    let mut counts = vec![vec![0; classes]; classes];
    pairs.into_iter().for_each(|(truth, predicted)| counts[truth][predicted] += 1);
    counts
}

/// Weights with a mean of 1 under which every class that occurs counts the same. With them, the mean of the hits is
/// the balanced accuracy.
pub fn balancing_weights(truth: &[usize]) -> Vec<f64> {
    let mut counts: BTreeMap<usize, f64> = BTreeMap::new();
    truth.iter().for_each(|&class| *counts.entry(class).or_default() += 1.0);
    truth.iter().map(|class| truth.len() as f64 / (counts.len() as f64 * counts[class])).collect()
}

/// 0 for no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f64::max(count, 1.0)
}

/// The sample standard deviation; 0 for one value.
pub fn deviation(values: &[f64]) -> f64 {
    let centre = mean(values.iter().copied());
    (values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (values.len().max(2) - 1) as f64).sqrt()
}

/// A mean with a cluster-robust variance, for values that are correlated within units such as recordings.
pub struct ClusteredMean {
    pub mean: f64,
    pub variance: f64,
    pub units: usize,
}

impl ClusteredMean {
    pub fn new(values: &[f64], units: &[usize]) -> Self {
        let mean = mean(values.iter().copied());
        let mut excess: BTreeMap<usize, f64> = BTreeMap::new();
        values.iter().zip(units).for_each(|(value, &unit)| *excess.entry(unit).or_default() += value - mean);
        let squares: f64 = excess.values().map(|excess| (excess / values.len() as f64).powi(2)).sum();
        let units = excess.len();
        Self { mean, variance: squares * units as f64 / (units.max(2) - 1) as f64, units }
    }

    /// The critical value of Student's t for the mean's 90% interval.
    pub fn quantile(&self) -> f64 {
        student_quantile((self.units.max(2) - 1) as f64)
    }

    pub fn half_width(&self) -> f64 {
        self.quantile() * self.variance.sqrt()
    }
}

/// Student's 95% quantile, by the first terms of its expansion around the normal's.
fn student_quantile(degrees_of_freedom: f64) -> f64 {
    match degrees_of_freedom {
        // The expansion falls short here.
        1.0 => 6.3138,
        2.0 => 2.92,
        _ => {
            1.6449
                + 1.5238 / degrees_of_freedom
                + 1.4202 / degrees_of_freedom.powi(2)
                + 0.983 / degrees_of_freedom.powi(3)
        }
    }
}

/// Wilson's 90% interval for the share of `hits`, which are 0 or 1. The sample size is reduced for the correlation
/// within each unit.
pub fn wilson_interval(hits: &[f64], units: &[usize]) -> (f64, f64) {
    // A few units or a few mistakes say little about the intraclass correlation, so it is shrunk towards a prior that
    // is worth this many units.
    const PRIOR_CORRELATION: f64 = 0.4;
    const PRIOR_WEIGHT: f64 = 2.0;
    let mut sizes: BTreeMap<usize, f64> = BTreeMap::new();
    units.iter().for_each(|&unit| *sizes.entry(unit).or_default() += 1.0);
    let count = hits.len() as f64;
    let excess_cluster_size = sizes.values().map(|size| size * size).sum::<f64>() / count - 1.0;
    let ClusteredMean { mean: share, variance, .. } = ClusteredMean::new(hits, units);
    let design_effect = count * variance / (share * (1.0 - share)).max(1e-12);
    let observed = ((design_effect - 1.0) / excess_cluster_size.max(1e-12)).clamp(0.0, 1.0);
    let weight = (sizes.len() as f64 - 1.0)
        .min(count * share.min(1.0 - share) / (1.0 + excess_cluster_size * PRIOR_CORRELATION));
    let correlation = (weight * observed + PRIOR_WEIGHT * PRIOR_CORRELATION) / (weight + PRIOR_WEIGHT);
    let effective = count / (1.0 + excess_cluster_size * correlation);
    let quantile = student_quantile(sizes.len() as f64 - 1.0 + PRIOR_WEIGHT);
    let z2_over_n = quantile * quantile / effective;
    let half_width = (z2_over_n * share * (1.0 - share) + z2_over_n * z2_over_n / 4.0).sqrt();
    let [low, high] =
        [-half_width, half_width].map(|half_width| (share + z2_over_n / 2.0 + half_width) / (1.0 + z2_over_n));
    (low.clamp(0.0, share), high.clamp(share, 1.0))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_interval_covers_the_truth_nine_times_in_ten_though_frames_cluster() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let units: Vec<usize> = (0..300).map(|frame| frame / 20).collect();
        let covered = (0..1000).filter(|_| {
            let rates: Vec<f64> = (0..15).map(|_| if random.random_bool(0.25) { 0.35 } else { 0.95 }).collect();
            let hits: Vec<f64> = units.iter().map(|&unit| f64::from(random.random_bool(rates[unit]))).collect();
            let (low, high) = wilson_interval(&hits, &units);
            (low..=high).contains(&0.8)
        });
        assert!((860..=950).contains(&covered.count()));
    }

    #[test]
    fn a_perfect_or_nearly_perfect_score_on_few_units_stays_uncertain() {
        let (mut hits, units) = ([1.0; 750], Vec::from_iter((0..750).map(|frame| frame / 250)));
        let (perfect, high) = wilson_interval(&hits, &units);
        assert!((0.5..0.7).contains(&perfect) && high == 1.0);
        hits[0] = 0.0;
        assert!((wilson_interval(&hits, &units).0 - perfect).abs() < 0.02);
    }

    #[test]
    fn students_quantile_agrees_with_the_tables() {
        for (degrees_of_freedom, quantile) in [(1.0, 6.314), (2.0, 2.920), (3.0, 2.353), (9.0, 1.833), (120.0, 1.658)] {
            assert!((student_quantile(degrees_of_freedom) - quantile).abs() < 0.01, "{degrees_of_freedom}");
        }
    }

    #[test]
    fn independent_samples_get_wilsons_interval() {
        let hits = Vec::from_iter((0..1000).map(|sample| f64::from(sample < 800)));
        let (low, high) = wilson_interval(&hits, &Vec::from_iter(0..1000));
        assert!((low - 0.7784).abs() < 1e-3 && (high - 0.8200).abs() < 1e-3);
    }
}
