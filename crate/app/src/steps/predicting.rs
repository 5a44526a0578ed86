//! Keeps the Use step's predictions in step with its files and with the model in use.

use std::collections::HashMap;

use emberlens_client::{Control, Model, Source, TableSource, sentence, tr};
use emberlens_protocol::{Error, Reading, Recipe};
use futures::FutureExt;
use leptos::prelude::*;

use crate::project::{Library, Local, Project};
use crate::widgets::{Computed, button, callout, computed, keyed, reading_fields, show};

/// A model's result for each video or image, for studies in which files are predicted independently.
pub struct PerFile<T, Settings = ()> {
    pub model: Model,
    /// What it was given from the project's recipe.
    pub settings: Settings,
    pub library: Library,
    /// For each file in the library.
    pub results: Vec<T>,
}

impl<T, Settings: PartialEq> PerFile<T, Settings> {
    fn is_by(&self, model: &Model, settings: Settings) -> bool {
        self.model.is_same_as(model) && self.settings == settings
    }

    fn result_for(&self, source: &Source) -> Option<&T> {
        let index = self.library.index_of(&source.info.name)?;
        let known = &self.library.sources()[index];
        let is_same = known.pack == source.pack && known.info.labels.references == source.info.labels.references;
        is_same.then(|| &self.results[index])
    }
}

/// Predicts the `wanted` files that `held` lacks, whenever they, the model or its settings change. The view offers to
/// go on after the user has cancelled.
pub fn predict_each<T: Clone + 'static, Settings: Copy + PartialEq + Send + Sync + 'static>(
    project: Project,
    title: &'static str,
    held: Local<Option<PerFile<T, Settings>>>,
    wanted: fn(Project) -> Library,
    settings_of: fn(&Recipe) -> Settings,
    predict: impl AsyncFn(&Model, Settings, Vec<Source>, &Control) -> Result<Vec<T>, Error> + Copy + Send + 'static,
) -> AnyView {
    let settings = Memo::new(move |_| settings_of(&project.recipe.read()));
    let is_complete = RwSignal::new(true);
    let catch_up = async move |control: &Control| {
        let (Some(artifact), library) = untrack(|| (project.trained.get(), wanted(project))) else { return Ok(()) };
        let (model, settings) = (artifact.value, settings_of(&project.recipe.read_untracked()));
        held.maybe_update(|held| {
            held.take_if(|held| library.sources().is_empty() || !held.is_by(&model, settings)).is_some()
        });
        let known = |source: &Source| held.read_untracked().as_ref()?.result_for(source).cloned();
        let missing = Vec::from_iter(library.sources().iter().filter(|source| known(source).is_none()).cloned());
        let count = held.read_untracked().as_ref().map_or(0, |held| held.results.len());
        if missing.is_empty() && count == library.sources().len() {
            return Ok(());
        }
        let names = Vec::from_iter(missing.iter().map(|source| source.info.name.clone()));
        let found = if missing.is_empty() { Vec::new() } else { predict(&model, settings, missing, control).await? };
        let mut found: HashMap<String, T> = names.into_iter().zip(found).collect();
        let results =
            library.sources().iter().filter_map(|source| found.remove(&source.info.name).or_else(|| known(source)));
        let results = results.collect();
        held.set(Some(PerFile { model, settings, library, results }));
        Ok::<_, Error>(())
    };
    let start = move || {
        is_complete.set(false);
        project.spawn(project.model_task.run(title, async move |control| {
            let outcome = catch_up(control).await.inspect_err(|error| project.show_error(error));
            is_complete.try_set(outcome.is_ok());
        }));
    };
    Effect::new(move || {
        project.trained.track();
        settings.track();
        if !wanted(project).sources().is_empty() || held.read_untracked().is_some() {
            untrack(start);
        }
    });
    let offer = move || {
        let advice = tr!("Some files have no predictions yet.");
        view! { <div class="callout warning heading">{advice} {button("", tr!("Predict them"), start)}</div> }
            .into_any()
    };
    show(move || !is_complete.get() && !project.model_task.is_busy() && !project.new_files.is_empty(), offer)
}

/// Everything that a model of tables predicts from.
#[derive(Clone)]
pub struct Inputs {
    pub model: Model,
    pub sources: Vec<Source>,
    pub tables: Vec<TableSource>,
    /// The log's time at the first frame.
    pub start: Option<f64>,
}

/// Predicts from all the files together, since a row may draw on the file before it. A table that cannot be used is
/// named and left out, so that it does not take the other files' predictions with it.
pub fn predict_together<T: PartialEq + Send + Sync + 'static>(
    project: Project,
    predict: impl AsyncFn(Inputs, &Control) -> Result<T, Error> + Copy + 'static,
    content: impl Fn(Computed<T>) -> AnyView + Send + 'static,
) -> AnyView {
    let (files, failures) = (project.new_files, RwSignal::new(Vec::<(String, Error)>::new()));
    let found = computed(move |control| {
        let (sources, tables, start) = (project.new_sources().0, files.tables.get(), files.start.get());
        let inputs = project.trained.get().map(|artifact| Inputs { model: artifact.value, sources, tables, start });
        let work = async move {
            let mut failed = Vec::new();
            let found = without_failures(inputs.ok_or(Error::NotAModel)?, predict, &control, &mut failed).await;
            if !control.is_cancelled() {
                failures.try_set(failed);
            }
            found
        };
        work.boxed_local()
    });
    let left_out = move || match found.get() {
        Some(_) => {
            Vec::from_iter(failures.read().iter().map(|(name, error)| tr!("“{name}” is left out. {}", sentence(error))))
        }
        None => Vec::new(),
    };
    let misread = move || {
        let failures = failures.get().into_iter().filter(|(_, error)| matches!(error, Error::Table(_)));
        Vec::from_iter(failures.map(|(name, _)| name))
    };
    let reading = Signal::derive(move || {
        let (names, tables) = (misread(), files.tables.read());
        tables
            .iter()
            .find(|table| names.contains(&table.info.name))
            .map(|table| table.info.reading.clone())
            .unwrap_or_default()
    });
    let reread = move |change: &dyn Fn(&mut Reading), _| project.change_new_reading(&untrack(misread), change);
    let problems = keyed(left_out, |all| Vec::from_iter(all.into_iter().map(|one| callout("problem", one))).into_any());
    let fields = move |is_below: bool| {
        show(
            move || !misread().is_empty() && found.get().is_none() == is_below,
            move || reading_fields(reading, None, reread),
        )
    };
    (problems, fields(false), found.given(tr!("Predicting…"), move || content(found)), fields(true)).into_any()
}

/// If all the tables together fail, tries each alone, adds those that fail to `failures`, and predicts from the rest.
async fn without_failures<T>(
    inputs: Inputs,
    predict: impl AsyncFn(Inputs, &Control) -> Result<T, Error>,
    control: &Control,
    failures: &mut Vec<(String, Error)>,
) -> Result<T, Error> {
    let together = match predict(inputs.clone(), control).await {
        Ok(found) => return Ok(found),
        Err(error) => error,
    };
    let mut usable = Vec::new();
    for table in &inputs.tables {
        let alone = match inputs.tables.len() {
            1 => Err(together.clone()),
            _ => predict(Inputs { tables: vec![table.clone()], ..inputs.clone() }, control).await,
        };
        match alone {
            Ok(_) => usable.push(table.clone()),
            Err(error) => failures.push((table.info.name.clone(), error)),
        }
    }
    if failures.is_empty() || usable.is_empty() && inputs.sources.is_empty() {
        return Err(together);
    }
    predict(Inputs { tables: usable, ..inputs }, control).await.map_err(|_| together)
}
