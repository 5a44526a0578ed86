//! The study's work that any worker can take.

use emberlens_neural::Machine;
use emberlens_protocol::Result;
use emberlens_stats::Matrix;
use emberlens_stats::forest::{Forest, Growth, Target};
use emberlens_stats::regression::tuning::Bench;
use emberlens_stats::regression::{Lssvr, Problem, Ridge, Trial, Validated};
use futures::future::join_all;
use serde::{Deserialize, Serialize};

use super::features::{ExtractorKind, FeaturePipeline};
use super::inputs::Inputs;
use super::learner::Blend;
use crate::job::{Task, submit};
use crate::{Host, thinned};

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

    async fn run(self, machine: &Machine) -> Self::Reply {
        self.kind.fit(machine, &self.inputs).await
    }
}

#[derive(Serialize, Deserialize)]
pub struct TuneRidge(pub Problem);

impl Task for TuneRidge {
    type Reply = Validated<Ridge>;

    async fn run(self, _: &Machine) -> Self::Reply {
        Ridge::tune(&self.0)
    }
}

impl Task for Trial {
    type Reply = Validated<Lssvr>;

    async fn run(self, _: &Machine) -> Self::Reply {
        Trial::run(self)
    }
}

/// Runs the trials of an LSSVR's tuning on a host's workers.
pub struct HostBench<'a, H>(pub &'a H);

impl<H: Host> Bench for HostBench<'_, H> {
    async fn run(&self, trials: Vec<Trial>) -> Vec<Validated<Lssvr>> {
        join_all(trials.into_iter().map(|trial| submit(self.0, trial))).await
    }
}

/// A forest takes no weights, so spikes are left out.
fn grow(problem: &Problem, growth: Growth, fold: Option<usize>) -> Option<Forest> {
    let is_open =
        |&row: &usize| problem.weights[row] > 0.5 && fold.is_none_or(|fold| !problem.roles[row].is_hidden_from(fold));
    let rows = thinned(&Vec::from_iter((0..problem.roles.len()).filter(is_open)), 2 * growth.most_rows);
    let Problem { rows, target, .. } = problem.select(rows.into_iter());
    (!target.is_empty()).then(|| Forest::grow(&rows, Target::Values(&target), growth))
}

#[derive(Serialize, Deserialize)]
pub struct GrowRegressor {
    pub problem: Problem,
    pub growth: Growth,
}

impl Task for GrowRegressor {
    type Reply = Forest;

    async fn run(self, _: &Machine) -> Self::Reply {
        grow(&self.problem, self.growth, None).expect("most readings are not spikes")
    }
}

/// Predicts the rows of one fold, or none where the fold has nothing to learn from.
#[derive(Serialize, Deserialize)]
pub struct ValidateForest {
    pub problem: Problem,
    pub growth: Growth,
    pub fold: usize,
}

impl Task for ValidateForest {
    type Reply = Vec<f32>;

    async fn run(self, _: &Machine) -> Self::Reply {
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

    async fn run(self, machine: &Machine) -> Self::Reply {
        let mut predictions = Vec::new();
        for blend in self.blends {
            predictions.push(blend.predict(machine, &self.inputs).await);
        }
        predictions
    }
}
