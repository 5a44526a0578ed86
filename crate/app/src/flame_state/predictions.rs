//! Applying the project's model to new files. These files are not part of the project, and are not stored.

use std::cell::RefCell;

use emberlens_client::{self as client, Control, Dropped, ImportEvent, Model, Source, tr};
use emberlens_protocol::{Error, FlameReport, Prediction, Study};
use leptos::prelude::*;

use super::state;
use crate::project::{Library, Project};

pub struct Predictions {
    pub model: Model,
    pub classes: Vec<String>,
    pub library: Library,
    /// For each frame of each file in the library.
    pub frames: Vec<Vec<Prediction>>,
    pub skipped: Vec<Error>,
}

impl Predictions {
    pub fn table(&self) -> String {
        let results: Vec<_> = self.library.sources().iter().cloned().zip(self.frames.iter().cloned()).collect();
        client::flame_state::prediction_table(&self.classes, &results)
    }
}

pub enum Material {
    Files(Vec<Dropped>),
    Simulation,
    /// The files of the present predictions, for a newer model.
    Same,
}

pub fn are_outdated(project: Project) -> bool {
    let model = project.trained.read().as_ref().map(|made| made.value.file.clone());
    state(project).predictions.read().as_ref().is_some_and(|old| Some(&old.model.file) != model.as_ref())
}

/// Predicts the same files again if the model has changed.
pub fn refresh(project: Project) {
    if are_outdated(project) {
        predict(project, Material::Same);
    }
}

pub fn predict(project: Project, material: Material) {
    project.spawn(project.predicting.perform(tr!("Reading files"), async move |control| {
        let Some(made) = project.trained.get_untracked() else { return };
        match classify(project, made.value, material, control).await {
            Ok(predictions) => state(project).predictions.set(Some(predictions)),
            Err(error) => project.complain(&error),
        }
    }));
}

async fn classify(project: Project, model: Model, material: Material, control: &Control) -> Result<Predictions, Error> {
    let FlameReport { sampling, classes, .. } = model.report.flame_state().ok_or(Error::NotAModel)?.clone();
    let (library, skipped) = (RefCell::new(Library::default()), RefCell::new(Vec::new()));
    let receive = |event| match event {
        ImportEvent::Planned { .. } | ImportEvent::Table(_) => {}
        ImportEvent::Progress { fraction } => project.predicting.advance(fraction),
        ImportEvent::Source(source) => drop(library.borrow_mut().add(source)),
        ImportEvent::Skipped(error) => skipped.borrow_mut().push(error),
    };
    match material {
        Material::Files(files) => drop(
            client::import(files, Study::FlameState, client::Destination::Model(sampling), control, receive).await?,
        ),
        Material::Simulation => {
            project.predicting.begin(tr!("Simulating the furnace"));
            // Far from the seed of the example that the model learned from.
            let seed = 1000 + (js_sys::Math::random() * 1e6) as u32;
            client::example_at(seed, sampling, control, receive).await?;
        }
        Material::Same => {
            if let Some(old) = &*state(project).predictions.read_untracked() {
                library.replace(old.library.clone());
                skipped.replace(old.skipped.clone());
            }
            let is_behind = |source: &&Source| client::needs_resampling(&source.info, &sampling);
            let behind: Vec<_> = library.borrow().sources().iter().filter(is_behind).cloned().collect();
            if !behind.is_empty() {
                client::resample(behind, sampling, control, receive).await?;
            }
        }
    }
    let (library, skipped) = (library.into_inner(), skipped.into_inner());
    if library.sources().is_empty() {
        return Err(skipped.into_iter().next().unwrap_or(Error::NoFrames));
    }
    project.predicting.begin(tr!("Classifying frames"));
    let frames = model.predict(library.sources(), &project.options.get_untracked(), control).await?;
    Ok(Predictions { model, classes, library, frames, skipped })
}
