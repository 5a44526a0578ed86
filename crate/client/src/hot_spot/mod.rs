//! The hot-spot study's requests.

mod events;
mod script;
pub mod sentences;

use std::cell::{Cell, RefCell};

use emberlens_protocol::spot::{self, Request, Settings, Survey, Verdict, View};
use emberlens_protocol::{Backend, Error, Event, Recipe, Reply, Result, SourceInfo, limits};
use futures::{StreamExt, TryStreamExt, stream};
use web_sys::Blob;

pub use self::events::{Episode, Trend, box_table, episode_table, episodes, trend};
pub(crate) use self::script::{script_predict, script_report};
use crate::import::across_workers;
use crate::source::blob_of;
use crate::worker::{self, Team, unexpected};
use crate::{Control, ImportEvent, Model, RunOptions, Source, assets};

fn whole(request: Request) -> emberlens_protocol::Request {
    emberlens_protocol::Request::Spot(Box::new(request))
}

/// A simulated source needs no file, and any Blob does for it.
fn video(source: &Source) -> Result<Blob> {
    let file = source.original.clone().or(source.info.simulated.then(|| source.pack.clone()));
    file.ok_or_else(|| Error::NotStored { file: source.info.name.clone() })
}

async fn ask(request: Request, blob: Blob) -> Result<spot::Reply> {
    match worker::ask(&whole(request), &[blob], None).await?.0 {
        Reply::Spot(reply) => Ok(reply),
        other => Err(unexpected(other)),
    }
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
        match control.guard(worker::ask(&whole(Request::Simulate { seed }), &[], None)).await?.0 {
            Reply::Simulated(info) => on(ImportEvent::Source(Source { info, pack: blob_of(&[], ""), original: None })),
            other => return Err(unexpected(other)),
        }
    }
    Ok(())
}

/// What a run says of its videos, and the Blobs that go with it. The videos are decoded on every core.
pub(crate) async fn material(sources: Vec<Source>, recipe: &Recipe) -> Result<(Vec<SourceInfo>, Vec<Blob>)> {
    let sources = videos(sources)?;
    let reduce = async |source: &Source| {
        let request =
            Request::Reduce { source: source.info.clone(), settings: recipe.spot, videos: sources.len() as u32 };
        Result::<_>::Ok(worker::ask(&whole(request), &[video(source)?], None).await?.1)
    };
    let (mut reduced, mut blobs) = (std::pin::pin!(across_workers(sources.iter().map(reduce))), Vec::new());
    while let Some(footage) = reduced.try_next().await? {
        blobs.extend(footage);
        let bytes: f64 = blobs.iter().map(Blob::size).sum();
        if bytes > limits::FOOTAGE_BYTES as f64 {
            let excess = bytes / blobs.len() as f64 * sources.len() as f64 / limits::FOOTAGE_BYTES as f64;
            let finest =
                sources.iter().map(|source| (source.info.width * source.info.height).isqrt()).max().unwrap_or(0);
            let most =
                (0.9 * f64::from(recipe.spot.detail.unwrap_or(spot::USUAL_DETAIL).min(finest)) / excess.sqrt()) as u32;
            return Err(Error::TooLargeToFit { setting: "spot.detail".into(), most });
        }
    }
    blobs.push(assets::blob(spot::READY_MADE).await?);
    Ok((sources.iter().map(|source| source.info.clone()).collect(), blobs))
}

pub async fn survey(source: &Source, recipe: Recipe, control: &Control) -> Result<Survey> {
    let request = Request::Survey { source: source.info.clone(), recipe: Box::new(recipe) };
    match control.guard(ask(request, video(source)?)).await? {
        spot::Reply::Survey(survey) => Ok(survey),
        other => Err(unexpected(Reply::Spot(other))),
    }
}

/// Frames for the player, in order. With `settings`, they are also corrected, against the reference of the last.
pub async fn look(source: &Source, survey: &Survey, settings: Option<Settings>, frames: Vec<u32>) -> Result<Vec<View>> {
    let serving = survey.references.iter().rfind(|(first, _)| frames.last().is_some_and(|last| first <= last));
    let reference =
        serving.or(survey.references.first()).filter(|_| settings.is_some()).map(|(_, bytes)| bytes.clone());
    let frames = frames.into_iter().map(|frame| (frame, survey.times[frame as usize])).collect();
    let request =
        Request::Look { source: source.info.clone(), settings: settings.unwrap_or_default(), reference, frames };
    match ask(request, video(source)?).await? {
        spot::Reply::Views(views) => Ok(views),
        other => Err(unexpected(Reply::Spot(other))),
    }
}

pub async fn with_threshold(model: &Model, threshold: f64) -> Result<Model> {
    match ask(Request::SetThreshold(threshold), model.file.clone()).await? {
        spot::Reply::Model(model) => Ok((*model).into()),
        other => Err(unexpected(Reply::Spot(other))),
    }
}

/// A video with a model's verdict on each of its frames.
pub struct Watched {
    pub source: Source,
    pub survey: Survey,
    pub verdicts: Vec<Verdict>,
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
) -> Result<Vec<Result<Watched>>> {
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
        let (request, blobs) =
            (whole(Request::Monitor { source: source.info.clone(), marked }), [video(&source)?, model.file.clone()]);
        match Team::spawn(backend, 0, None).await?.ask(&request, &blobs, receive).await? {
            Reply::Spot(spot::Reply::Survey(survey)) => Ok(Watched { source, survey, verdicts: all.into_inner() }),
            other => Err(unexpected(other)),
        }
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
