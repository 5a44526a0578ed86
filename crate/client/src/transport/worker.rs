//! One disposable worker, and the messages to and from it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use emberlens_protocol::request::models::ProvideWeights;
use emberlens_protocol::request::{Attachments, Message, Request, Response};
use emberlens_protocol::{Backend, EDITION, Error, Event, FeatureNetwork, Result};
use futures::channel::{mpsc, oneshot};
use futures::future::{Either, Shared, select};
use futures::{FutureExt, StreamExt};
use gloo::events::EventListener;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{MessageEvent, Url};

use crate::assets;
use crate::js::{field, join_blobs, object};

/// The codec pack, and the cause of death of a worker that needed it in vain.
const CODECS: &str = "codecs_bg.wasm";

enum Incoming {
    Event(Event),
    Answer(Result<Message>),
}

/// By the id of the request.
type Inboxes = Rc<RefCell<HashMap<u32, mpsc::UnboundedSender<Incoming>>>>;

/// Dropping it terminates the worker.
pub struct Worker {
    worker: web_sys::Worker,
    script_url: String,
    next_id: Cell<u32>,
    inboxes: Inboxes,
    death: Shared<oneshot::Receiver<String>>,
    weights_given: RefCell<Vec<FeatureNetwork>>,
    _listeners: [EventListener; 2],
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.worker.terminate();
        let _ = Url::revoke_object_url(&self.script_url);
    }
}

pub(super) fn failure(cause: JsValue) -> Error {
    Error::WorkerFailed { detail: format!("{cause:?}") }
}

async fn hand_over_codecs(worker: web_sys::Worker) -> Result<()> {
    let (script, module) = futures::try_join!(assets::blob("codecs.js"), assets::module(CODECS))?;
    let pack = object([("script", script.into()), ("module", module)]);
    worker.post_message(&object([("pack", pack.into())])).map_err(failure)
}

impl Worker {
    /// A classic worker from a Blob: it starts from `file://`, and the page's content security policy binds it.
    pub async fn spawn(backend: Backend) -> Result<Self> {
        let build = match backend {
            Backend::Cpu => "worker-cpu",
            Backend::Webgpu => "worker-webgpu",
        };
        let (bindings, code) = (format!("{build}.js"), format!("{build}_bg.wasm"));
        let (bindings, glue, module) =
            futures::try_join!(assets::blob(&bindings), assets::blob("worker.js"), assets::module(&code))?;
        let script = join_blobs([bindings, glue], "text/javascript");
        let script_url = Url::create_object_url_with_blob(&script).map_err(failure)?;
        let worker = web_sys::Worker::new(&script_url).map_err(failure)?;

        let inboxes = Inboxes::default();
        let (report_death, death) = oneshot::channel();
        let report_death = Cell::new(Some(report_death));
        let die = Rc::new(move |detail: JsValue| {
            report_death.take().map(|report| report.send(detail.as_string().unwrap_or_default()));
        });
        let on_message = EventListener::new(&worker, "message", {
            let (inboxes, die, worker) = (inboxes.clone(), die.clone(), worker.clone());
            move |event| {
                let message = event.unchecked_ref::<MessageEvent>().data();
                if field(&message, "wantsPack").is_truthy() {
                    let (die, handing) = (die.clone(), hand_over_codecs(worker.clone()));
                    return spawn_local(async move { handing.await.unwrap_or_else(|_| die(CODECS.into())) });
                }
                let Some(id) = field(&message, "id").as_f64() else { return die(field(&message, "fatal")) };
                let body = field(&message, "body").unchecked_into::<Uint8Array>().to_vec();
                let blobs = Array::from(&field(&message, "blobs")).iter().map(JsCast::unchecked_into).collect();
                let message = Message { body, attachments: Attachments { blobs, ports: Vec::new() } };
                let incoming = match message.response() {
                    Ok(Response::Event(event)) => Incoming::Event(event),
                    Ok(Response::Failure(error)) => Incoming::Answer(Err(error)),
                    Ok(Response::Reply) => Incoming::Answer(Ok(message)),
                    Err(error) => return die(format!("{error:?}").into()),
                };
                if let Some(inbox) = inboxes.borrow().get(&(id as u32)) {
                    drop(inbox.unbounded_send(incoming));
                }
            }
        });
        let on_error = EventListener::new(&worker, "error", move |event| die(field(event, "message")));
        worker.post_message(&object([("module", module), ("edition", EDITION.into())])).map_err(failure)?;
        Ok(Self {
            worker,
            script_url,
            next_id: Cell::new(0),
            inboxes,
            death: death.shared(),
            weights_given: RefCell::default(),
            _listeners: [on_message, on_error],
        })
    }

    /// Resolves when the worker panics, runs out of memory or loses its GPU.
    pub(super) async fn died(&self) -> Error {
        match self.death.clone().await.unwrap_or_default() {
            detail if detail == "out of date" => Error::OutOfDate,
            asset if asset == CODECS => Error::MissingAsset { asset },
            detail => Error::WorkerFailed { detail },
        }
    }

    pub async fn ask<R: Request>(&self, request: R) -> Result<R::Reply> {
        self.ask_with_events(request, &drop).await
    }

    pub async fn ask_with_events<R: Request>(&self, request: R, on: &dyn Fn(Event)) -> Result<R::Reply> {
        self.exchange(Message::request(request), on).await?.into_reply::<R>()
    }

    /// Not generic, so that the page holds one copy of it for all types of request.
    pub(super) async fn exchange(&self, request: Message, on: &dyn Fn(Event)) -> Result<Message> {
        let id = self.next_id.replace(self.next_id.get() + 1);
        let (sender, mut inbox) = mpsc::unbounded();
        self.inboxes.borrow_mut().insert(id, sender);
        self.post(id, request)?;
        let mut died = std::pin::pin!(self.died());
        loop {
            match select(inbox.select_next_some(), died.as_mut()).await {
                Either::Left((Incoming::Event(event), _)) => on(event),
                Either::Left((Incoming::Answer(answer), _)) => {
                    self.inboxes.borrow_mut().remove(&id);
                    return answer;
                }
                Either::Right((error, _)) => return Err(error),
            }
        }
    }

    fn post(&self, id: u32, Message { body, attachments: Attachments { blobs, ports } }: Message) -> Result<()> {
        let body = Uint8Array::from(body.as_slice());
        // The worker finds the ports in `MessageEvent.ports`, in this order.
        let transfer = Array::from_iter(ports);
        transfer.push(&body.buffer());
        let message = object([("id", id.into()), ("body", body.into()), ("blobs", Array::from_iter(blobs).into())]);
        self.worker.post_message_with_transfer(&message, &transfer).map_err(failure)
    }

    /// Hands over a network's weights, unless the worker has them.
    pub async fn provide(&self, network: Option<FeatureNetwork>) -> Result<()> {
        if let Some(network) = network.filter(|network| !self.weights_given.borrow().contains(network)) {
            self.ask(ProvideWeights { network, weights: assets::blob(network.asset()).await? }).await?;
            self.weights_given.borrow_mut().push(network);
        }
        Ok(())
    }
}
