//! The finished runs that a project keeps.

use emberlens_client::{Model, score_line, tr};
use leptos::prelude::*;

use super::{Artifact, Part, Project};
use crate::browser;
use crate::storage::records::RunRecord;

impl Project {
    /// Runs are deterministic, so one that is repeated gives the same file, which is then stored only once.
    pub(super) async fn keep_run(self, Artifact { value: model, fingerprint }: Artifact<Model>) {
        let mut same_as = None;
        for earlier in self.runs.get_untracked() {
            if earlier.fingerprint == fingerprint && browser::have_same_bytes(&earlier.file, &model.file).await {
                same_as = Some(earlier);
                break;
            }
        }
        // It may have been deleted or revised meanwhile.
        let same_as =
            same_as.filter(|earlier| self.runs.read_untracked().contains(earlier)).map(|earlier| earlier.number);
        let number = self.runs.read_untracked().last().map_or(1, |last| last.number + 1);
        let (recipe, score) = (model.report.recipe().clone(), score_line(&model.report));
        let file = if same_as.is_some() { browser::blob(&[], "") } else { model.file };
        self.runs.write().push(RunRecord {
            number,
            ended: js_sys::Date::now(),
            recipe,
            score,
            fingerprint,
            file,
            same_as,
        });
        self.current_run.set(Some(number));
        self.save(Part::run(number));
    }

    /// Before a run's file is deleted or changed, passes it to the runs that share it.
    fn transfer_model_file(self, number: u32) {
        let mut runs = self.runs.write();
        let mut file = runs.iter().find(|run| run.number == number).map(|run| run.file.clone());
        let mut holder = None;
        for run in runs.iter_mut().filter(|run| run.same_as == Some(number)) {
            run.same_as = holder;
            if let Some(file) = file.take() {
                (run.file, holder) = (file, Some(run.number));
            }
            self.save(Part::run(run.number));
        }
    }

    /// Whether the model in use is this run's, and not a later run's quick model.
    pub fn uses_run(self, number: u32) -> bool {
        self.current_run.get() == Some(number)
            && self.report.read().as_ref().is_some_and(|report| !report.is_provisional())
    }

    /// Makes an earlier run's model the project's.
    pub fn restore_run(self, run: RunRecord) {
        let shared = self.runs.read_untracked().iter().find(|other| Some(other.number) == run.same_as).cloned();
        let file = shared.map_or(run.file, |other| other.file);
        self.spawn(self.model_task.run(tr!("Opening the model"), async move |_| match Model::load(file).await {
            Ok(value) => {
                self.update_run_summary(run.number, &value);
                self.trained.set(Some(Artifact { value, fingerprint: run.fingerprint }));
                self.current_run.set(Some(run.number));
                self.save(Part::Model);
            }
            Err(error) => self.show_error(&error),
        }));
    }

    pub fn delete_run(self, number: u32) {
        self.transfer_model_file(number);
        self.runs.write().retain(|run| run.number != number);
        self.save(Part::run(number));
    }

    /// Replaces the model by a changed copy of it, unless another has taken its place meanwhile.
    pub fn replace_model(self, old: &Model, new: Model) {
        if self.trained.read_untracked().as_ref().is_none_or(|artifact| !artifact.value.is_same_as(old)) {
            return;
        }
        self.trained.write().iter_mut().for_each(|artifact| artifact.value = new.clone());
        self.save(Part::Model);
        if let Some(number) = self.current_run.get_untracked() {
            self.transfer_model_file(number);
            for run in self.runs.write().iter_mut().filter(|run| run.number == number) {
                (run.file, run.same_as) = (new.file.clone(), None);
            }
            self.update_run_summary(number, &new);
            self.save(Part::run(number));
        }
    }

    /// A model can be changed after its run, as by tuning its threshold, and the list of runs must say what it says.
    pub(super) fn update_run_summary(self, number: u32, model: &Model) {
        let (recipe, score) = (model.report.recipe(), score_line(&model.report));
        let is_behind = |run: &RunRecord| run.number == number && (&run.recipe, &run.score) != (recipe, &score);
        let Some(index) = self.runs.read_untracked().iter().position(is_behind) else { return };
        self.runs.update(|runs| (runs[index].recipe, runs[index].score) = (recipe.clone(), score));
        self.save(Part::run(number));
    }
}
