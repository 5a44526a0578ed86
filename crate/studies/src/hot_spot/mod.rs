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

use emberlens_data::shell::Geometry;
use emberlens_protocol::{Error, Findings, Recipe, Result, RunOrder, SourceInfo, spot};

pub use self::clip::Video;
pub use self::model::Model;
pub use self::monitor::Monitor;
pub use self::pictures::view;
pub use self::survey::Surveyor;
pub use self::train::pretrain;
use crate::run::Run;
use crate::study::Study;
use crate::{Material, StudyModel};

/// What every stage of one run reads.
struct SpotStudy<'a> {
    run: &'a Run<'a>,
    recipe: &'a Recipe,
}

pub(crate) struct HotSpot;

impl Study for HotSpot {
    /// Training starts from the model, unless the recipe rules that out.
    type Data = (Vec<Video>, Model);
    type Model = Model;

    fn read_data(order: &RunOrder, material: Material) -> Result<Self::Data> {
        if material.videos.is_empty() {
            return Err(spot::Error::NoVideo.into());
        }
        let read = |(source, bytes): (&SourceInfo, Vec<u8>)| {
            let video_excerpt =
                postcard::from_bytes(&bytes).map_err(|_| Error::DamagedFile { file: source.name.clone() })?;
            Ok(Video { geometry: Geometry::new(source, &order.recipe.spot), source: source.clone(), video_excerpt })
        };
        let videos = order.sources.iter().zip(material.videos).map(read).collect::<Result<_>>()?;
        Ok((videos, Model::read(&material.initial_model)?))
    }

    async fn train(run: &Run<'_>, order: RunOrder, (videos, ready_made): Self::Data) -> Result<Model> {
        SpotStudy { run, recipe: &order.recipe }.train(videos, ready_made, order.notes).await
    }

    async fn compare(run: &Run<'_>, order: RunOrder, (videos, _): Self::Data) -> Result<Findings> {
        Ok(Findings::HotSpot(SpotStudy { run, recipe: &order.recipe }.compare(videos).await?))
    }
}
