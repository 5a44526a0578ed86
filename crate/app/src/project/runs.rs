//! The finished runs that a project keeps.

use emberlens_client::{Model, score_line, tr};
use leptos::prelude::*;

use super::{Made, Part, Project};
use crate::storage::records::RunRecord;

impl Project {
    pub(super) fn keep_run(self, Made { value: model, fingerprint }: Made<Model>) {
        let number = self.runs.read_untracked().last().map_or(1, |last| last.number + 1);
        let (recipe, score) = (model.report.recipe().clone(), score_line(&model.report));
        self.runs.write().push(RunRecord {
            number,
            ended: js_sys::Date::now(),
            recipe,
            score,
            fingerprint,
            file: model.file,
        });
        self.current_run.set(Some(number));
        self.save(Part::run(number));
    }

    /// Whether the model in use is this run's, and not a later run's quick model.
    pub fn uses_run(self, number: u32) -> bool {
        self.current_run.get() == Some(number)
            && self.report.read().as_ref().is_some_and(|report| !report.is_provisional())
    }

    /// Makes an earlier run's model the project's.
    pub fn return_to_run(self, run: RunRecord) {
        self.spawn(self.predicting.perform(
            tr!("Opening the model"),
            async move |_| match Model::load(run.file).await {
                Ok(value) => {
                    self.describe_run(run.number, &value);
                    self.trained.set(Some(Made { value, fingerprint: run.fingerprint }));
                    self.current_run.set(Some(run.number));
                    self.save(Part::Model);
                }
                Err(error) => self.complain(&error),
            },
        ));
    }

    pub fn delete_run(self, number: u32) {
        self.runs.write().retain(|run| run.number != number);
        self.save(Part::run(number));
    }

    /// Replaces the model by a changed copy of it, unless another has taken its place meanwhile.
    pub fn revise(self, old: &Model, new: Model) {
        if self.trained.read_untracked().as_ref().is_none_or(|made| !made.value.is_same_as(old)) {
            return;
        }
        self.trained.write().iter_mut().for_each(|made| made.value = new.clone());
        self.save(Part::Model);
        if let Some(number) = self.current_run.get_untracked() {
            self.runs.write().iter_mut().filter(|run| run.number == number).for_each(|run| run.file = new.file.clone());
            self.describe_run(number, &new);
            self.save(Part::run(number));
        }
    }

    /// A model can be changed after its run, as by tuning its threshold, and the list of runs must say what it says.
    pub(super) fn describe_run(self, number: u32, model: &Model) {
        let (recipe, score) = (model.report.recipe(), score_line(&model.report));
        let is_behind = |run: &RunRecord| run.number == number && (&run.recipe, &run.score) != (recipe, &score);
        let Some(place) = self.runs.read_untracked().iter().position(is_behind) else { return };
        self.runs.update(|runs| (runs[place].recipe, runs[place].score) = (recipe.clone(), score));
        self.save(Part::run(number));
    }
}
