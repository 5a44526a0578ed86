//! The flame-state study's requests.

use emberlens_protocol::flame::{Prediction, Proposal};
use emberlens_protocol::request::flame::{Generate, OcclusionMap, Predict, Propose};
use emberlens_protocol::{Backend, FeatureNetwork, Png, Result, Sampling, example};
use futures::TryStreamExt;

use crate::backend::in_parallel;
use crate::import::simulate;
use crate::js::blob_of;
use crate::source::frame_packs;
use crate::transport::{self, Worker};
use crate::{Control, ImportEvent, Model, NamedBlob, RunOptions, Source, default_workers};

/// The labelled recordings of the simulated grate furnace.
pub async fn example(seed: u32, control: &Control, on: impl Fn(ImportEvent)) -> Result<()> {
    on(ImportEvent::Planned { sampling: example::SAMPLING });
    let recordings = (0..example::RECORDINGS).map(|recording| (seed, recording, None)).collect();
    control.guard(simulate(recordings, example::SAMPLING, &on)).await
}

/// One more recording of the same furnace, read under a model's sampling.
pub async fn example_at(seed: u32, sampling: Sampling, control: &Control, on: impl Fn(ImportEvent)) -> Result<()> {
    on(ImportEvent::Planned { sampling });
    control.guard(simulate(vec![(seed, seed % example::RECORDINGS, None)], sampling, &on)).await
}

/// The sources must have been imported under the report's sampling. It runs on the CPU unless WebGPU is asked for,
/// since starting a GPU takes longer than predicting.
pub async fn predict(
    model: &Model,
    sources: &[Source],
    options: &RunOptions,
    control: &Control,
) -> Result<Vec<Vec<Prediction>>> {
    let work = async {
        let on_gpu = options.backend.is_some() && options.choose_backend().await? == Backend::Webgpu;
        let shares = if on_gpu { 1 } else { default_workers() as usize };
        let jobs = sources.chunks(sources.len().div_ceil(shares).max(1)).map(|sources| async move {
            let request = Predict { model: model.file.clone(), packs: frame_packs(sources) };
            match on_gpu {
                true => Worker::spawn(Backend::Webgpu).await?.ask(request).await,
                false => transport::ask(request).await,
            }
        });
        in_parallel(jobs).try_concat().await
    };
    control.guard(work).await
}

/// PNGs, named as generated.
pub async fn generate(model: &Model, class: &str, count: u32) -> Result<Vec<NamedBlob>> {
    let pictures = transport::ask(Generate { model: model.file.clone(), class: class.into(), count }).await?;
    let stem = class.replace(|letter: char| !letter.is_alphanumeric(), "_");
    let file = |(number, png): (u32, Png)| NamedBlob {
        name: format!("generated-{stem}-{number:04}.png"),
        blob: blob_of(&png, "image/png"),
    };
    Ok((1..).zip(pictures).map(file).collect())
}

/// A label for each unlabelled frame, the least certain first.
pub async fn propose(sources: &[Source], control: &Control) -> Result<Vec<Proposal>> {
    control.guard(transport::ask(Propose { packs: frame_packs(sources) })).await
}

/// Occlusion sensitivity, from 0 to 1, for a square grid of patches over the crop, row by row.
pub async fn occlusion_map(
    model: &Model,
    source: &Source,
    frame: usize,
    class: u32,
    control: &Control,
) -> Result<Vec<f32>> {
    let request = OcclusionMap { model: model.file.clone(), pack: source.frame_pack(), frame: frame as u32, class };
    control.guard(transport::ask_with_weights(request, Some(FeatureNetwork::Mobilenet))).await
}
