//! The hot-spot study's own requests.

mod reel;

use emberlens_data::shell::{Footage, Geometry, Reference, Still, excerpt};
use emberlens_examples::shell::Recording;
use emberlens_protocol::spot::{self, Request, Settings, Survey};
use emberlens_protocol::{Error, Event, Reply, Response, Result, RunOrder, RunResult, SourceInfo};
use emberlens_studies::hot_spot::{self, Model, Monitor, Surveyor, Video, view};
use web_sys::Blob;

use self::reel::Reel;
use crate::host::WorkerHost;
use crate::requests::model_bytes;
use crate::{blob, glue, machine};

const VERDICTS_AT_ONCE: usize = 50;

fn model(file: &Blob) -> Result<Model> {
    Model::read(&model_bytes(file)?)
}

pub async fn run(host: &WorkerHost, order: RunOrder, blobs: &[Blob]) -> Result<RunResult> {
    let video = |(source, reduced): (&SourceInfo, &Blob)| {
        let footage = blob::read_all(reduced).ok().and_then(|bytes| postcard::from_bytes(&bytes).ok());
        let footage = footage.ok_or_else(|| Error::DamagedFile { file: source.name.clone() })?;
        Ok(Video { source: source.clone(), geometry: Geometry::new(source, &order.recipe.spot), footage })
    };
    let videos = order.sources.iter().zip(blobs).map(video).collect::<Result<_>>()?;
    let ready_made = model(&blobs[order.sources.len()])?;
    hot_spot::run(host, order, videos, ready_made).await
}

async fn reduce(source: &SourceInfo, file: &Blob, settings: &Settings, videos: usize) -> Result<Footage> {
    let (reel, geometry) = (Reel::new(source, file), Geometry::new(source, settings));
    let (times, mut stills) = (reel.times().await?, Vec::new());
    let numbers = excerpt(&times, source, settings, videos);
    let keep = async |frame| {
        let number = numbers[stills.len()];
        stills.push(Still { number: number as u32, time: times[number] - times[0], rgb: geometry.reduce(&frame) });
    };
    reel.each(&Vec::from_iter(numbers.iter().map(|&number| times[number])), keep).await?;
    Ok(Footage { stills, frames: times.len() as u32 })
}

async fn monitor(id: u32, source: &SourceInfo, file: &Blob, model: Model) -> Result<Survey> {
    let reel = Reel::new(source, file);
    let (times, mut waiting) = (reel.times().await?, Vec::new());
    let mut monitor = Monitor::new(&machine::with(None).await?, model, source, times.clone());
    let send = |verdicts| {
        let event = spot::Event::Verdicts { verdicts, frames: times.len() as u32 };
        glue::respond(id, &Response::Event(Event::Spot(event)), Vec::new());
    };
    let watch = async |frame| {
        waiting.push(monitor.watch(&frame).await);
        if waiting.len() == VERDICTS_AT_ONCE {
            send(std::mem::take(&mut waiting));
        }
    };
    reel.each(&times, watch).await?;
    send(waiting);
    monitor.finish()
}

pub async fn answer(id: u32, request: Request, blobs: &[Blob], returned: &mut Vec<Blob>) -> Result<Reply> {
    Ok(Reply::Spot(match request {
        Request::Simulate { seed } => {
            let mut source = Recording::example(seed).source(usize::MAX);
            // An example starts healthy, so its pale patches are stains.
            source.labels.references = vec![0.0];
            return Ok(Reply::Simulated(source));
        }
        Request::Reduce { source, settings, videos } => {
            let footage = reduce(&source, &blobs[0], &settings, videos as usize).await?;
            returned.push(blob::from_bytes(&postcard::to_stdvec(&footage).expect("frames serialise")));
            return Ok(Reply::Done);
        }
        Request::Survey { source, recipe } => {
            recipe.check()?;
            let reel = Reel::new(&source, &blobs[0]);
            let times = reel.times().await?;
            let mut surveyor = Surveyor::new(&source, &recipe, times.clone(), Vec::new());
            reel.each(&times, async |frame| drop(surveyor.push(&frame))).await?;
            spot::Reply::Survey(surveyor.finish()?)
        }
        Request::Look { source, settings, reference, frames } => {
            let reference: Option<Reference> = reference.and_then(|bytes| postcard::from_bytes(&bytes).ok());
            let (geometry, mut views) = (Geometry::new(&source, &settings), Vec::new());
            let (numbers, times): (Vec<u32>, Vec<f64>) = frames.into_iter().unzip();
            let draw =
                async |frame| views.push(view(&frame, numbers[views.len()], &source, geometry, reference.as_ref()));
            Reel::new(&source, &blobs[0]).each(&times, draw).await?;
            spot::Reply::Views(views)
        }
        Request::Monitor { source, marked } => {
            let model = model(&blobs[1])?.with_marks(marked)?;
            spot::Reply::Survey(monitor(id, &source, &blobs[0], model).await?)
        }
        Request::SetThreshold(threshold) => {
            spot::Reply::Model(Box::new(model(&blobs[0])?.with_threshold(threshold).into_trained()))
        }
    }))
}
