//! Starting, pausing, resuming and ending a run.

use std::collections::BTreeMap;

use emberlens_client::{self as client, Control, Model, Outcome, RunInput, WakeLock, tr};
use emberlens_protocol::{Checkpoint, Error, Event, Goal, Note};
use leptos::prelude::*;

use super::progress::Progress;
use super::{Artifact, Part, Project, Throttled};
use crate::browser;
use crate::storage::records::CheckpointRecord;

/// How a study follows a run, to show it as it goes.
#[derive(Clone, Copy)]
pub struct RunObserver {
    /// At the start of a run.
    pub clear: fn(Project, Goal),
    /// Takes the events that are the study's own.
    pub receive: fn(Project, Goal, Event),
}

#[derive(Clone, Copy)]
pub struct Run {
    /// What is being run, if anything.
    pub goal: RwSignal<Option<Goal>>,
    pub paused: RwSignal<bool>,
    /// How the last run ended.
    pub last_result: RwSignal<Option<(Goal, Result<(), Error>)>>,
    pub training: Throttled<Progress>,
    comparing: Throttled<Progress>,
    pub(super) checkpoints: RwSignal<BTreeMap<String, CheckpointRecord>>,
    control: StoredValue<Control, LocalStorage>,
    /// Stopped by the project's closing, and so to be resumed later.
    interrupted: StoredValue<bool>,
}

impl Run {
    pub(super) fn new() -> Self {
        Self {
            goal: RwSignal::default(),
            paused: RwSignal::default(),
            last_result: RwSignal::default(),
            training: Throttled::new(),
            comparing: Throttled::new(),
            checkpoints: RwSignal::default(),
            control: StoredValue::new_local(Control::default()),
            interrupted: StoredValue::new(false),
        }
    }

    pub fn is_training(self) -> bool {
        self.goal.get() == Some(Goal::Train)
    }

    pub fn progress(self, goal: Goal) -> Throttled<Progress> {
        if goal == Goal::Train { self.training } else { self.comparing }
    }

    pub fn toggle_pause(self) {
        self.paused.update(|paused| *paused = !*paused);
        let control = self.control.get_value();
        if self.paused.get_untracked() { control.pause() } else { control.resume() }
    }

    pub fn cancel(self) {
        self.control.get_value().cancel();
    }

    pub(super) fn is_closing(self) -> bool {
        self.interrupted.get_value()
    }

    pub(super) fn allow_again(self) {
        self.interrupted.set_value(false);
    }

    pub(super) fn interrupt(self) {
        self.interrupted.set_value(true);
        self.cancel();
    }
}

impl Project {
    /// Why a run cannot start now.
    pub fn blocker(self) -> Option<&'static str> {
        if self.run.goal.read().is_some() {
            Some(tr!("Another run is going on."))
        } else if self.file_task.is_busy() {
            Some(tr!("Files are still being read."))
        } else if self.needing_resampling() != Default::default() {
            Some(tr!("Some files do not follow the present crop or interval yet. See the Data step."))
        } else {
            None
        }
    }

    /// Starts a run, from its checkpoints if there are any.
    pub fn start(self, goal: Goal, observer: RunObserver) {
        if untrack(|| self.blocker()).is_some() {
            return;
        }
        if !untrack(|| self.can_resume(goal)) {
            self.discard_checkpoints(goal);
        }
        let run = self.run;
        run.control.set_value(Control::default());
        run.goal.set(Some(goal));
        run.paused.set(false);
        run.last_result.set(None);
        run.progress(goal).signal.set(Progress::default());
        (observer.clear)(self, goal);
        self.spawn(async move {
            let _awake = WakeLock::hold();
            let last_result = self.execute(goal, observer).await;
            // After a failure that may pass, such as a lack of memory, the run can still be resumed.
            let may_pass =
                matches!(last_result, Err(Error::WorkerFailed { .. } | Error::MissingAsset { .. } | Error::OutOfDate));
            if !run.interrupted.get_value() && !may_pass {
                self.discard_checkpoints(goal);
            }
            run.last_result.set(Some((goal, last_result)));
            run.goal.set(None);
        });
    }

    async fn execute(self, goal: Goal, observer: RunObserver) -> Result<(), Error> {
        let (data, whole) = untrack(|| (self.fingerprint.get(), self.run_fingerprint(goal)));
        // A finished model is worth more than the quick model of a run that may be cancelled.
        let is_finished = untrack(|| self.report.get()).is_some_and(|report| !report.is_provisional());
        let earlier = self.trained.get_untracked().filter(|_| is_finished);
        let control = self.run.control.get_value();
        let input = self.input(goal).await;
        let build = control.guard(client::build()).await?;
        let receive = |event| match event {
            Event::QuickModel(model) if goal == Goal::Train => {
                self.trained.set(Some(Artifact { value: Model::from(*model), fingerprint: data.clone() }));
                if earlier.is_none() {
                    self.current_run.set(None);
                    self.save(Part::Model);
                }
            }
            Event::Checkpoint(Checkpoint { key, state }) => {
                let (build, fingerprint, file) = (build.clone(), whole.clone(), browser::blob(&state, ""));
                self.keep_checkpoint(key, CheckpointRecord { build, goal, fingerprint, file });
            }
            event => {
                self.run.progress(goal).receive(&event);
                (observer.receive)(self, goal, event);
            }
        };
        let outcome = client::run(input, &control, receive).await;
        let has_quick_model = untrack(|| self.report.get()).is_some_and(|report| report.is_provisional());
        if outcome.is_err() && goal == Goal::Train && has_quick_model && earlier.is_some() {
            self.trained.set(earlier);
        }
        match outcome? {
            Outcome::Model(value) => {
                let artifact = Artifact { value, fingerprint: data };
                self.keep_run(artifact.clone()).await;
                self.trained.set(Some(artifact));
                self.save(Part::Model);
            }
            Outcome::Findings(value) => {
                self.findings.write().retain(|found| found.0 != goal);
                self.findings.write().push((goal, Artifact { value, fingerprint: data }));
                self.save(Part::Findings);
            }
        }
        Ok(())
    }

    async fn input(self, goal: Goal) -> RunInput {
        let absent = self.pending.read_untracked().absent;
        let absent = (absent > 0).then_some(Note::AbsentFiles { rows: absent });
        // After a change of study, tables remain that only gave labels.
        let reads_tables = !self.recipe.read_untracked().study.inputs().reads_label_tables();
        RunInput {
            goal,
            recipe: self.recipe.get_untracked(),
            sources: self.library.read_untracked().sources().to_vec(),
            tables: if reads_tables { self.tables.get_untracked() } else { Vec::new() },
            notes: absent.into_iter().chain(self.skipped.get_untracked().into_iter().map(Note::SkippedFile)).collect(),
            options: self.options.get_untracked(),
            checkpoints: self.read_checkpoints(goal).await,
        }
    }
}
