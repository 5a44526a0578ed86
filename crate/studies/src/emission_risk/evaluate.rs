//! Repeated cross-validation, its scores, and the rule by which a remedy earns its place.

use std::ops::Range;

use emberlens_data::split::{Fold, Split, Splitter};
use emberlens_protocol::risk::{self, Holdout, Remedy, Trial};
use emberlens_protocol::{Error, Preset, Result, Stage};
use emberlens_stats::forest::Growth;
use emberlens_stats::scores::{ClusteredMean, balancing_weights, deviation, likeliest, mean};
use futures::{StreamExt, TryStreamExt, stream};

use super::screening::Schedule;
use super::trial::{self, Arm, Outcome};
use super::{Job, Output, Study};
use crate::Host;
use crate::progress::Work;

pub const FOLD: Work = Work { stage: Stage::Fit, steps: 1, cost: 500.0 };

/// One way of training, to be tried on some folds.
#[derive(Clone)]
pub struct Experiment {
    pub arms: Vec<Arm>,
    pub schedule: Schedule,
    pub trees: u32,
    pub wants_importance: bool,
}

/// A held-out sample's prediction.
#[derive(Clone)]
pub struct Verdict {
    pub sample: usize,
    pub repeat: usize,
    pub probabilities: Vec<f32>,
}

/// A fold with the number of its repeat.
pub type Turn = (usize, Fold);

pub fn verdicts<'a>(outcomes: impl Iterator<Item = (&'a Turn, &'a Outcome)>) -> Vec<Verdict> {
    let verdicts = outcomes.flat_map(|((repeat, fold), outcome)| {
        let rows = fold.test.iter().zip(outcome.probabilities.rows());
        rows.map(|(&sample, row)| Verdict { sample, repeat: *repeat, probabilities: row.to_vec() })
    });
    verdicts.collect()
}

/// The first is real rows only. Another is chosen if its balanced accuracy is clearly higher, at no cost in
/// plain accuracy.
pub fn earned(trials: &[Trial]) -> usize {
    let margin = |arm: usize| trials[arm].gain - Trial::REACH * trials[arm].gain_error;
    let worthy =
        (1..trials.len()).rev().filter(|&arm| margin(arm) > 1e-9 && trials[arm].accuracy >= trials[0].accuracy - 1e-9);
    worthy.max_by(|&first, &second| margin(first).total_cmp(&margin(second))).unwrap_or(0)
}

impl<H: Host> Study<'_, H> {
    pub fn trees(&self) -> u32 {
        let usual = if self.recipe.preset == Preset::Paper { 100 } else { 200 };
        self.recipe.risk.trees.unwrap_or(self.data.most_trees.min(usual))
    }

    pub fn growth(&self, trees: Range<u32>, purpose: &str) -> Growth {
        Growth { trees, seed: self.run.seed(purpose), mixed: self.recipe.preset != Preset::Paper, ..Growth::default() }
    }

    /// Folds that would have nothing to learn from are left out.
    pub fn split(&self, samples: &[usize], parts: usize, purpose: &str) -> Split {
        let splitter = Splitter {
            items: &self.data.items,
            choice: self.recipe.split,
            least_gap: self.data.gap,
            seed: self.run.seed(purpose),
        };
        let mut split = splitter.split(samples, parts);
        split.folds.retain(|fold| fold.train.len() >= 2);
        split
    }

    /// The outer folds, and each sample's unit in them.
    pub fn turns(&self, usual_repeats: u32) -> Result<(Vec<Turn>, Holdout, Vec<usize>)> {
        let folds = self.recipe.folds.unwrap_or(5) as usize;
        let repeats = self.recipe.repeats.unwrap_or(if folds == 1 { 1 } else { usual_repeats });
        let parts = if folds == 1 { 5 } else { folds };
        let splits: Vec<_> =
            (0..repeats).map(|repeat| self.split(&self.data.all(), parts, &format!("split {repeat}"))).collect();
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
                let (preparation, train) = self.data.prepare(&fold.train)?;
                let mut schedule = experiment.schedule;
                schedule.gan.seed = self.run.seed(&format!("gan {number}"));
                let job = trial::Fold {
                    test: self.data.rows_under(&preparation, &fold.test)?,
                    preparation,
                    train,
                    arms: experiment.arms.clone(),
                    schedule,
                    growth: self.growth(0..experiment.trees, &format!("forest {number}")),
                    wants_importance: experiment.wants_importance && *repeat == 0,
                };
                let Output::Trial(outcomes) = Job::Trial(Box::new(job)).give_to(self.run.host).await else {
                    unreachable!()
                };
                let outcomes = outcomes?;
                self.run.save(&name, &outcomes);
                self.run.did(FOLD);
                Ok(outcomes)
            }
        });
        // A fold's rows are prepared only when a worker is about to be free.
        stream::iter(jobs).buffered(2 * self.run.host.workers()).try_collect().await
    }

    pub fn hits(&self, verdicts: &[Verdict]) -> Vec<f64> {
        let is_right =
            |verdict: &Verdict| likeliest(&verdict.probabilities) as u32 == self.data.classes[verdict.sample];
        verdicts.iter().map(|verdict| f64::from(is_right(verdict))).collect()
    }

    /// `plain` holds the verdicts of real rows only, on the same samples.
    pub fn score(&self, remedy: Remedy, verdicts: &[Verdict], plain: &[Verdict], units: &[usize]) -> Trial {
        let (hits, plain_hits) = (self.hits(verdicts), self.hits(plain));
        let class = |verdict: &Verdict| self.data.classes[verdict.sample] as usize;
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
        }
    }

    /// Each arm against the first.
    pub fn score_arms(&self, arms: &[Arm], turns: &[Turn], outcomes: &[Vec<Outcome>], units: &[usize]) -> Vec<Trial> {
        let of_arm = |arm: usize| verdicts(turns.iter().zip(outcomes.iter().map(|outcomes| &outcomes[arm])));
        let plain = of_arm(0);
        arms.iter().enumerate().map(|(arm, (remedy, _))| self.score(*remedy, &of_arm(arm), &plain, units)).collect()
    }
}
