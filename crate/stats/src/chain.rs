//! Forward-backward smoothing in a hidden Markov model whose states are classes.

use crate::Matrix;

/// The posterior probability of each class at each step, given the `likelihoods` of all steps. At each step the class
/// is redrawn uniformly with the probability `change`, which must be above 0.
pub fn smooth(likelihoods: &Matrix, change: f32) -> Matrix {
    let normalise = |row: &mut [f32]| {
        let total: f32 = row.iter().sum();
        row.iter_mut().for_each(|share| *share /= total);
    };
    let mut posteriors = likelihoods.clone();
    for is_backward in [false, true] {
        let mut prior = vec![1.0; likelihoods.columns];
        for count in 0..likelihoods.height() {
            let step = if is_backward { likelihoods.height() - 1 - count } else { count };
            let posterior = &mut posteriors.values[step * likelihoods.columns..][..likelihoods.columns];
            posterior.iter_mut().zip(&prior).for_each(|(share, prior)| *share *= prior);
            normalise(posterior);
            prior.iter_mut().zip(likelihoods.row(step)).for_each(|(share, likelihood)| *share *= likelihood);
            normalise(&mut prior);
            prior.iter_mut().for_each(|share| *share += change * (1.0 / likelihoods.columns as f32 - *share));
        }
    }
    posteriors
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_equals_the_sum_over_every_path() {
        let likelihoods = Matrix { columns: 2, values: vec![1.0, 0.0, 0.4, 0.6, 0.7, 0.3, 0.1, 0.9] };
        let weight = |path: usize| {
            let likelihood: f32 = (0..4).map(|step| likelihoods.row(step)[path >> step & 1]).product();
            let changes = ((path ^ path >> 1) & 7).count_ones() as i32;
            likelihood * 0.1f32.powi(changes) * 0.9f32.powi(3 - changes)
        };
        for (step, row) in smooth(&likelihoods, 0.2).rows().enumerate() {
            let second: f32 = (0..16).filter(|path| path >> step & 1 == 1).map(weight).sum();
            assert!((row[1] - second / (0..16).map(weight).sum::<f32>()).abs() < 1e-6);
        }
    }
}
