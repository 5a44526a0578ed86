//! The study's jobs, and the calls that hand them to a host.

use emberlens_neural::Machine;
use emberlens_protocol::Result;
use emberlens_stats::Matrix;
use emberlens_stats::forest::{Forest, Growth, Target};
use emberlens_stats::regression::tuning::Bench;
use emberlens_stats::regression::{Lssvr, Problem, Ridge, Trial, Validated};
use futures::future::join_all;
use serde::{Deserialize, Serialize};

use super::features::{Extractor, Lesson};
use super::inputs::Inputs;
use super::learner::Blend;
use crate::{Host, thinned};

#[derive(Serialize, Deserialize)]
pub struct Job(Task);

#[derive(Serialize, Deserialize)]
pub struct Output(Outcome);

#[derive(Serialize, Deserialize)]
enum Task {
    Learn(Lesson, Inputs),
    Ridge(Problem),
    Lssvr(Trial),
    Forest(Problem, Growth),
    /// Predicts the rows of one fold.
    ForestFold(Problem, Growth, usize),
    Predict(Vec<Blend>, Inputs),
}

#[derive(Serialize, Deserialize)]
enum Outcome {
    Learned(Result<Vec<(Extractor, Matrix)>>),
    Ridge(Validated<Ridge>),
    Lssvr(Validated<Lssvr>),
    Forest(Forest),
    Predictions(Vec<Vec<f32>>),
}

/// A forest takes no weights, so spikes are left out.
fn grow(problem: &Problem, growth: Growth, fold: Option<usize>) -> Option<Forest> {
    let is_open =
        |&row: &usize| problem.weights[row] > 0.5 && fold.is_none_or(|fold| !problem.roles[row].is_hidden_from(fold));
    let rows = thinned(&Vec::from_iter((0..problem.roles.len()).filter(is_open)), 2 * growth.most_rows);
    let Problem { rows, target, .. } = problem.select(rows.into_iter());
    (!target.is_empty()).then(|| Forest::grow(&rows, Target::Values(&target), growth))
}

impl Job {
    pub(crate) fn is_neural(&self) -> bool {
        matches!(self.0, Task::Learn(Lesson::Boltzmann(..), _))
    }

    pub(crate) async fn run(self, machine: &Machine) -> Output {
        Output(match self.0 {
            Task::Learn(lesson, inputs) => Outcome::Learned(lesson.learn(machine, &inputs).await),
            Task::Ridge(problem) => Outcome::Ridge(Ridge::tune(&problem)),
            Task::Lssvr(trial) => Outcome::Lssvr(trial.run()),
            Task::Forest(problem, growth) => {
                Outcome::Forest(grow(&problem, growth, None).expect("most readings are not spikes"))
            }
            Task::ForestFold(problem, growth, fold) => {
                let tested = (0..problem.roles.len()).filter(|&row| usize::from(problem.roles[row].fold) == fold);
                let predicted = grow(&problem, growth, Some(fold))
                    .map(|forest| forest.predict(&problem.rows.select(tested)).values);
                Outcome::Predictions(vec![predicted.unwrap_or_default()])
            }
            Task::Predict(blends, inputs) => {
                let mut predictions = Vec::new();
                for blend in blends {
                    predictions.push(blend.predict(machine, &inputs).await);
                }
                Outcome::Predictions(predictions)
            }
        })
    }
}

/// A host's workers.
pub struct Crew<'a, H>(pub &'a H);

impl<H: Host> Crew<'_, H> {
    async fn work(&self, task: Task) -> Outcome {
        let crate::Output::Sensor(Output(outcome)) = self.0.work(crate::Job::Sensor(Box::new(Job(task)))).await else {
            unreachable!("each job has one kind of output")
        };
        outcome
    }

    pub async fn learn(&self, lesson: Lesson, inputs: &Inputs) -> Result<Vec<(Extractor, Matrix)>> {
        let inputs = lesson.needs(inputs);
        let Outcome::Learned(learned) = self.work(Task::Learn(lesson, inputs)).await else { unreachable!() };
        learned
    }

    pub async fn ridge(&self, problem: Problem) -> Validated<Ridge> {
        let Outcome::Ridge(ridge) = self.work(Task::Ridge(problem)).await else { unreachable!() };
        ridge
    }

    pub async fn lssvr(&self, trial: Trial) -> Validated<Lssvr> {
        let Outcome::Lssvr(lssvr) = self.work(Task::Lssvr(trial)).await else { unreachable!() };
        lssvr
    }

    pub async fn forest(&self, problem: Problem, growth: Growth) -> Forest {
        let Outcome::Forest(forest) = self.work(Task::Forest(problem, growth)).await else { unreachable!() };
        forest
    }

    /// Empty where the fold has nothing to learn from.
    pub async fn forest_fold(&self, problem: Problem, growth: Growth, fold: usize) -> Vec<f32> {
        let Outcome::Predictions(predictions) = self.work(Task::ForestFold(problem, growth, fold)).await else {
            unreachable!()
        };
        predictions.concat()
    }

    /// Each blend's predictions.
    pub async fn predict(&self, blends: &[Blend], inputs: Inputs) -> Vec<Vec<f32>> {
        let task = Task::Predict(blends.to_vec(), inputs);
        let Outcome::Predictions(predictions) = self.work(task).await else { unreachable!() };
        predictions
    }
}

impl<H: Host> Bench for Crew<'_, H> {
    async fn run(&self, trials: Vec<Trial>) -> Vec<Validated<Lssvr>> {
        join_all(trials.into_iter().map(|trial| self.lssvr(trial))).await
    }
}
