//! Soft voting: a weighted mean of the candidates' probabilities, with weights fitted on validation frames.

use emberlens_protocol::flame::MemberKind;

use emberlens_ordering::argmax;
use emberlens_stats::scores::{brier, mean};
use emberlens_stats::{Matrix, blend};
use serde::{Deserialize, Serialize};

use super::dataset::Dataset;

/// One candidate's probabilities for some frames.
#[derive(Clone)]
pub struct Vote {
    pub kind: MemberKind,
    pub uses_past: bool,
    pub probabilities: Matrix,
}

/// Frames whose class is known, and the unit that each is held out with.
pub struct LabelledFrames<'a> {
    pub data: &'a Dataset,
    pub frames: &'a [usize],
    pub units: &'a [usize],
}

impl LabelledFrames<'_> {
    pub fn errors(&self, probabilities: &Matrix) -> Vec<f64> {
        self.frames.iter().zip(probabilities.rows()).map(|(&frame, row)| brier(row, self.data.class(frame))).collect()
    }

    pub fn accuracy(&self, probabilities: &Matrix) -> f64 {
        let rows = self.frames.iter().zip(probabilities.rows());
        mean(rows.map(|(&frame, row)| f64::from(argmax(row) == self.data.class(frame))))
    }

    /// With `past`, over the frames that have one; without, among the votes that need none.
    fn weights(&self, votes: &[Vote], past: bool) -> Vec<f64> {
        let rows: Vec<usize> = (0..self.frames.len())
            .filter(|&row| !past || self.data.frames.windows.has_past(self.frames[row]))
            .collect();
        if past && rows.is_empty() {
            return self.weights(votes, false);
        }
        let is_allowed = |vote: &Vote| past || !vote.uses_past;
        let errors = votes.iter().filter(|vote| is_allowed(vote)).map(|vote| self.errors(&vote.probabilities));
        let errors: Vec<Vec<f64>> = errors.map(|errors| rows.iter().map(|&row| errors[row]).collect()).collect();
        let units: Vec<usize> = rows.iter().map(|&row| self.units[self.frames[row]]).collect();
        let mut weights = blend::weights(&errors, &units).into_iter();
        votes.iter().map(|vote| if is_allowed(vote) { weights.next().unwrap_or(0.0) } else { 0.0 }).collect()
    }
}

/// Each vote's weight. An image, like a video's first frame, has no past, and gets a blend of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Blend {
    pub without_past: Vec<f64>,
    pub with_past: Vec<f64>,
}

fn mix_row(weights: &[f64], votes: &[Vote], row: usize) -> Vec<f32> {
    let mut mixed = vec![0.0; votes[0].probabilities.columns];
    for (&share, vote) in weights.iter().zip(votes) {
        mixed.iter_mut().zip(vote.probabilities.row(row)).for_each(|(mixed, value)| *mixed += share as f32 * value);
    }
    mixed
}

impl Blend {
    pub fn fit(votes: &[Vote], validation: &LabelledFrames) -> Self {
        Self { without_past: validation.weights(votes, false), with_past: validation.weights(votes, true) }
    }

    /// Weighs this blend of `votes`, as one candidate, against `others` that could be judged only on these frames.
    pub fn stacking(&self, votes: &[Vote], others: &[Vote], validation: &LabelledFrames) -> Self {
        let stacking = |weights: &[f64], past| {
            let mixed = votes.first().map(|first| {
                let rows = (0..validation.frames.len()).map(|row| mix_row(weights, votes, row));
                Vote {
                    kind: first.kind,
                    uses_past: false,
                    probabilities: Matrix::from_rows(first.probabilities.columns, rows),
                }
            });
            validation.weights(&mixed.into_iter().chain(others.iter().cloned()).collect::<Vec<_>>(), past)
        };
        Self { without_past: stacking(&self.without_past, false), with_past: stacking(&self.with_past, true) }
    }

    /// The shares of this blend's votes and then the others', by the outcome of a [`Self::stacking`].
    pub fn joined(&self, stacking: &Self) -> Self {
        let join = |own: &[f64], stacking: &[f64]| {
            let others = &stacking[usize::from(!own.is_empty())..];
            own.iter().map(|share| share * stacking[0]).chain(others.iter().copied()).collect()
        };
        Self {
            without_past: join(&self.without_past, &stacking.without_past),
            with_past: join(&self.with_past, &stacking.with_past),
        }
    }

    /// Whether any vote from this one on has a share.
    pub fn uses_from(&self, first: usize) -> bool {
        [&self.without_past, &self.with_past].iter().any(|weights| weights[first..].iter().any(|&share| share > 0.0))
    }

    pub fn mix(&self, votes: &[Vote], has_past: impl Iterator<Item = bool>) -> Matrix {
        let rows = has_past
            .enumerate()
            .map(|(row, past)| mix_row(if past { &self.with_past } else { &self.without_past }, votes, row));
        Matrix::from_rows(votes[0].probabilities.columns, rows)
    }
}
