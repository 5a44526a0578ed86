//! The live monitor's worker. It asks the feed for a frame only when it is free, so no frame ever waits.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;

use emberlens_data::frame::{Frame, rgb_jpeg, rgb_png};
use emberlens_protocol::request::OutputFile;
use emberlens_protocol::request::live::{
    AnyRequest, CaptureForLabelling, ConfirmHealthy, Never, SetArea, TakeSnapshot, Watch,
};
use emberlens_protocol::spot::{Rectangle, Settings};
use emberlens_protocol::{Crop, Error, Event, FeatureNetwork, MediaUse, Result, live};
use emberlens_studies::Host;
use emberlens_studies::live::Observer;
use js_sys::{Array, Uint8Array};
use serde::Deserialize;
use wasm_bindgen::JsCast;
use web_sys::{Blob, MessagePort};

use crate::dispatch::{Answer, Caller, Handler};
use crate::glue::{self, DecodedFrame};
use crate::host::WorkerHost;
use crate::models::model_bytes;
use crate::{blob, device};

const SNAPSHOT_SIDE: u32 = 640;
/// A shell is labelled on video, so its last seconds are kept: about 65 MB of them.
const CLIP_SECONDS: f64 = 12.0;
const CLIP_SPACING: f64 = 0.06;
const CLIP_SIDE: u32 = 400;

#[derive(Deserialize)]
struct Arrival {
    arrived: f64,
    frame: DecodedFrame,
}

/// The camera's picture over the last seconds, at one size.
#[derive(Default)]
struct Clip {
    view: Option<(Crop, [u32; 2])>,
    frames: VecDeque<(f64, Vec<u8>)>,
}

thread_local! {
    static AREA: Cell<Crop> = const { Cell::new(Crop::WHOLE) };
    static IS_CONFIRMED_HEALTHY: Cell<bool> = const { Cell::new(false) };
    static LATEST: RefCell<Option<Frame>> = RefCell::default();
    static CLIP: RefCell<Clip> = RefCell::default();
}

/// The size of an area, reduced to at most `longest` along a side. Video encoders want even sides.
fn size_of(frame: &Frame, area: Crop, longest: u32) -> [u32; 2] {
    let Rectangle { width, height, .. } = Rectangle::of_crop(area, frame.displayed_size().into());
    let scale = (longest as f32 / width.max(height)).min(1.0);
    [width, height].map(|side| 2 * (side * scale / 2.0).round().max(1.0) as u32)
}

impl Clip {
    fn add(&mut self, time: f64, frame: &Frame, area: Crop) {
        let size @ [width, height] = size_of(frame, area, CLIP_SIDE);
        if self.view.replace((area, size)) != self.view {
            self.frames.clear();
        }
        self.frames.retain(|(then, _)| time - then <= CLIP_SECONDS);
        if self.frames.back().is_none_or(|(last, _)| time - last >= CLIP_SPACING) {
            self.frames.push_back((time, frame.resized(area, width, height)));
        }
    }
}

async fn watch(caller: Caller, model: &Blob, feed: &MessagePort, marked: Settings) -> Result<Never> {
    let mut observer = Observer::new(&model_bytes(model)?, marked)?;
    device::get((observer.media == MediaUse::SampledFrames).then_some(FeatureNetwork::Mobilenet)).await?;
    let host = WorkerHost::new(caller, Vec::new()).await?;
    loop {
        let arrival: Option<Arrival> =
            serde_wasm_bindgen::from_value(glue::next_frame(feed).await).expect("a frame or none");
        let Some(Arrival { arrived, frame }) = arrival else {
            host.emit(Event::Live(None));
            continue;
        };
        if IS_CONFIRMED_HEALTHY.take() {
            observer.confirm_healthy();
        }
        let (frame, area) = (Frame::from(frame), AREA.get());
        host.emit(Event::Live(Some(Box::new(observer.read(&host, arrived, &frame, area).await))));
        if observer.media == MediaUse::WholeVideos {
            CLIP.with_borrow_mut(|clip| clip.add(arrived, &frame, area));
        }
        LATEST.set(Some(frame));
    }
}

fn of_latest(longest: u32, encode: impl Fn(&[u8], u32) -> Vec<u8>) -> Option<Blob> {
    LATEST.with_borrow(|frame| {
        let (frame, area) = (frame.as_ref()?, AREA.get());
        let [width, height] = size_of(frame, area, longest);
        Some(blob::from_bytes(&encode(&frame.resized(area, width, height), width)))
    })
}

async fn capture() -> Option<Blob> {
    let clip = CLIP.with_borrow(|clip| {
        let pictures: Array = clip.frames.iter().map(|(_, rgb)| Uint8Array::from(&rgb[..])).collect();
        Some((clip.view?.1, clip.frames.iter().map(|(time, _)| *time).collect(), pictures))
    });
    match clip {
        Some(([width, height], times, pictures)) => {
            glue::encode_clip(pictures, times, width, height).await.dyn_into().ok()
        }
        None => of_latest(u32::MAX, |rgb, width| rgb_png(rgb, width).into_vec()),
    }
}

pub fn dispatch(request: AnyRequest, caller: Caller) -> Answer {
    match request {
        AnyRequest::Watch(request) => request.answer(caller),
        AnyRequest::SetArea(request) => request.answer(caller),
        AnyRequest::ConfirmHealthy(request) => request.answer(caller),
        AnyRequest::TakeSnapshot(request) => request.answer(caller),
        AnyRequest::CaptureForLabelling(request) => request.answer(caller),
    }
}

impl Handler for Watch {
    async fn handle(self, caller: Caller) -> Result<Never> {
        AREA.set(self.area);
        watch(caller, &self.model, &self.feed, self.marked).await
    }
}

impl Handler for SetArea {
    async fn handle(self, _: Caller) -> Result<()> {
        AREA.set(self.0);
        Ok(())
    }
}

impl Handler for ConfirmHealthy {
    async fn handle(self, _: Caller) -> Result<()> {
        IS_CONFIRMED_HEALTHY.set(true);
        Ok(())
    }
}

impl Handler for TakeSnapshot {
    async fn handle(self, _: Caller) -> Result<OutputFile> {
        of_latest(SNAPSHOT_SIDE, rgb_jpeg).map(OutputFile).ok_or(Error::Live(live::Error::NothingToSend))
    }
}

impl Handler for CaptureForLabelling {
    async fn handle(self, _: Caller) -> Result<OutputFile> {
        capture().await.map(OutputFile).ok_or(Error::Live(live::Error::NothingToSend))
    }
}
