//! What people's judgement of the virtual rows does to a model.

use emberlens_protocol::risk::{self, ImbalanceStrategy, Review};
use emberlens_protocol::{Error, Result};
use emberlens_tables::Table;

use super::dataset::Dataset;
use super::evaluate::{Experiment, FOLD, folds_of_first_repeat};
use super::scores::{Scores, importance};
use super::screening::GanSchedule;
use super::{Model, RiskStudy};
use crate::Host;
use crate::health::Purpose;
use crate::run::Run;

/// Records the judgement, draws other rows if these were rejected, and refits the forest. The report's scores follow
/// the forest: without the virtual rows after a rejection, and with them again once a set is accepted.
pub async fn review(host: &dyn Host, mut model: Model, tables: Vec<Table>, review: Review) -> Result<Model> {
    let strategy = model.report.trials.last().map(|trial| trial.strategy).filter(|_| model.generated.is_some());
    let strategy = strategy.ok_or(Error::NoGenerator)?;
    if review.accepted && !review.passes() {
        return Err(Error::Risk(risk::Error::ReviewBelowThreshold));
    }
    let (recipe, is_rejected) = (model.report.recipe.clone(), !review.accepted);
    let (data, run) = (Dataset::new(tables, &recipe)?, Run::new(host, recipe.seed, 0, Vec::new()));
    let study = RiskStudy { run: &run, data: &data, recipe: &recipe };
    let real = data.rows((&model.preparation, Some(&model.checks)), &data.classes, &data.all(), Purpose::Learning)?;
    model.report.reviews.push(review);
    if is_rejected {
        let drawn = study.draw(strategy, &model.preparation, &real, model.report.reviews.len()).await?;
        (model.report.screening, model.generated) = drawn.unzip();
    }
    let applied = model.report.applied_strategy();
    if applied == model.report.strategy {
        if let Some(scores) = model.virtual_scores.take() {
            scores.swap_into(&mut model.report);
        }
    } else if model.virtual_scores.is_none() {
        let scores = study.scores_of(applied, &model.report.inputs).await?;
        model.virtual_scores = Some(scores.swap_into(&mut model.report));
    }
    model.forest = study.forest(applied, &model.preparation, &real, model.generated.as_ref()).await;
    Ok(model)
}

impl RiskStudy<'_> {
    async fn scores_of(&self, strategy: ImbalanceStrategy, inputs: &[String]) -> Result<Scores> {
        let evaluation = self.evaluation()?;
        let folds = evaluation.folds();
        self.run.plan(FOLD.times(folds.len() as u32));
        let (arms, schedule) = (vec![(strategy, 1.0)], GanSchedule::new(self.recipe, 0));
        let experiment = Experiment {
            arms,
            schedule,
            trees: self.trees(),
            importance_folds: folds_of_first_repeat(&evaluation),
            checks_inputs: true,
        };
        let outcomes = self.cross_validate("outer", folds, &experiment).await?;
        Ok(self.scores(&evaluation, outcomes.iter().flatten(), importance(inputs, outcomes.iter().flatten())))
    }
}
