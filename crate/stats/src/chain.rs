//! A hidden Markov chain: classes that mostly last from one step to the next.

use crate::Matrix;

/// Each step's probability of each class, given the `evidence` of every step, before and after it. At each step the
/// class is drawn afresh with the probability `change`, which is above 0.
pub fn smooth(evidence: &Matrix, change: f32) -> Matrix {
    let normalise = |row: &mut [f32]| {
        let total: f32 = row.iter().sum();
        row.iter_mut().for_each(|share| *share /= total);
    };
    let mut beliefs = evidence.clone();
    for is_backward in [false, true] {
        let mut expected = vec![1.0; evidence.columns];
        for count in 0..evidence.height() {
            let step = if is_backward { evidence.height() - 1 - count } else { count };
            let belief = &mut beliefs.values[step * evidence.columns..][..evidence.columns];
            belief.iter_mut().zip(&expected).for_each(|(share, expected)| *share *= expected);
            normalise(belief);
            expected.iter_mut().zip(evidence.row(step)).for_each(|(share, seen)| *share *= seen);
            normalise(&mut expected);
            expected.iter_mut().for_each(|share| *share += change * (1.0 / evidence.columns as f32 - *share));
        }
    }
    beliefs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_equals_the_sum_over_every_path() {
        let evidence = Matrix { columns: 2, values: vec![1.0, 0.0, 0.4, 0.6, 0.7, 0.3, 0.1, 0.9] };
        let weight = |path: usize| {
            let seen: f32 = (0..4).map(|step| evidence.row(step)[path >> step & 1]).product();
            let changes = ((path ^ path >> 1) & 7).count_ones() as i32;
            seen * 0.1f32.powi(changes) * 0.9f32.powi(3 - changes)
        };
        for (step, row) in smooth(&evidence, 0.2).rows().enumerate() {
            let second: f32 = (0..16).filter(|path| path >> step & 1 == 1).map(weight).sum();
            assert!((row[1] - second / (0..16).map(weight).sum::<f32>()).abs() < 1e-6);
        }
    }
}
