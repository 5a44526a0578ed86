//! The flame-state study's own requests.

use emberlens_data::still;
use emberlens_examples::grate;
use emberlens_protocol::flame::{Prediction, Proposal};
use emberlens_protocol::request::FramePack;
use emberlens_protocol::request::flame::{AnyRequest, Generate, OcclusionMap, Predict, Propose, Simulate};
use emberlens_protocol::{Error, FeatureNetwork, Png, Result, SourceInfo, example, pick_frames};
use emberlens_studies::LocalHost;
use emberlens_studies::Sample;
use emberlens_studies::StudyModel;
use emberlens_studies::flame_state::{Model, propose};
use web_sys::Blob;

use crate::dispatch::{Answer, Caller, Handler};
use crate::host::WorkerHost;
use crate::models::model_bytes;
use crate::packs::{self, PackWriter};
use crate::{blob, device};

/// The simulated camera's time between frames.
const SIMULATED_FRAME_SECONDS: f64 = 10.0;

fn read_model(file: &Blob) -> Result<Model> {
    Model::read(&model_bytes(file)?)
}

pub fn dispatch(request: AnyRequest, caller: Caller) -> Answer {
    match request {
        AnyRequest::Simulate(request) => request.answer(caller),
        AnyRequest::Predict(request) => request.answer(caller),
        AnyRequest::Propose(request) => request.answer(caller),
        AnyRequest::OcclusionMap(request) => request.answer(caller),
        AnyRequest::Generate(request) => request.answer(caller),
    }
}

impl Handler for Simulate {
    async fn handle(self, _: Caller) -> Result<FramePack> {
        let Self { seed, recording: number, sampling } = self;
        let recording = grate::Recording::new(seed, number);
        let times =
            (0..).map(|frame| f64::from(frame) * SIMULATED_FRAME_SECONDS).take_while(|&time| time < grate::SECONDS);
        let mut frames = pick_frames(&times.collect::<Vec<_>>(), sampling.interval);
        let mut pack = PackWriter::new(sampling.crop).await?;
        for frame in &frames {
            pack.add(recording.frame(frame.time)).await;
        }
        let sampled = pack.finish();
        frames.iter_mut().zip(sampled.thumbnail_ends).for_each(|(frame, end)| frame.thumbnail_end = end);
        let info = SourceInfo {
            name: example::name(seed, number),
            digest: 0,
            width: grate::WIDTH,
            height: grate::HEIGHT,
            duration: Some(grate::SECONDS),
            start: 0.0,
            sampling,
            frames,
            labels: recording.labels(),
            simulated: true,
        };
        Ok(FramePack { info, blob: blob::join([sampled.records, sampled.thumbnails]) })
    }
}

impl Handler for Predict {
    async fn handle(self, caller: Caller) -> Result<Vec<Vec<Prediction>>> {
        let (model, (sources, samples)) = (read_model(&self.model)?, packs::read(self.packs)?);
        Ok(model.predict(&WorkerHost::new(caller, Vec::new()).await?, &sources, samples).await)
    }
}

impl Handler for Propose {
    async fn handle(self, _: Caller) -> Result<Vec<Proposal>> {
        let (sources, samples) = packs::read(self.packs)?;
        propose(&sources, &Vec::from_iter(samples.into_iter().flatten()))
    }
}

/// Reads only the frames that it needs, since the pack may be far larger.
impl Handler for OcclusionMap {
    async fn handle(self, _: Caller) -> Result<Vec<f32>> {
        let (model, FramePack { info, blob: pack }, frame) = (read_model(&self.model)?, self.pack, self.frame as usize);
        let read = |start: usize, length: usize| {
            let bytes = blob::read_range(&pack, start as u64, length as u64).ok().filter(|bytes| bytes.len() == length);
            bytes.ok_or_else(|| Error::DamagedFile { file: info.name.clone() })
        };
        let (excerpt, frames) = model.frames_behind(&info, frame);
        let mut samples = Vec::new();
        for frame in frames {
            samples.extend(Sample::read_records(&read(frame * SourceInfo::RECORD_BYTES, SourceInfo::RECORD_BYTES)?));
        }
        let range = info.thumbnail_range(frame);
        let thumbnail = still::decode(&info.name, &read(range.start, range.len())?, 0)?;
        let host = LocalHost::new(device::get(Some(FeatureNetwork::Mobilenet)).await?, drop);
        Ok(model.heat(&host, excerpt, samples, &thumbnail, self.class as usize).await)
    }
}

impl Handler for Generate {
    async fn handle(self, caller: Caller) -> Result<Vec<Png>> {
        read_model(&self.model)?.generate(&WorkerHost::new(caller, Vec::new()).await?, &self.class, self.count).await
    }
}
