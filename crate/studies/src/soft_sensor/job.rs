//! The study's jobs, and the calls that hand them to a host.

use emberlens_neural::Machine;
use emberlens_stats::Matrix;
use emberlens_stats::forest::{Forest, Growth, Target};
use emberlens_stats::regression::tuning::Bench;
use emberlens_stats::regression::{Lssvr, Problem, Ridge, Trial, Validated};
use futures::future::join_all;
use serde::{Deserialize, Serialize};

use super::features::{Extractor, Lesson};
use super::inputs::Inputs;
use super::learner::Blend;
use crate::Host;

#[derive(Serialize, Deserialize)]
pub struct Job(Task);

#[derive(Serialize, Deserialize)]
pub struct Output(Outcome);

#[derive(Serialize, Deserialize)]
enum Task {
    Learn(Lesson, Inputs),
    Ridge(Problem),
    Lssvr(Trial),
    /// Without rows to predict, the forest itself comes back.
    Forest {
        rows: Matrix,
        target: Vec<f32>,
        growth: Growth,
        tested: Option<Matrix>,
    },
    Predict(Vec<Blend>, Inputs),
}

#[derive(Serialize, Deserialize)]
enum Outcome {
    Learned(Vec<(Extractor, Matrix)>),
    Ridge(Validated<Ridge>),
    Lssvr(Validated<Lssvr>),
    Forest(Forest),
    Predictions(Vec<Vec<f32>>),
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
            Task::Forest { rows, target, growth, tested } => {
                let forest = Forest::grow(&rows, Target::Values(&target), growth);
                match tested {
                    Some(tested) => Outcome::Predictions(vec![forest.predict(&tested).values]),
                    None => Outcome::Forest(forest),
                }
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

    pub async fn learn(&self, lesson: Lesson, inputs: &Inputs) -> Vec<(Extractor, Matrix)> {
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

    pub async fn forest(&self, Problem { rows, target, .. }: Problem, growth: Growth) -> Forest {
        let task = Task::Forest { rows, target, growth, tested: None };
        let Outcome::Forest(forest) = self.work(task).await else { unreachable!() };
        forest
    }

    pub async fn forest_on(&self, Problem { rows, target, .. }: Problem, growth: Growth, tested: Matrix) -> Vec<f32> {
        let task = Task::Forest { rows, target, growth, tested: Some(tested) };
        let Outcome::Predictions(mut predictions) = self.work(task).await else { unreachable!() };
        predictions.remove(0)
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
