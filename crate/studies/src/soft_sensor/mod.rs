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

use emberlens_data::random::{derive_seed, digest};
use emberlens_protocol::sensor::{Plan, extremes};
use emberlens_protocol::{Findings, Goal, Note, Recipe, Result, RunOrder, RunResult, SourceInfo};

use self::dataset::Dataset;
pub use self::model::Model;
use crate::run::Run;
use crate::{Host, Material};

/// What every stage of one run reads.
struct SensorStudy<'a, H> {
    run: &'a Run<'a, H>,
    data: &'a Dataset,
    recipe: &'a Recipe,
    simulated: bool,
    /// Candidates fitted so far for the final model.
    final_candidates: Cell<u32>,
}

pub(crate) async fn run(host: &impl Host, order: RunOrder, material: Material) -> Result<RunResult> {
    let RunOrder { goal, recipe, sources, tables, notes, checkpoints, .. } = order;
    let described = postcard::to_stdvec(&(env!("CARGO_PKG_VERSION"), goal, &recipe, &sources, &tables));
    let run = Run::new(host, recipe.seed, digest(0, &described.expect("they serialise")), checkpoints, None);
    let simulated = sources.iter().any(|source| source.simulated) || tables.iter().any(|table| table.simulated);
    let data = assemble::assemble(sources, material, &recipe, notes)?;
    let study = SensorStudy { run: &run, data: &data, recipe: &recipe, simulated, final_candidates: Cell::new(0) };
    Ok(match goal {
        Goal::Train => RunResult::Model(Box::new(study.train().await?)),
        _ => RunResult::Findings(Findings::SoftSensor(study.stability().await?)),
    })
}

pub fn plan(sources: Vec<SourceInfo>, material: Material, recipe: &Recipe) -> Result<Plan> {
    const RUNS: usize = 500;
    recipe.check()?;
    let data = assemble::assemble(sources, material, recipe, Vec::new())?;
    Ok(Plan {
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
