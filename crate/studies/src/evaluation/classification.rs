//! Scores held-out predictions of a class.

use std::collections::BTreeMap;

use emberlens_protocol::TestScore;
use emberlens_stats::scores::{ClusteredMean, balancing_weights, mean, wilson_interval};

#[derive(Clone, Copy)]
pub struct Prediction {
    pub sample: usize,
    pub unit: usize,
    pub truth: usize,
    pub predicted: usize,
    /// The class of the nearest training sample in time, where that is a fair baseline.
    pub nearest_in_time: Option<usize>,
}

impl Prediction {
    /// 1 if it is right, else 0.
    pub fn hit(&self) -> f64 {
        f64::from(self.predicted == self.truth)
    }
}

/// The accuracy of always guessing the commonest class.
pub fn majority_baseline(truth: impl Iterator<Item = usize>) -> f64 {
    let mut counts: BTreeMap<usize, u32> = BTreeMap::new();
    truth.for_each(|class| *counts.entry(class).or_default() += 1);
    f64::from(counts.values().copied().max().unwrap_or(0)) / f64::from(counts.values().sum::<u32>().max(1))
}

/// The accuracy with its interval, its baselines, and whether it beats them. Repeats test the same samples again, so
/// each sample counts once, with its share of hits.
pub fn score(predictions: &[Prediction]) -> TestScore {
    let mut tallies: BTreeMap<(usize, usize), [f64; 2]> = BTreeMap::new();
    for prediction in predictions {
        let [hits, tries] = tallies.entry((prediction.sample, prediction.unit)).or_default();
        (*hits, *tries) = (*hits + prediction.hit(), *tries + 1.0);
    }
    let (hits, units): (Vec<f64>, Vec<usize>) =
        tallies.into_iter().map(|((_, unit), [hits, tries])| (hits / tries, unit)).unzip();
    let persistence: Option<Vec<f64>> =
        predictions.iter().map(|one| Some(f64::from(one.nearest_in_time? == one.truth))).collect();
    TestScore::new(
        mean(hits.iter().copied()),
        wilson_interval(&hits, &units),
        majority_baseline(predictions.iter().map(|one| one.truth)),
        persistence.filter(|hits| !hits.is_empty()).map(mean),
    )
}

fn class_weights(predictions: &[Prediction]) -> Vec<f64> {
    balancing_weights(&Vec::from_iter(predictions.iter().map(|one| one.truth)))
}

pub fn balanced_accuracy(predictions: &[Prediction]) -> f64 {
    mean(predictions.iter().zip(class_weights(predictions)).map(|(one, weight)| one.hit() * weight))
}

/// The paired difference in balanced accuracy from `reference`, which predicts the same samples in the same order.
pub fn balanced_gain(predictions: &[Prediction], reference: &[Prediction]) -> ClusteredMean {
    let pairs = predictions.iter().zip(reference).zip(class_weights(predictions));
    let (gains, units): (Vec<f64>, Vec<usize>) =
        pairs.map(|((one, other), weight)| (weight * (one.hit() - other.hit()), one.unit)).unzip();
    ClusteredMean::new(&gains, &units)
}
