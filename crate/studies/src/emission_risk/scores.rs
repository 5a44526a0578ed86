//! A report's scores, from the held-out predictions of one way of training.

use emberlens_protocol::risk::{Holdout, Remedy, Report};
use emberlens_protocol::{SplitKind, TestScore};
use emberlens_stats::scores::{confusion, likeliest, mean, share_interval};
use serde::{Deserialize, Serialize};

use super::Study;
use super::evaluate::Verdict;
use super::model::hundredths;
use super::trial::Outcome;
use crate::Host;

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

impl<H: Host> Study<'_, H> {
    pub fn scores(&self, (holdout, units): (Holdout, &[usize]), held_out: &[Verdict], importance: Vec<f64>) -> Scores {
        let pair = |verdict: &Verdict| (verdict.truth as usize, likeliest(&verdict.probabilities));
        let confusion = confusion(held_out.iter().map(pair), self.data.levels.classes.len());
        let commonest = confusion.iter().map(|row| row.iter().sum::<u32>()).max().unwrap_or(0);
        let (highest, mut warning_counts) = (self.data.levels.highest, vec![[0; 2]; 101]);
        for Verdict { truth, probabilities, .. } in held_out {
            warning_counts[hundredths(probabilities[highest as usize])][usize::from(*truth == highest)] += 1;
        }
        let do_levels_last = holdout.kind == SplitKind::Blocks && self.data.gap > 1;
        let nearest =
            do_levels_last.then(|| mean(held_out.iter().map(|verdict| f64::from(verdict.nearest == verdict.truth))));
        Scores {
            holdout,
            test: test_score(held_out, units, f64::from(commonest) / held_out.len() as f64, nearest),
            balanced_accuracy: self.score(Remedy::RealOnly, held_out, held_out, units).balanced_accuracy,
            confusion,
            warning_counts,
            importance,
        }
    }
}

/// Repeats try the same rows again, so each row counts once, with its share of hits.
fn test_score(held_out: &[Verdict], units: &[usize], baseline: f64, nearest: Option<f64>) -> TestScore {
    let mut tallies = vec![(0.0, 0.0); units.len()];
    for verdict in held_out {
        tallies[verdict.sample] = (tallies[verdict.sample].0 + verdict.hit(), tallies[verdict.sample].1 + 1.0);
    }
    let tested = || tallies.iter().zip(units).filter(|(tally, _)| tally.1 > 0.0);
    let (hits, units): (Vec<f64>, Vec<usize>) = tested().map(|(tally, &unit)| (tally.0 / tally.1, unit)).unzip();
    TestScore::new(mean(hits.iter().copied()), share_interval(&hits, &units), baseline, nearest)
}
