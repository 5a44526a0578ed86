//! Flame state: from labelled frames to a classifier. `docs/methods.md` describes the procedure.

mod blend;
mod classifier;
mod cnn;
mod compare;
mod dataset;
mod frames;
mod generate;
mod heads;
mod linear;
mod live;
mod model;
mod occlusion;
mod onnx;
mod preset;
mod propose;
mod report;
mod select;
mod settings;
pub(crate) mod tasks;
mod train;

use emberlens_protocol::{Findings, Goal, Result, RunOrder};

use self::dataset::Dataset;
pub use self::model::Model;
pub use self::propose::propose;
use self::settings::Settings;
use crate::run::Run;
use crate::study::Study;
use crate::{Material, thinned};

/// What every stage of one run reads.
struct FlameStudy<'a> {
    run: &'a Run<'a>,
    data: &'a Dataset,
    settings: &'a Settings,
}

pub(crate) struct FlameState;

impl Study for FlameState {
    type Data = Dataset;
    type Model = Model;

    fn read_data(order: &RunOrder, material: Material) -> Result<Dataset> {
        Dataset::new(order.sources.clone(), material.samples, &order.recipe, order.notes.clone())
    }

    async fn train(run: &Run<'_>, order: RunOrder, data: Dataset) -> Result<Model> {
        run.calibrate(order.step_seconds);
        let settings = Settings::new(order.recipe, order.goal, data.labelled.len());
        FlameStudy { run, data: &data, settings: &settings }.train().await
    }

    async fn compare(run: &Run<'_>, order: RunOrder, data: Dataset) -> Result<Findings> {
        run.calibrate(order.step_seconds);
        let settings = Settings::new(order.recipe, order.goal, data.labelled.len());
        let study = FlameStudy { run, data: &data, settings: &settings };
        Ok(match order.goal {
            Goal::CompareGenerators => Findings::Generators(study.compare_generators().await?),
            _ => Findings::Augmentations(study.compare_augmentations().await?),
        })
    }
}
