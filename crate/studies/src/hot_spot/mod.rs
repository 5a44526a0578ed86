//! Hot spot: from shell video to an alarm and the glowing region. `docs/methods.md` describes the procedure.

mod alarm;
mod clip;
mod detector;
mod evaluate;
mod fit;
mod live;
mod model;
mod monitor;
mod onnx;
mod pictures;
mod preset;
mod regions;
mod sampler;
mod scores;
mod survey;
pub(crate) mod tasks;
mod train;

use emberlens_data::random::digest;
use emberlens_protocol::{Findings, Goal, Recipe, Result, RunOrder, RunResult};

pub use self::clip::Video;
pub(crate) use self::live::LiveDetector;
pub use self::model::Model;
pub use self::monitor::Monitor;
pub use self::pictures::view;
pub use self::survey::Surveyor;
pub use self::train::pretrain;
use crate::Host;
use crate::run::Run;

/// What every stage of one run reads.
struct SpotStudy<'a, H> {
    run: &'a Run<'a, H>,
    recipe: &'a Recipe,
}

/// Training starts from `ready_made`, unless the recipe rules that out.
pub async fn run(host: &impl Host, order: RunOrder, videos: Vec<Video>, ready_made: Model) -> Result<RunResult> {
    let RunOrder { goal, recipe, sources, notes, checkpoints, .. } = order;
    recipe.check()?;
    let described = (env!("CARGO_PKG_VERSION"), goal, &recipe, &sources, &ready_made.weights);
    let fingerprint = digest(0, &postcard::to_stdvec(&described).expect("they serialise"));
    let run = Run::new(host, recipe.seed, fingerprint, checkpoints, None);
    let study = SpotStudy { run: &run, recipe: &recipe };
    Ok(match goal {
        Goal::Train => RunResult::Model(Box::new(study.train(videos, ready_made, notes).await?.into_trained())),
        _ => RunResult::Findings(Findings::HotSpot(study.compare(videos).await?)),
    })
}
