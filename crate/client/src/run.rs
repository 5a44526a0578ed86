//! A run, restarted from its checkpoints when a worker dies.

use std::cell::RefCell;
use std::collections::BTreeMap;

use emberlens_protocol::request::runs::{Run, RunSetup, SetPaused};
use emberlens_protocol::{
    Backend, Checkpoint, Error, Event, FeatureNetwork, Findings, Goal, MediaUse, Note, Recipe, Result, RunResult,
};
use futures::future::select;

use crate::backend::measured_speed;
use crate::transport::Team;
use crate::{Control, Model, RunOptions, Source, TableSource, studies};

/// Each worker holds its own copy of Inception.
const MAX_INCEPTION_WORKERS: u32 = 3;

pub struct RunInput {
    pub goal: Goal,
    pub recipe: Recipe,
    pub sources: Vec<Source>,
    pub tables: Vec<TableSource>,
    /// What importing found, for the report.
    pub notes: Vec<Note>,
    pub options: RunOptions,
    /// From an unfinished run of the same recipe on the same frames.
    pub checkpoints: Vec<Checkpoint>,
}

pub enum Outcome {
    Model(Model),
    Findings(Findings),
}

pub async fn run(input: RunInput, control: &Control, on: impl Fn(Event)) -> Result<Outcome> {
    let RunInput { goal, recipe, sources, tables, mut notes, mut options, checkpoints } = input;
    recipe.check()?;
    if recipe.study.inputs().media == MediaUse::Unused || sources.is_empty() {
        // Starting a GPU takes longer than any network that a table needs.
        options.backend.get_or_insert(Backend::Cpu);
    }
    let hooks = studies::hooks(recipe.study);
    let network = (hooks.feature_network)(goal, &recipe);
    let mut workers = options.worker_count()?;
    if network == Some(FeatureNetwork::Inception) {
        workers = workers.min(MAX_INCEPTION_WORKERS);
    }
    let data = control.guard((hooks.training_data)(sources, tables, &recipe)).await?;
    let by_key = checkpoints.into_iter().map(|checkpoint| (checkpoint.key.clone(), checkpoint));
    let checkpoints = RefCell::new(by_key.collect::<BTreeMap<_, _>>());
    let keep_and_pass_on = |event: Event| {
        if let Event::Checkpoint(checkpoint) = &event {
            checkpoints.borrow_mut().insert(checkpoint.key.clone(), checkpoint.clone());
        }
        on(event);
    };
    let work = async {
        let mut backend = options.choose_backend().await?;
        let mut restarted = false;
        loop {
            on(Event::Started { backend, workers });
            let checkpoints = checkpoints.borrow().values().cloned().collect();
            let setup = RunSetup {
                goal,
                recipe: recipe.clone(),
                notes: notes.clone(),
                checkpoints,
                step_seconds: measured_speed(backend, workers).and_then(Result::ok),
            };
            let attempt = async {
                let team = Team::spawn(backend, workers, network).await?;
                let request = |helpers| Run { setup, data: data.clone(), helpers };
                let answer = Box::pin(team.ask(request, &keep_and_pass_on));
                select(answer, Box::pin(relay_pauses(&team, control))).await.factor_first().0
            };
            match attempt.await {
                // A GPU's arithmetic can overflow where the CPU's does not. Checkpoints hold only finite weights.
                Err(Error::WorkerFailed { .. } | Error::NoWebgpu | Error::Diverged) if backend == Backend::Webgpu => {
                    backend = Backend::Cpu;
                    notes.push(Note::FellBackToCpu);
                }
                Err(Error::WorkerFailed { .. }) if !restarted => restarted = true,
                answer => break answer,
            }
        }
    };
    match control.guard(work).await? {
        RunResult::Model(model) => Ok(Outcome::Model((*model).into())),
        RunResult::Findings(findings) => Ok(Outcome::Findings(findings)),
    }
}

/// Ends only if the leader dies.
async fn relay_pauses(team: &Team, control: &Control) -> Result<RunResult> {
    let mut paused = false;
    loop {
        paused = !paused;
        control.until_paused_is(paused).await;
        team.leader.ask(SetPaused(paused)).await?;
    }
}
