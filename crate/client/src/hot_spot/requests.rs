//! The hot-spot study's requests.

use std::cell::{Cell, RefCell};

use emberlens_protocol::request::runs::TrainingData;
use emberlens_protocol::request::spot::{self as request, Video};
use emberlens_protocol::spot::{self, FrameVerdict, Settings, Survey, View};
use emberlens_protocol::{Backend, Error, Event, Recipe, Result, limits};
use futures::{StreamExt, TryStreamExt, stream};

use crate::backend::in_parallel;
use crate::js::blob_of;
use crate::transport::{self, Team};
use crate::{Control, ImportEvent, Model, RunOptions, Source, assets};

fn video(Source { info, original, .. }: &Source) -> Result<Video> {
    let file = match original {
        _ if info.simulated => None,
        Some(file) => Some(file.clone()),
        None => return Err(Error::NotStored { file: info.name.clone() }),
    };
    Ok(Video { info: info.clone(), file })
}

fn videos(sources: Vec<Source>) -> Result<Vec<Source>> {
    let videos: Vec<_> = sources.into_iter().filter(|source| source.info.duration.is_some()).collect();
    if videos.is_empty() { Err(Error::Spot(spot::Error::NoVideo)) } else { Ok(videos) }
}

pub async fn ready_made() -> Result<Model> {
    Model::load(assets::blob(spot::READY_MADE).await?).await
}

/// A labelled recording of the simulated shell for each seed.
pub async fn simulate(seeds: std::ops::Range<u32>, control: &Control, on: impl Fn(ImportEvent)) -> Result<()> {
    for seed in seeds {
        let info = control.guard(transport::ask(request::Simulate { seed })).await?;
        on(ImportEvent::Source(Source { info, pack: blob_of(&[], ""), original: None }));
    }
    Ok(())
}

/// The videos are decoded on every core.
pub async fn training_data(sources: Vec<Source>, recipe: &Recipe) -> Result<TrainingData> {
    let sources = videos(sources)?;
    let reduce = async |source: &Source| {
        transport::ask(request::Reduce { video: video(source)?, settings: recipe.spot, videos: sources.len() as u32 })
            .await
    };
    let (mut reduced, mut videos) = (std::pin::pin!(in_parallel(sources.iter().map(reduce))), Vec::new());
    while let Some(video) = reduced.try_next().await? {
        videos.push(video);
        let bytes: f64 = videos.iter().map(|video| video.blob.size()).sum();
        if bytes > limits::EXCERPT_BYTES as f64 {
            let excess = bytes / videos.len() as f64 * sources.len() as f64 / limits::EXCERPT_BYTES as f64;
            let finest =
                sources.iter().map(|source| (source.info.width * source.info.height).isqrt()).max().unwrap_or(0);
            let most =
                (0.9 * f64::from(recipe.spot.detail.unwrap_or(spot::USUAL_DETAIL).min(finest)) / excess.sqrt()) as u32;
            return Err(Error::TooLargeToFit { setting: "spot.detail".into(), most });
        }
    }
    Ok(TrainingData { videos, initial_model: Some(assets::blob(spot::READY_MADE).await?), ..Default::default() })
}

pub async fn survey(source: &Source, recipe: Recipe, control: &Control) -> Result<Survey> {
    control.guard(transport::ask(request::Survey { video: video(source)?, recipe })).await
}

/// Frames for the player, in order. With `settings`, they are also corrected, against the reference of the last.
pub async fn render_frames(
    source: &Source,
    survey: &Survey,
    settings: Option<Settings>,
    frames: Vec<u32>,
) -> Result<Vec<View>> {
    let serving = survey.references.iter().rfind(|(first, _)| frames.last().is_some_and(|last| first <= last));
    let reference =
        serving.or(survey.references.first()).filter(|_| settings.is_some()).map(|(_, bytes)| bytes.clone());
    let frames = frames.into_iter().map(|frame| (frame, survey.times[frame as usize])).collect();
    transport::ask(request::Render { video: video(source)?, settings: settings.unwrap_or_default(), reference, frames })
        .await
}

pub async fn with_threshold(model: &Model, threshold: f64) -> Result<Model> {
    transport::ask(request::SetThreshold { model: model.file.clone(), threshold }).await.map(Model::from)
}

/// A video with a model's verdict on each of its frames.
pub struct MonitoredVideo {
    pub source: Source,
    pub survey: Survey,
    pub verdicts: Vec<FrameVerdict>,
}

/// A worker for each video. It runs on the CPU unless WebGPU is asked for. `on_progress` gets the share done. A video
/// that is too short or unreadable has its own error.
pub async fn monitor(
    model: &Model,
    sources: Vec<Source>,
    marked: Settings,
    options: &RunOptions,
    control: &Control,
    on_progress: impl Fn(f64),
) -> Result<Vec<Result<MonitoredVideo>>> {
    let (sources, done) = (videos(sources)?, Cell::new(0.0));
    let seconds: f64 = sources.iter().filter_map(|source| source.info.duration).sum();
    let watch = async |source: Source, backend| {
        let (all, share) = (RefCell::new(Vec::new()), source.info.duration.unwrap_or(0.0) / seconds.max(1e-9));
        let receive = |event| {
            if let Event::Spot(spot::Event::Verdicts { verdicts, frames }) = event {
                done.set(done.get() + share * verdicts.len() as f64 / f64::from(frames));
                on_progress(done.get());
                all.borrow_mut().extend(verdicts);
            }
        };
        let request = request::Monitor { video: video(&source)?, model: model.file.clone(), marked };
        let survey = Team::spawn(backend, 0, None).await?.leader.ask_with_events(request, &receive).await?;
        Ok(MonitoredVideo { source, survey, verdicts: all.into_inner() })
    };
    let work = async {
        let backend = if options.backend.is_some() { options.choose_backend().await? } else { Backend::Cpu };
        let at_once = if backend == Backend::Cpu { options.worker_count()? as usize } else { 1 };
        let mut outcomes = stream::iter(sources).map(|source| watch(source, backend)).buffered(at_once);
        let mut watched = Vec::new();
        while let Some(outcome) = outcomes.next().await {
            match outcome {
                Ok(_)
                | Err(Error::Spot(_) | Error::DamagedFile { .. } | Error::FileMoved { .. } | Error::NotStored { .. }) => {
                    watched.push(outcome)
                }
                Err(error) => return Err(error),
            }
        }
        Ok(watched)
    };
    control.guard(work).await
}
