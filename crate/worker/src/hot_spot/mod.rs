//! The hot-spot study's own requests.

mod frame_source;

use emberlens_data::shell::{Geometry, ReducedFrame, Reference, VideoExcerpt, excerpt};
use emberlens_examples::shell::Recording;
use emberlens_protocol::request::runs::PreparedVideo;
use emberlens_protocol::request::spot::{AnyRequest, Monitor, Reduce, Render, SetThreshold, Simulate, Survey};
use emberlens_protocol::spot::{self, View};
use emberlens_protocol::{Event, Result, SourceInfo, TrainedModel};
use emberlens_studies::StudyModel;
use emberlens_studies::hot_spot::{self, Model, Surveyor, view};
use web_sys::Blob;

use self::frame_source::FrameSource;
use crate::dispatch::{Answer, Caller, Handler};
use crate::models::model_bytes;
use crate::{blob, device};

const VERDICTS_PER_EVENT: usize = 50;

fn read_model(file: &Blob) -> Result<Model> {
    Model::read(&model_bytes(file)?)
}

pub fn dispatch(request: AnyRequest, caller: Caller) -> Answer {
    match request {
        AnyRequest::Simulate(request) => request.answer(caller),
        AnyRequest::Reduce(request) => request.answer(caller),
        AnyRequest::Survey(request) => request.answer(caller),
        AnyRequest::Render(request) => request.answer(caller),
        AnyRequest::Monitor(request) => request.answer(caller),
        AnyRequest::SetThreshold(request) => request.answer(caller),
    }
}

impl Handler for Simulate {
    async fn handle(self, _: Caller) -> Result<SourceInfo> {
        let mut source = Recording::example(self.seed).source(usize::MAX);
        // An example starts healthy, so its pale patches are stains.
        source.labels.references = vec![0.0];
        Ok(source)
    }
}

impl Handler for Reduce {
    async fn handle(self, _: Caller) -> Result<PreparedVideo> {
        let (frames, geometry) = (FrameSource::new(&self.video), Geometry::new(&self.video.info, &self.settings));
        let (times, mut reduced_frames) = (frames.times().await?, Vec::new());
        let numbers = excerpt(&times, &self.video.info, &self.settings, self.videos as usize);
        let keep = async |frame| {
            let number = numbers[reduced_frames.len()];
            reduced_frames.push(ReducedFrame {
                number: number as u32,
                time: times[number] - times[0],
                rgb: geometry.reduce(&frame),
            });
        };
        frames.for_each(&Vec::from_iter(numbers.iter().map(|&number| times[number])), keep).await?;
        let video_excerpt = postcard::to_stdvec(&VideoExcerpt { reduced_frames, frames: times.len() as u32 })
            .expect("frames serialise");
        Ok(PreparedVideo { info: self.video.info, blob: blob::from_bytes(&video_excerpt) })
    }
}

impl Handler for Survey {
    async fn handle(self, _: Caller) -> Result<spot::Survey> {
        self.recipe.check()?;
        let frames = FrameSource::new(&self.video);
        let times = frames.times().await?;
        let mut surveyor = Surveyor::new(&self.video.info, &self.recipe, times.clone(), Vec::new());
        frames.for_each(&times, async |frame| drop(surveyor.push(&frame))).await?;
        surveyor.finish()
    }
}

impl Handler for Render {
    async fn handle(self, _: Caller) -> Result<Vec<View>> {
        let Self { video, settings, reference, frames } = self;
        let reference: Option<Reference> = reference.and_then(|bytes| postcard::from_bytes(&bytes).ok());
        let (geometry, mut views) = (Geometry::new(&video.info, &settings), Vec::new());
        let (numbers, times): (Vec<u32>, Vec<f64>) = frames.into_iter().unzip();
        let draw =
            async |frame| views.push(view(&frame, numbers[views.len()], &video.info, geometry, reference.as_ref()));
        FrameSource::new(&video).for_each(&times, draw).await?;
        Ok(views)
    }
}

impl Handler for Monitor {
    async fn handle(self, caller: Caller) -> Result<spot::Survey> {
        let model = read_model(&self.model)?.with_marks(self.marked)?;
        let frames = FrameSource::new(&self.video);
        let (times, mut waiting) = (frames.times().await?, Vec::new());
        let mut monitor = hot_spot::Monitor::new(&device::get(None).await?, model, &self.video.info, times.clone());
        let send = |verdicts| caller.emit(Event::Spot(spot::Event::Verdicts { verdicts, frames: times.len() as u32 }));
        let watch = async |frame| {
            waiting.push(monitor.watch(&frame).await);
            if waiting.len() == VERDICTS_PER_EVENT {
                send(std::mem::take(&mut waiting));
            }
        };
        frames.for_each(&times, watch).await?;
        send(waiting);
        monitor.finish()
    }
}

impl Handler for SetThreshold {
    async fn handle(self, _: Caller) -> Result<TrainedModel> {
        Ok(read_model(&self.model)?.with_threshold(self.threshold).into_trained())
    }
}
