//! The study's work that any worker can take.

use emberlens_neural::ComputeDevice;
use emberlens_protocol::Result;
use emberlens_stats::Matrix;
use emberlens_stats::forest::{Forest, ForestParams, Target};
use emberlens_stats::regression::tuning::TrialRunner;
use emberlens_stats::regression::{CrossValidated, Lssvr, Problem, Ridge, Trial};
use futures::future::join_all;
use serde::{Deserialize, Serialize};

use super::features::{ExtractorKind, FeaturePipeline};
use super::inputs::Inputs;
use super::learner::Blend;
use crate::job::{Task, submit};
use crate::{Host, thinned};

crate::job::tasks!(SoftSensor {
    FitExtractors(FitExtractors),
    TuneRidge(TuneRidge),
    FitLssvr(Trial),
    GrowRegressor(GrowRegressor),
    ValidateForest(ValidateForest),
    Predict(Predict),
});

#[derive(Serialize, Deserialize)]
pub struct FitExtractors {
    kind: ExtractorKind,
    inputs: Inputs,
}

impl FitExtractors {
    pub fn new(kind: ExtractorKind, inputs: &Inputs) -> Self {
        Self { inputs: kind.needs(inputs), kind }
    }
}

impl Task for FitExtractors {
    type Reply = Result<Vec<(FeaturePipeline, Matrix)>>;

    fn is_neural(&self) -> bool {
        matches!(self.kind, ExtractorKind::Boltzmann(..))
    }

    async fn run(self, device: &ComputeDevice) -> Self::Reply {
        self.kind.fit(device, &self.inputs).await
    }
}

#[derive(Serialize, Deserialize)]
pub struct TuneRidge(pub Problem);

impl Task for TuneRidge {
    type Reply = CrossValidated<Ridge>;

    async fn run(self, _: &ComputeDevice) -> Self::Reply {
        Ridge::tune(&self.0)
    }
}

impl Task for Trial {
    type Reply = CrossValidated<Lssvr>;

    async fn run(self, _: &ComputeDevice) -> Self::Reply {
        Trial::run(self)
    }
}

/// Runs the trials of an LSSVR's tuning on a host's workers.
pub struct HostTrialRunner<'a>(pub &'a dyn Host);

impl TrialRunner for HostTrialRunner<'_> {
    async fn run(&self, trials: Vec<Trial>) -> Vec<CrossValidated<Lssvr>> {
        join_all(trials.into_iter().map(|trial| submit(self.0, trial))).await
    }
}

/// A forest takes no weights, so spikes are left out.
fn grow(problem: &Problem, growth: ForestParams, fold: Option<usize>) -> Option<Forest> {
    let is_open =
        |&row: &usize| problem.weights[row] > 0.5 && fold.is_none_or(|fold| !problem.roles[row].is_hidden_from(fold));
    let rows = thinned(&Vec::from_iter((0..problem.roles.len()).filter(is_open)), 2 * growth.most_rows);
    let Problem { rows, target, .. } = problem.select(rows.into_iter());
    (!target.is_empty()).then(|| Forest::grow(&rows, Target::Values(&target), growth))
}

#[derive(Serialize, Deserialize)]
pub struct GrowRegressor {
    pub problem: Problem,
    pub growth: ForestParams,
}

impl Task for GrowRegressor {
    type Reply = Forest;

    async fn run(self, _: &ComputeDevice) -> Self::Reply {
        grow(&self.problem, self.growth, None).expect("most readings are not spikes")
    }
}

/// Predicts the rows of one fold, or none where the fold has nothing to learn from.
#[derive(Serialize, Deserialize)]
pub struct ValidateForest {
    pub problem: Problem,
    pub growth: ForestParams,
    pub fold: usize,
}

impl Task for ValidateForest {
    type Reply = Vec<f32>;

    async fn run(self, _: &ComputeDevice) -> Self::Reply {
        let Self { problem, growth, fold } = self;
        let tested = (0..problem.roles.len()).filter(|&row| usize::from(problem.roles[row].fold) == fold);
        grow(&problem, growth, Some(fold))
            .map(|forest| forest.predict(&problem.rows.select(tested)).values)
            .unwrap_or_default()
    }
}

/// Gives each blend's predictions.
#[derive(Serialize, Deserialize)]
pub struct Predict {
    pub blends: Vec<Blend>,
    pub inputs: Inputs,
}

impl Task for Predict {
    type Reply = Vec<Vec<f32>>;

    async fn run(self, device: &ComputeDevice) -> Self::Reply {
        let mut predictions = Vec::new();
        for blend in self.blends {
            predictions.push(blend.predict(device, &self.inputs).await);
        }
        predictions
    }
}
