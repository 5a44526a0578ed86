//! A training run: score the whole procedure by nested cross-validation, then fit on every row.

use emberlens_neural::Trainer;
use emberlens_protocol::risk::{self, Event as RiskEvent, ImbalanceStrategy, Report, Screening};
use emberlens_protocol::{Augment, Event, Note, Result, Stage};
use emberlens_stats::forest::{Forest, ForestParams};
use emberlens_tables::Preparation;
use futures::future::join_all;

use super::evaluate::{Experiment, FOLD, folds_of_first_repeat, select_strategy};
use super::model::{Model, SyntheticSet, sensitivity};
use super::preset::RiskPreset;
use super::scores::{Scores, importance};
use super::screening::{GanSchedule, ValidatedGan};
use super::strategy::Rows;
use super::tasks::GrowClassifier;
use super::{RiskStudy, views};
use crate::evaluation::{Evaluation, Scheme};
use crate::health::Purpose;
use crate::job::submit;
use crate::progress::Work;
use crate::training::Training;

const PREPARING: Work = Work { stage: Stage::Prepare, count: 1, cost: 1.0 };
const GAN_STEP: Work = Work { stage: Stage::Generate, count: 1, cost: 1.0 };
const VIEWS: Work = Work { stage: Stage::Select, count: 1, cost: 500.0 };
const FOREST: Work = Work { cost: 100.0, ..FOLD };
const INNER_FOLDS: usize = 3;
/// With more real rows, neither SMOTE nor a GAN is tried unless it is asked for.
const MAX_ROWS_TO_AUGMENT: usize = 3000;
/// A missed high emission is taken to cost as much as three false warnings.
const USUAL_WARNING: f64 = 0.25;

impl RiskStudy<'_> {
    /// The strategies to try, and whether the last was asked for. The first is always real rows only.
    fn strategies(&self) -> (Vec<ImbalanceStrategy>, bool) {
        let augment = if self.recipe.augment == Augment::Auto {
            RiskPreset::of(self.recipe).augment
        } else {
            self.recipe.augment
        };
        let asked = match augment {
            Augment::None => return (vec![ImbalanceStrategy::RealOnly], true),
            Augment::Classic => ImbalanceStrategy::Smote,
            Augment::Gan => ImbalanceStrategy::MixedBalanced,
            Augment::Mixed => ImbalanceStrategy::SmoteAndVirtual,
            Augment::Auto => {
                let count = if self.data.classes.len() > MAX_ROWS_TO_AUGMENT { 2 } else { 4 };
                let all = [
                    ImbalanceStrategy::RealOnly,
                    ImbalanceStrategy::ClassWeights,
                    ImbalanceStrategy::Smote,
                    ImbalanceStrategy::MixedBalanced,
                ];
                return (all[..count].to_vec(), false);
            }
        };
        (vec![ImbalanceStrategy::RealOnly, asked], true)
    }

    fn emit(&self, event: RiskEvent) {
        self.run.host.emit(Event::Risk(event));
    }

    /// The arm that each outer fold's own training rows choose.
    async fn select_by_inner_folds(&self, outer: &Evaluation, experiment: &Experiment) -> Result<Vec<usize>> {
        let inner = Vec::from_iter(outer.folds().iter().enumerate().map(|(number, fold)| {
            self.planner().plan(&fold.train, Scheme::KFold(INNER_FOLDS), &[self.run.seed(&format!("inner {number}"))])
        }));
        let all = Vec::from_iter(inner.iter().flat_map(Evaluation::folds).cloned());
        self.run.plan(FOLD.times(all.len() as u32));
        let quick = Experiment {
            trees: experiment.trees.div_ceil(2),
            importance_folds: 0,
            checks_inputs: false,
            ..experiment.clone()
        };
        let mut outcomes = self.cross_validate("inner", &all, &quick).await?.into_iter();
        let choose = |inner: &Evaluation| {
            let outcomes: Vec<_> = outcomes.by_ref().take(inner.folds().len()).collect();
            select_strategy(&self.score_arms(&quick.arms, inner, outer.units(), &outcomes))
        };
        Ok(inner.iter().map(choose).collect())
    }

    pub(super) async fn train(&self, simulated: bool, mut notes: Vec<Note>) -> Result<Model> {
        let (data, (strategies, is_asked)) = (self.data, self.strategies());
        let evaluation = self.evaluation()?;
        let folds = evaluation.folds();
        let all = data.all();
        let preparation = data.preparation(&data.classes, &all)?;
        let checks = data.checks(&preparation, self.recipe, &all)?;
        let real = data.rows((&preparation, Some(&checks)), &data.classes, &all, Purpose::Learning)?;
        self.emit(RiskEvent::Prepared { levels: data.levels.clone(), holdout: self.holdout(&evaluation) });
        self.run.plan(FOLD.times(folds.len() as u32));
        self.run.plan(FOREST);
        self.run.plan(PREPARING);
        self.run.completed(PREPARING);
        let last = strategies.len() - 1;
        let experiment = Experiment {
            arms: strategies.iter().map(|&strategy| (strategy, 1.0)).collect(),
            schedule: GanSchedule::new(self.recipe, 0),
            trees: self.trees(),
            importance_folds: folds_of_first_repeat(&evaluation),
            checks_inputs: true,
        };
        let (drawn, choices, outcomes) = futures::try_join!(
            self.draw(strategies[last], &preparation, &real, 0),
            async {
                if is_asked {
                    Ok(vec![last; folds.len()])
                } else {
                    self.select_by_inner_folds(&evaluation, &experiment).await
                }
            },
            self.cross_validate("outer", folds, &experiment),
        )?;
        let trials = self.score_arms(&experiment.arms, &evaluation, evaluation.units(), &outcomes);
        let chosen = if is_asked { last } else { select_strategy(&trials) };
        let nested = outcomes.iter().zip(choices).map(|(outcomes, arm)| &outcomes[arm]);
        let (survey, inputs) = (&data.selection.survey, preparation.inputs());
        let importance = importance(&inputs, outcomes.iter().map(|outcomes| &outcomes[chosen]));
        let Scores { holdout, test, balanced_accuracy, confusion, warning_counts, importance } =
            self.scores(&evaluation, nested, importance);
        let (kept, offered) = (inputs.len() as u32, data.selection.inputs.len() as u32);
        notes.extend((kept < offered).then_some(Note::Risk(risk::Note::Screened { kept, inputs: offered })));
        notes.extend(data.notes.iter().cloned().chain(preparation.notes().into_iter().map(Note::Table)));
        let (screening, generated) = drawn.unzip();
        let report = Report {
            backend: self.run.host.device().backend(),
            recipe: self.recipe.clone(),
            simulated,
            target: survey.target.clone(),
            unit: data.selection.table.columns[data.selection.target].unit.clone(),
            inputs,
            left_out: survey.left_out.clone(),
            stretches: survey.stretches.clone(),
            window: survey.window,
            join: survey.join.clone(),
            levels: data.levels.clone(),
            holdout,
            test,
            balanced_accuracy,
            confusion,
            warning_counts,
            warning: self.recipe.risk.warning.unwrap_or(USUAL_WARNING),
            trials,
            strategy: strategies[chosen],
            importance,
            screening,
            reviews: Vec::new(),
            notes,
        };
        let forest = self.forest(report.strategy, &preparation, &real, generated.as_ref()).await;
        let (sensitivity, schema) = (sensitivity(&report, &real.trends(&preparation)), data.selection.schema.clone());
        Ok(Model { report, preparation, checks, sensitivity, schema, forest, generated, virtual_scores: None })
    }

    /// The final GAN, on the host's own device, and its closest set of rows. Each draw starts afresh.
    pub(super) async fn draw(
        &self,
        strategy: ImbalanceStrategy,
        preparation: &Preparation,
        real: &Rows,
        draw: usize,
    ) -> Result<Option<(Screening, SyntheticSet)>> {
        if !strategy.is_virtual() {
            return Ok(None);
        }
        let (host, seed) = (self.run.host, self.run.seed(&format!("draw {draw}")));
        let schedule = GanSchedule::new(self.recipe, seed);
        let (steps, work) = (schedule.max_steps, GAN_STEP.times(schedule.max_steps));
        self.run.plan(work);
        self.run.plan(VIEWS);
        let trainer = ValidatedGan::trainer(host.device(), real, preparation, schedule);
        // The MMD is shown in place of the losses.
        let mut training = Training::start(self.run, format!("draw {draw}"), trainer, work).with_loss_readings(1);
        let show_readings = |gan: &ValidatedGan, since: u32| {
            for &(step, mmd) in gan.history.curve.iter().filter(|reading| reading.0 >= since) {
                self.emit(RiskEvent::Mmd { step, mmd, stable: gan.history.is_stable_at(step) });
            }
        };
        show_readings(&training.trainer.objective, 0);
        let show = async |Trainer { objective, state }: &Trainer<_>, _| {
            host.emit(Event::MainStep { step: state.step(), steps });
            show_readings(objective, state.step());
        };
        training.train_to(steps, show).await?;
        let Trainer { objective: gan, state } = training.trainer;
        self.run.skipped(GAN_STEP.times(steps - state.step()));
        let screened = gan.screen(&real.classes_to_generate(strategy, 1.0), seed).await;
        let screening = Screening {
            curve: gan.history.curve,
            stable_at: gan.history.stable_at,
            candidates: screened.candidates,
            rows: screened.rows.classes.len() as u32,
            points: views::points(host, real, &screened.rows).await,
            overlays: views::overlays(preparation, real, &screened.rows),
        };
        self.run.completed(VIEWS);
        Ok(Some((screening, SyntheticSet { generator: screened.generator, rows: screened.rows })))
    }

    /// Every worker grows a share of the trees.
    pub(super) async fn forest(
        &self,
        strategy: ImbalanceStrategy,
        preparation: &Preparation,
        real: &Rows,
        generated: Option<&SyntheticSet>,
    ) -> Forest {
        let (host, seed, trees) = (self.run.host, self.run.seed("forest"), self.trees());
        let rows = real.augmented(strategy, generated.map(|generated| &generated.rows), preparation, seed);
        self.emit(RiskEvent::Trees { grown: 0, trees });
        let shares = trees.min(host.workers() as u32);
        let jobs = (0..shares).map(|share| {
            let trees = share * trees / shares..(share + 1) * trees / shares;
            let growth =
                ForestParams { balanced: strategy == ImbalanceStrategy::ClassWeights, ..self.growth(trees, "forest") };
            submit(host, GrowClassifier { rows: rows.clone(), growth })
        });
        let mut parts = join_all(jobs).await.into_iter();
        let mut forest = parts.next().expect("there is a worker and a tree");
        parts.for_each(|part| forest.extend(part));
        self.emit(RiskEvent::Trees { grown: trees, trees });
        self.run.completed(FOREST);
        forest
    }
}
