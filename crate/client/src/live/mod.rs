//! The live monitor's feed and worker.

pub mod sentences;

use std::rc::Rc;

use emberlens_protocol::live::{self, Reading};
use emberlens_protocol::request::Request;
use emberlens_protocol::request::live::Watch;
use emberlens_protocol::request::models::ReadReport;
use emberlens_protocol::spot::Settings;
use emberlens_protocol::{Backend, Crop, Error, Event, FeatureNetwork, Result};
use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::select;
use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Blob, Element, MessagePort};

use crate::js::field;
use crate::transport::Worker;
use crate::{Model, NamedBlob};

/// From `www/feed.ts`.
#[wasm_bindgen(js_namespace = emberlensFeeds)]
extern "C" {
    #[wasm_bindgen(js_name = cameras)]
    fn list_cameras() -> Promise;
    fn camera(id: &str) -> Promise;
    fn window() -> Promise;
    fn file(file: &Blob) -> Promise;
}

#[wasm_bindgen]
extern "C" {
    type Feed;
    #[wasm_bindgen(method, getter)]
    fn video(this: &Feed) -> Element;
    #[wasm_bindgen(method, getter)]
    fn port(this: &Feed) -> MessagePort;
    #[wasm_bindgen(method, getter)]
    fn name(this: &Feed) -> String;
    #[wasm_bindgen(method, getter)]
    fn ended(this: &Feed) -> Promise;
    #[wasm_bindgen(method)]
    fn close(this: &Feed);
}

struct OpenFeed(Feed);

impl Drop for OpenFeed {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// Where frames come from.
#[derive(Clone)]
pub enum Origin {
    /// By its id; the browser chooses where that is empty.
    Camera(String),
    Window,
    File(NamedBlob),
}

impl Origin {
    fn refusal(&self, exception: &JsValue) -> live::Error {
        match (self, field(exception, "name").as_string().unwrap_or_default().as_str()) {
            (_, "TypeError") => live::Error::NoCapture,
            (Self::Camera(_), "NotAllowedError" | "SecurityError") => live::Error::CameraRefused,
            (Self::Camera(_), "NotFoundError" | "OverconstrainedError") => live::Error::NoCamera,
            (Self::Camera(_), "NotSupportedError") => live::Error::NoCapture,
            (Self::Camera(_), _) => live::Error::CameraBusy,
            (Self::Window, _) => live::Error::SharingRefused,
            (Self::File(file), _) => live::Error::Unplayable { file: file.name.clone() },
        }
    }

    fn ending(&self, is_clean: bool) -> live::Error {
        match self {
            Self::Camera(_) => live::Error::CameraLost,
            Self::Window => live::Error::SharingEnded,
            Self::File(file) if is_clean => live::Error::FileEnded { file: file.name.clone() },
            Self::File(file) => live::Error::Unplayable { file: file.name.clone() },
        }
    }
}

/// Each camera's id and name. There are none until the user has allowed one.
pub async fn cameras() -> Vec<(String, String)> {
    let listed = JsFuture::from(list_cameras()).await.unwrap_or_default();
    serde_wasm_bindgen::from_value(listed).unwrap_or_default()
}

/// A model at work on a feed. Dropping it frees the camera and ends the worker.
pub struct Session {
    origin: Origin,
    feed: OpenFeed,
    worker: Rc<Worker>,
    model: Model,
}

impl Session {
    pub async fn open(origin: Origin, model: Model) -> Result<Self> {
        let feed = async || {
            let opening = match &origin {
                Origin::Camera(id) => camera(id),
                Origin::Window => window(),
                Origin::File(dropped) => file(&dropped.blob),
            };
            // The user may still allow it after this has been cancelled, and it must then be closed.
            let (sender, opened) = oneshot::channel();
            spawn_local(async move {
                drop(sender.send(JsFuture::from(opening).await.map(|feed| OpenFeed(feed.unchecked_into()))));
            });
            opened.await.expect_throw("it is always sent").map_err(|exception| Error::Live(origin.refusal(&exception)))
        };
        let worker = async {
            let worker = Worker::spawn(Backend::Cpu).await?;
            worker.provide(model.report.sampling().map(|_| FeatureNetwork::Mobilenet)).await?;
            worker.ask(ReadReport { model: model.file.clone() }).await?;
            Ok(worker)
        };
        // A file must not play unseen, and the browser offers a window only just after a click.
        let (worker, feed) = match origin {
            Origin::File(_) => (worker.await?, feed().await?),
            _ => futures::try_join!(worker, feed())?,
        };
        Ok(Self { origin, feed, worker: Rc::new(worker), model })
    }

    /// The player that shows the feed.
    pub fn video(&self) -> Element {
        self.feed.0.video()
    }

    pub fn name(&self) -> String {
        match &self.origin {
            Origin::File(file) => file.name.clone(),
            _ => self.feed.0.name(),
        }
    }

    /// Hands over each reading, and `None` a few times a second while no frame comes, until something ends it.
    pub async fn watch(&self, marked: Settings, area: Crop, on: impl Fn(Option<Reading>)) -> Error {
        let request = Watch { model: self.model.file.clone(), feed: self.feed.0.port(), marked, area };
        let receive = |event| {
            if let Event::Live(reading) = event {
                on(reading.map(|reading| *reading));
            }
        };
        let failure = self.worker.ask_with_events(request, &receive).map(|Err(error)| error);
        let ending = JsFuture::from(self.feed.0.ended())
            .map(|is_clean| Error::Live(self.origin.ending(is_clean.is_ok_and(|is_clean| is_clean.is_truthy()))));
        select(failure.boxed_local(), ending).await.factor_first().0
    }

    /// Tells this feed from others, from one session to the next. A shared window's name changes each time.
    pub fn key(&self) -> String {
        match self.origin {
            Origin::Camera(_) => format!("camera/{}", self.name()),
            Origin::Window => "window".into(),
            Origin::File(_) => format!("file/{}", self.name()),
        }
    }

    /// Sends a request at once. The worker outlasts the session until it has answered, or until the answer is no longer
    /// awaited. The feed does not.
    pub fn ask<R: Request + 'static>(&self, request: R) -> impl Future<Output = Result<R::Reply>> + use<R> {
        let worker = self.worker.clone();
        let (asking, answer) = async move { worker.ask(request).await }.remote_handle();
        spawn_local(asking);
        answer
    }
}
