//! Finds the time order of loose images, which carry no clock.

use emberlens_protocol::Picture;

use crate::frame::distance;

/// Whether pictures that follow each other look clearly more alike than those far apart. Each run is of one class, so
/// that a set merely sorted by class does not pass for a sequence.
pub fn looks_sequential(runs: &[Vec<&Picture>]) -> bool {
    const PAIRS_A_RUN: usize = 200;
    let (mut closer, mut pairs) = (0.0, 0.0);
    for run in runs.iter().filter(|run| run.len() >= 4) {
        for index in (0..run.len() - 1).step_by(run.len().div_ceil(PAIRS_A_RUN)) {
            let far = run[(index + run.len() / 2) % run.len()];
            closer += f64::from(distance(run[index], run[index + 1]) < distance(run[index], far));
            pairs += 1.0;
        }
    }
    // Without an order the neighbour is closer half the time; this asks for three standard errors more.
    closer - pairs / 2.0 > 1.5 * f64::sqrt(pairs)
}

#[cfg(test)]
mod tests {
    use rand::seq::SliceRandom;

    use super::*;

    #[test]
    fn a_drift_is_a_sequence_and_its_shuffle_is_not() {
        let pictures: Vec<_> = (0..60).map(|grey| Picture::new(&[grey; Picture::BYTES])).collect();
        let mut run: Vec<_> = pictures.iter().collect();
        assert!(looks_sequential(&[run.clone()]));
        run.shuffle(&mut crate::random::stream(1, "test"));
        assert!(!looks_sequential(&[run]));
    }
}
