//! Repeated cross-validation, its scores, and the rule that selects a strategy for imbalance.

use std::ops::Range;

use emberlens_data::split::Fold;
use emberlens_ordering::argmax;
use emberlens_protocol::risk::{self, Holdout, ImbalanceStrategy, Trial};
use emberlens_protocol::{Error, Result, Stage};
use emberlens_stats::forest::ForestParams;
use emberlens_stats::scores::{deviation, mean};
use futures::{StreamExt, TryStreamExt, stream};

use super::RiskStudy;
use super::preset::RiskPreset;
use super::screening::GanSchedule;
use super::trial::{Arm, FoldTrial, Outcome};
use crate::evaluation::classification::{Prediction, balanced_accuracy, balanced_gain};
use crate::evaluation::{Evaluation, FoldPlanner, Scheme, split_choice};
use crate::health::Purpose;
use crate::job::submit;
use crate::progress::Work;

pub const FOLD: Work = Work { stage: Stage::Fit, count: 1, cost: 500.0 };
const FOLDS: usize = 5;
/// A table with more rows is large.
const SMALL_TABLE: usize = 500;

/// One way of training, to be tried on some folds.
#[derive(Clone)]
pub struct Experiment {
    pub arms: Vec<Arm>,
    pub schedule: GanSchedule,
    pub trees: u32,
    /// The inputs' importance is measured on this many of the first folds.
    pub importance_folds: usize,
    /// Whether failed inputs are estimated, as in use. Folds that only choose a strategy save that time.
    pub checks_inputs: bool,
}

/// A held-out sample's prediction. Its true class is the one under its fold's limits.
pub struct HeldOut {
    pub prediction: Prediction,
    pub repeat: usize,
    pub probabilities: Vec<f32>,
}

pub fn predictions(held_out: &[HeldOut]) -> Vec<Prediction> {
    held_out.iter().map(|one| one.prediction).collect()
}

pub fn folds_of_first_repeat(evaluation: &Evaluation) -> usize {
    evaluation.repeat_numbers().partition_point(|&repeat| repeat == 0)
}

/// The first is real rows only. Another is chosen if its balanced accuracy is clearly higher, at no cost in
/// plain accuracy.
pub fn select_strategy(trials: &[Trial]) -> usize {
    let margin = |arm: usize| trials[arm].gain - trials[arm].gain_half_width();
    let better =
        (1..trials.len()).rev().filter(|&arm| margin(arm) > 1e-9 && trials[arm].accuracy >= trials[0].accuracy - 1e-9);
    better.max_by(|&first, &second| margin(first).total_cmp(&margin(second))).unwrap_or(0)
}

impl RiskStudy<'_> {
    pub fn trees(&self) -> u32 {
        let usual = RiskPreset::of(self.recipe).trees;
        self.recipe.risk.trees.unwrap_or(self.data.most_trees.min(usual))
    }

    pub fn growth(&self, trees: Range<u32>, purpose: &str) -> ForestParams {
        ForestParams {
            trees,
            seed: self.run.seed(purpose),
            mixed: RiskPreset::of(self.recipe).mixed_trees,
            ..ForestParams::default()
        }
    }

    pub fn planner(&self) -> FoldPlanner<'_> {
        FoldPlanner { items: &self.data.items, choice: split_choice(self.recipe), min_gap: self.data.gap, min_train: 2 }
    }

    /// The outer folds.
    pub fn evaluation(&self) -> Result<Evaluation> {
        let (preset, folds) = (RiskPreset::of(self.recipe), self.recipe.folds.map_or(FOLDS, |folds| folds as usize));
        let repeats = self.recipe.repeats.unwrap_or(match self.data.classes.len() {
            _ if folds == 1 => 1,
            ..=SMALL_TABLE => preset.repeats,
            _ => preset.repeats_on_large_tables,
        });
        let seeds = Vec::from_iter((0..repeats).map(|repeat| self.run.seed(&format!("split {repeat}"))));
        let evaluation = self.planner().plan(&self.data.all(), Scheme::of_folds(folds, FOLDS), &seeds).holdout_first();
        if evaluation.folds().is_empty() {
            let column = self.recipe.table.group.clone().unwrap_or_default();
            return Err(Error::Risk(risk::Error::TooFewRowGroups { column }));
        }
        Ok(evaluation)
    }

    pub fn holdout(&self, evaluation: &Evaluation) -> Holdout {
        Holdout {
            order: self.data.selection.survey.order,
            kind: evaluation.kind(),
            folds: (evaluation.folds().len() / evaluation.repeats()) as u32,
            repeats: evaluation.repeats() as u32,
            rows: evaluation.test_samples(),
        }
    }

    /// For each fold, an outcome for each arm. `name` keys the checkpoints. A fold's randomness is the same in every
    /// experiment, so that they differ only by their settings.
    pub async fn cross_validate(
        &self,
        name: &str,
        folds: &[Fold],
        experiment: &Experiment,
    ) -> Result<Vec<Vec<Outcome>>> {
        let jobs = folds.iter().enumerate().map(|(number, fold)| {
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
                    wants_importance: number < experiment.importance_folds,
                };
                let outcomes = submit(self.run.host, job).await?;
                self.run.save(&name, &outcomes);
                self.run.completed(FOLD);
                Ok(outcomes)
            }
        });
        // A fold's rows are prepared only when a worker is about to be free.
        stream::iter(jobs).buffered(2 * self.run.host.workers()).try_collect().await
    }

    /// `outcomes` has one for each fold. `units` are those of the outer folds, in the inner ones too.
    pub fn held_out<'a>(
        &self,
        evaluation: &Evaluation,
        units: &[usize],
        outcomes: impl Iterator<Item = &'a Outcome>,
    ) -> Vec<HeldOut> {
        // Where a level does not outlast a row, the nearest row says nothing.
        let do_levels_last = self.data.gap > 1;
        let mut held_out = Vec::new();
        for ((fold, &repeat), outcome) in evaluation.folds().iter().zip(evaluation.repeat_numbers()).zip(outcomes) {
            let classes = self.data.classes_for(&fold.train);
            for (&sample, row) in fold.test.iter().zip(outcome.probabilities.rows()) {
                let nearest = evaluation.nearest_in_time(fold, sample).filter(|_| do_levels_last);
                let prediction = Prediction {
                    sample,
                    unit: units[sample],
                    truth: classes[sample] as usize,
                    predicted: argmax(row),
                    nearest_in_time: nearest.map(|nearest| classes[nearest] as usize),
                };
                held_out.push(HeldOut { prediction, repeat, probabilities: row.to_vec() });
            }
        }
        held_out
    }

    /// `plain` holds the predictions from real rows only, of the same samples.
    fn score(&self, strategy: ImbalanceStrategy, held_out: &[HeldOut], plain: &[Prediction]) -> Trial {
        let (own, highest) = (predictions(held_out), self.data.levels.highest as usize);
        let gain = balanced_gain(&own, plain);
        let repeats = held_out.chunk_by(|one, next| one.repeat == next.repeat);
        let by_repeat = Vec::from_iter(repeats.map(|repeat| mean(repeat.iter().map(|one| one.prediction.hit()))));
        let highest_hits = Vec::from_iter(own.iter().filter(|one| one.truth == highest).map(Prediction::hit));
        Trial {
            strategy,
            accuracy: mean(own.iter().map(Prediction::hit)),
            deviation: deviation(&by_repeat),
            balanced_accuracy: balanced_accuracy(&own),
            highest_recall: (!highest_hits.is_empty()).then(|| mean(highest_hits)),
            gain: gain.mean,
            gain_error: gain.variance.sqrt(),
            gain_quantile: gain.quantile(),
        }
    }

    /// Each arm against the first.
    pub fn score_arms(
        &self,
        arms: &[Arm],
        evaluation: &Evaluation,
        units: &[usize],
        outcomes: &[Vec<Outcome>],
    ) -> Vec<Trial> {
        let of_arm = |arm: usize| self.held_out(evaluation, units, outcomes.iter().map(|outcomes| &outcomes[arm]));
        let plain = predictions(&of_arm(0));
        arms.iter().enumerate().map(|(arm, (strategy, _))| self.score(*strategy, &of_arm(arm), &plain)).collect()
    }
}
