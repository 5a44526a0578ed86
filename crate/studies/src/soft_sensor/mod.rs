//! Soft sensor: from flame images, a process table or both to a number with an interval. `docs/methods.md`
//! describes the procedure.

mod assemble;
mod candidates;
mod captures;
mod clock;
mod dataset;
mod drift;
mod features;
mod fitting;
mod frames;
mod gallery;
mod inputs;
mod interval;
mod joining;
mod lags;
mod learner;
mod live;
mod model;
mod on_images;
mod on_table;
mod onnx;
mod predictor;
mod preset;
mod probing;
mod reliance;
mod report;
mod row_times;
mod samples;
pub(crate) mod tasks;
mod testing;
mod timing;
mod train;

use std::cell::Cell;

use emberlens_data::random::derive_seed;
use emberlens_protocol::sensor::{DataPreview, extremes};
use emberlens_protocol::{Findings, Note, Recipe, Result, RunOrder, SourceInfo};

use self::dataset::Dataset;
pub use self::model::Model;
use crate::Material;
use crate::run::Run;
use crate::study::Study;

/// What every stage of one run reads.
struct SensorStudy<'a> {
    run: &'a Run<'a>,
    data: &'a Dataset,
    recipe: &'a Recipe,
    simulated: bool,
    /// Candidates fitted so far for the final model.
    final_candidates: Cell<u32>,
}

impl<'a> SensorStudy<'a> {
    fn new(run: &'a Run<'a>, order: &'a RunOrder, data: &'a Dataset) -> Self {
        Self { run, data, recipe: &order.recipe, simulated: order.is_simulated(), final_candidates: Cell::new(0) }
    }
}

pub(crate) struct SoftSensor;

impl Study for SoftSensor {
    type Data = Dataset;
    type Model = Model;

    fn read_data(order: &RunOrder, material: Material) -> Result<Dataset> {
        assemble::assemble(order.sources.clone(), material, &order.recipe, order.notes.clone())
    }

    async fn train(run: &Run<'_>, order: RunOrder, data: Dataset) -> Result<Model> {
        SensorStudy::new(run, &order, &data).train().await
    }

    async fn compare(run: &Run<'_>, order: RunOrder, data: Dataset) -> Result<Findings> {
        Ok(Findings::SoftSensor(SensorStudy::new(run, &order, &data).stability().await?))
    }
}

pub fn plan(sources: Vec<SourceInfo>, material: Material, recipe: &Recipe) -> Result<DataPreview> {
    const RUNS: usize = 500;
    recipe.check()?;
    let data = assemble::assemble(sources, material, recipe, Vec::new())?;
    Ok(DataPreview {
        split: dataset::summary(&data.evaluation(recipe, derive_seed(recipe.seed.into(), "test"))?),
        bands: data.samples.images.map(|images| images.bands.clone()).unwrap_or_default(),
        timing: data.timing,
        axis: data.axis,
        readings: extremes(&data.places, &data.readings, RUNS),
        // The survey shows the table's own.
        notes: data
            .notes
            .into_iter()
            .filter(|note| data.selection.is_none() || !matches!(note, Note::Table(_)))
            .collect(),
        target: data.target,
        unit: data.unit,
    })
}
