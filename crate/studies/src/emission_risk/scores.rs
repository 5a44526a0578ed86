//! A report's scores, from the held-out predictions of one way of training.

use emberlens_protocol::TestScore;
use emberlens_protocol::risk::{Holdout, Report};
use emberlens_stats::scores::{confusion, mean};
use serde::{Deserialize, Serialize};

use super::RiskStudy;
use super::evaluate::{HeldOut, predictions};
use super::model::hundredths;
use super::trial::Outcome;
use crate::evaluation::{Evaluation, classification};

/// The fields of a [`Report`] that depend on what the forest learns from.
#[derive(Serialize, Deserialize)]
pub struct Scores {
    pub holdout: Holdout,
    pub test: TestScore,
    pub balanced_accuracy: f64,
    pub confusion: Vec<Vec<u32>>,
    pub warning_counts: Vec<[u32; 2]>,
    pub importance: Vec<f64>,
}

impl Scores {
    /// Puts these in the report, and gives those that it had.
    pub fn swap_into(self, report: &mut Report) -> Self {
        use std::mem::replace;
        Self {
            holdout: replace(&mut report.holdout, self.holdout),
            test: replace(&mut report.test, self.test),
            balanced_accuracy: replace(&mut report.balanced_accuracy, self.balanced_accuracy),
            confusion: replace(&mut report.confusion, self.confusion),
            warning_counts: replace(&mut report.warning_counts, self.warning_counts),
            importance: replace(&mut report.importance, self.importance),
        }
    }
}

/// Each input's mean over the folds that measured any. An input that a fold did not use changed nothing there.
pub fn importance<'a>(inputs: &[String], outcomes: impl Iterator<Item = &'a Outcome> + Clone) -> Vec<f64> {
    let measured = outcomes.map(|outcome| &outcome.importance).filter(|all| !all.is_empty());
    let rise = |all: &[(String, f64)], input: &String| {
        all.iter().find(|(name, _)| name == input).map_or(0.0, |(_, rise)| *rise)
    };
    inputs.iter().map(|input| mean(measured.clone().map(|all| rise(all, input)))).collect()
}

impl RiskStudy<'_> {
    /// `outcomes` has one for each fold.
    pub fn scores<'a>(
        &self,
        evaluation: &Evaluation,
        outcomes: impl Iterator<Item = &'a Outcome>,
        importance: Vec<f64>,
    ) -> Scores {
        let held_out = self.held_out(evaluation, evaluation.units(), outcomes);
        let (highest, mut warning_counts) = (self.data.levels.highest as usize, vec![[0; 2]; 101]);
        for HeldOut { prediction, probabilities, .. } in &held_out {
            warning_counts[hundredths(probabilities[highest])][usize::from(prediction.truth == highest)] += 1;
        }
        let predictions = predictions(&held_out);
        Scores {
            holdout: self.holdout(evaluation),
            test: classification::score(&predictions),
            balanced_accuracy: classification::balanced_accuracy(&predictions),
            confusion: confusion(
                predictions.iter().map(|one| (one.truth, one.predicted)),
                self.data.levels.classes.len(),
            ),
            warning_counts,
            importance,
        }
    }
}
