//! Repeated cross-validation, its scores, and the rule by which a remedy earns its place.

use std::ops::Range;

use emberlens_data::split::{Fold, Split, Splitter};
use emberlens_protocol::risk::{self, Holdout, Remedy, Trial};
use emberlens_protocol::{Error, Result, Stage};
use emberlens_stats::forest::Growth;
use emberlens_stats::scores::{ClusteredMean, balancing_weights, deviation, likeliest, mean};
use futures::{StreamExt, TryStreamExt, stream};

use super::Study;
use super::preset::RiskPreset;
use super::screening::Schedule;
use super::trial::{Arm, FoldTrial, Outcome};
use crate::Host;
use crate::health::Purpose;
use crate::job::submit;
use crate::progress::Work;
use crate::study::split_choice;

pub const FOLD: Work = Work { stage: Stage::Fit, count: 1, cost: 500.0 };

/// One way of training, to be tried on some folds.
#[derive(Clone)]
pub struct Experiment {
    pub arms: Vec<Arm>,
    pub schedule: Schedule,
    pub trees: u32,
    pub wants_importance: bool,
    /// Whether failed inputs are estimated, as in use. Folds that only choose a remedy save that time.
    pub checks_inputs: bool,
}

/// A held-out sample's prediction.
#[derive(Clone)]
pub struct Verdict {
    pub sample: usize,
    pub repeat: usize,
    /// Its class under its fold's limits.
    pub truth: u32,
    /// That of the fold's nearest training sample in the table.
    pub nearest: u32,
    pub probabilities: Vec<f32>,
}

impl Verdict {
    /// 1 if it is right, else 0.
    pub fn hit(&self) -> f64 {
        f64::from(likeliest(&self.probabilities) as u32 == self.truth)
    }
}

/// A fold with the number of its repeat.
pub type Turn = (usize, Fold);

/// The first is real rows only. Another is chosen if its balanced accuracy is clearly higher, at no cost in
/// plain accuracy.
pub fn earned(trials: &[Trial]) -> usize {
    let margin = |arm: usize| trials[arm].gain - trials[arm].gain_half_width();
    let worthy =
        (1..trials.len()).rev().filter(|&arm| margin(arm) > 1e-9 && trials[arm].accuracy >= trials[0].accuracy - 1e-9);
    worthy.max_by(|&first, &second| margin(first).total_cmp(&margin(second))).unwrap_or(0)
}

impl<H: Host> Study<'_, H> {
    pub fn trees(&self) -> u32 {
        let usual = RiskPreset::of(self.recipe).trees;
        self.recipe.risk.trees.unwrap_or(self.data.most_trees.min(usual))
    }

    pub fn growth(&self, trees: Range<u32>, purpose: &str) -> Growth {
        Growth {
            trees,
            seed: self.run.seed(purpose),
            mixed: RiskPreset::of(self.recipe).mixed_trees,
            ..Growth::default()
        }
    }

    /// A split for each purpose, unless it repeats an earlier one. Folds that would have nothing to learn from are left out.
    pub fn splits(&self, samples: &[usize], parts: usize, purposes: impl Iterator<Item = String>) -> Vec<Split> {
        let splitter =
            Splitter { items: &self.data.items, choice: split_choice(self.recipe), least_gap: self.data.gap, seed: 0 };
        let mut splits = splitter.repeated(samples, parts, purposes.map(|purpose| self.run.seed(&purpose)));
        splits.iter_mut().for_each(|split| split.folds.retain(|fold| fold.train.len() >= 2));
        splits
    }

    /// The outer folds, and each sample's unit in them.
    pub fn turns(&self, usual_repeats: u32) -> Result<(Vec<Turn>, Holdout, Vec<usize>)> {
        let folds = self.recipe.folds.unwrap_or(5) as usize;
        let repeats = self.recipe.repeats.unwrap_or(if folds == 1 { 1 } else { usual_repeats });
        let parts = if folds == 1 { 5 } else { folds };
        let splits = self.splits(&self.data.all(), parts, (0..repeats).map(|repeat| format!("split {repeat}")));
        let repeats = splits.len() as u32;
        let turns = splits
            .iter()
            .enumerate()
            .flat_map(|(repeat, split)| split.folds.iter().rev().take(folds).map(move |fold| (repeat, fold.clone())));
        let turns: Vec<Turn> = turns.collect();
        if turns.is_empty() {
            let column = self.recipe.table.group.clone().unwrap_or_default();
            return Err(Error::Risk(risk::Error::TooFewRowGroups { column }));
        }
        let tested: std::collections::BTreeSet<_> = turns.iter().flat_map(|(_, fold)| &fold.test).collect();
        let holdout = Holdout {
            order: self.data.selection.survey.order,
            kind: splits[0].kind,
            folds: turns.len() as u32 / repeats,
            repeats,
            rows: tested.len() as u32,
        };
        Ok((turns, holdout, splits[0].units.clone()))
    }

    /// For each turn, an outcome for each arm. `name` keys the checkpoints. A fold's randomness is the same in every
    /// experiment, so that they differ only by their settings.
    pub async fn try_out(&self, name: &str, turns: &[Turn], experiment: &Experiment) -> Result<Vec<Vec<Outcome>>> {
        let jobs = turns.iter().enumerate().map(|(number, (repeat, fold))| {
            let name = format!("{name}/{number}");
            async move {
                if let Some(outcomes) = self.run.restore(&name) {
                    self.run.skipped(FOLD);
                    return Ok(outcomes);
                }
                let (data, classes) = (self.data, self.data.classes_for(&fold.train));
                let preparation = data.preparation(&classes, &fold.train)?;
                let checks = experiment
                    .checks_inputs
                    .then(|| data.checks(&preparation, self.recipe, &fold.train))
                    .transpose()?;
                let rows =
                    |samples: &[usize], purpose| data.rows((&preparation, checks.as_ref()), &classes, samples, purpose);
                let mut schedule = experiment.schedule;
                schedule.seed = self.run.seed(&format!("gan {number}"));
                let job = FoldTrial {
                    train: rows(&fold.train, Purpose::Learning)?,
                    test: rows(&fold.test, Purpose::Predicting)?,
                    preparation,
                    arms: experiment.arms.clone(),
                    schedule,
                    growth: self.growth(0..experiment.trees, &format!("forest {number}")),
                    wants_importance: experiment.wants_importance && *repeat == 0,
                };
                let outcomes = submit(self.run.host, job).await?;
                self.run.save(&name, &outcomes);
                self.run.did(FOLD);
                Ok(outcomes)
            }
        });
        // A fold's rows are prepared only when a worker is about to be free.
        stream::iter(jobs).buffered(2 * self.run.host.workers()).try_collect().await
    }

    pub fn verdicts<'a>(&self, outcomes: impl Iterator<Item = (&'a Turn, &'a Outcome)>) -> Vec<Verdict> {
        let verdicts = outcomes.flat_map(|((repeat, fold), outcome)| {
            let (rows, classes) =
                (fold.test.iter().zip(outcome.probabilities.rows()), self.data.classes_for(&fold.train));
            rows.map(move |(&sample, row)| {
                let nearest = classes[fold.nearest_in_training(sample)];
                Verdict { sample, repeat: *repeat, truth: classes[sample], nearest, probabilities: row.to_vec() }
            })
        });
        verdicts.collect()
    }

    /// `plain` holds the verdicts of real rows only, on the same samples.
    pub fn score(&self, remedy: Remedy, verdicts: &[Verdict], plain: &[Verdict], units: &[usize]) -> Trial {
        let [hits, plain_hits] = [verdicts, plain].map(|verdicts| Vec::from_iter(verdicts.iter().map(Verdict::hit)));
        let class = |verdict: &Verdict| verdict.truth as usize;
        let truth: Vec<usize> = verdicts.iter().map(class).collect();
        let weights = balancing_weights(&truth);
        let gains: Vec<f64> = (0..hits.len()).map(|place| weights[place] * (hits[place] - plain_hits[place])).collect();
        let gain = ClusteredMean::new(&gains, &Vec::from_iter(verdicts.iter().map(|verdict| units[verdict.sample])));
        let share_right = |wanted: &dyn Fn(&Verdict) -> bool| {
            mean(verdicts.iter().zip(&hits).filter(|(verdict, _)| wanted(verdict)).map(|(_, &hit)| hit))
        };
        let repeats = 0..=verdicts.last().map_or(0, |last| last.repeat);
        let by_repeat: Vec<f64> = repeats.map(|repeat| share_right(&|verdict| verdict.repeat == repeat)).collect();
        let highest = self.data.levels.highest as usize;
        Trial {
            remedy,
            accuracy: share_right(&|_| true),
            deviation: deviation(&by_repeat),
            balanced_accuracy: mean(hits.iter().zip(weights).map(|(hit, weight)| hit * weight)),
            highest_recall: truth.contains(&highest).then(|| share_right(&|verdict| class(verdict) == highest)),
            gain: gain.mean,
            gain_error: gain.variance.sqrt(),
            gain_quantile: gain.quantile(),
        }
    }

    /// Each arm against the first.
    pub fn score_arms(&self, arms: &[Arm], turns: &[Turn], outcomes: &[Vec<Outcome>], units: &[usize]) -> Vec<Trial> {
        let of_arm = |arm: usize| self.verdicts(turns.iter().zip(outcomes.iter().map(|outcomes| &outcomes[arm])));
        let plain = of_arm(0);
        arms.iter().enumerate().map(|(arm, (remedy, _))| self.score(*remedy, &of_arm(arm), &plain, units)).collect()
    }
}
