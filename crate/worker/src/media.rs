//! From an image, a stretch of video or the simulator to the parts of a frame pack.

use emberlens_data::frame::Frame;
use emberlens_examples::grate;
use emberlens_neural::Machine;
use emberlens_protocol::{Crop, FeatureNetwork, Reply, Result, Sampling, SourceInfo, example, pick_frames};
use emberlens_studies::flame_state::write_record;
use futures::channel::{mpsc, oneshot};
use futures::{FutureExt, StreamExt};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};
use web_sys::Blob;

use crate::files::File;
use crate::glue::{self, DecodedFrame};
use crate::{blob, machine};

/// The simulated camera's time between frames.
const SIMULATED_FRAME_SECONDS: f64 = 10.0;

/// The decoder waits for each frame to be taken, so memory stays level.
pub async fn each_video_frame(file: &File<'_>, times: &[f64], mut take: impl AsyncFnMut(Frame)) -> Result<()> {
    let (sender, frames) = mpsc::unbounded();
    let hand_over = Closure::<dyn Fn(JsValue) -> js_sys::Promise>::new(move |frame| {
        let (taken, wait) = oneshot::channel::<()>();
        let _ = sender.unbounded_send((frame, taken));
        future_to_promise(wait.map(|_| Ok(JsValue::UNDEFINED)))
    });
    let decoding = JsFuture::from(glue::decode_frames(file.blob, times.to_vec(), hand_over.as_ref().unchecked_ref()));
    let mut frames = frames.take_until(decoding);
    while let Some((frame, _taken)) = frames.next().await {
        let frame: DecodedFrame = serde_wasm_bindgen::from_value(frame).expect("a frame");
        take(frame.into()).await;
    }
    file.check_present()
}

struct PackWriter {
    machine: Machine,
    crop: Crop,
    size: (u32, u32),
    records: Vec<u8>,
    thumbnails: Vec<u8>,
    thumbnail_ends: Vec<u32>,
}

impl PackWriter {
    async fn new(crop: Crop) -> Result<Self> {
        let machine = machine::with(Some(FeatureNetwork::Mobilenet)).await?;
        Ok(Self {
            machine,
            crop,
            size: (0, 0),
            records: Vec::new(),
            thumbnails: Vec::new(),
            thumbnail_ends: Vec::new(),
        })
    }

    async fn add(&mut self, frame: Frame) {
        write_record(&self.machine, &frame, self.crop, &mut self.records).await;
        self.thumbnails.extend(frame.thumbnail());
        self.thumbnail_ends.push(self.thumbnails.len() as u32);
        self.size = frame.displayed_size();
    }

    fn blobs(&self) -> [Blob; 2] {
        [blob::from_bytes(&self.records), blob::from_bytes(&self.thumbnails)]
    }
}

pub async fn sample(
    file: &File<'_>,
    sampling: Sampling,
    times: Option<Vec<f64>>,
    returned: &mut Vec<Blob>,
) -> Result<Reply> {
    let mut pack = PackWriter::new(sampling.crop).await?;
    match times {
        Some(times) => each_video_frame(file, &times, async |frame| pack.add(frame).await).await?,
        None => pack.add(file.image(sampling.white)?).await,
    }
    if pack.thumbnail_ends.is_empty() {
        return Err(file.fault());
    }
    returned.extend(pack.blobs());
    Ok(Reply::Sampled { width: pack.size.0, height: pack.size.1, thumbnail_ends: pack.thumbnail_ends })
}

pub async fn simulate(seed: u32, number: u32, sampling: Sampling, returned: &mut Vec<Blob>) -> Result<Reply> {
    let recording = grate::Recording::new(seed, number);
    let times = (0..).map(|frame| f64::from(frame) * SIMULATED_FRAME_SECONDS).take_while(|&time| time < grate::SECONDS);
    let mut frames = pick_frames(&times.collect::<Vec<_>>(), sampling.interval);
    let mut pack = PackWriter::new(sampling.crop).await?;
    for frame in &mut frames {
        pack.add(recording.frame(frame.time)).await;
        frame.thumbnail_end = pack.thumbnails.len() as u32;
    }
    returned.extend(pack.blobs());
    Ok(Reply::Simulated(SourceInfo {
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
    }))
}
