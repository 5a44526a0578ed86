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

use emberlens_protocol::{Findings, Goal, Result, RunOrder, RunResult};

use self::dataset::Dataset;
pub use self::frames::{Sample, write_record};
pub use self::model::Model;
pub use self::propose::propose;
use self::settings::Settings;
use crate::run::Run;
use crate::{Host, thinned};

/// What every stage of one run reads.
struct FlameStudy<'a, H> {
    run: &'a Run<'a, H>,
    data: &'a Dataset,
    settings: &'a Settings,
}

/// `samples` holds each source's frames.
pub(crate) async fn run(host: &impl Host, order: RunOrder, samples: Vec<Vec<Sample>>) -> Result<RunResult> {
    let RunOrder { goal, recipe, sources, notes, checkpoints, step_seconds, .. } = order;
    let data = Dataset::new(sources, samples, &recipe, notes)?;
    let run = Run::new(host, recipe.seed, data.fingerprint(goal, &recipe), checkpoints, step_seconds);
    let settings = Settings::new(recipe, goal, data.labelled.len());
    let study = FlameStudy { run: &run, data: &data, settings: &settings };
    Ok(match goal {
        Goal::Train => RunResult::Model(Box::new(study.train().await?)),
        Goal::Compare => RunResult::Findings(Findings::Augmentations(study.compare_augmentations().await?)),
        Goal::CompareGenerators => RunResult::Findings(Findings::Generators(study.compare_generators().await?)),
    })
}
