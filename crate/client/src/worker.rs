//! One disposable worker, and the few kept warm between short requests.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use emberlens_protocol::{Backend, EDITION, Error, Event, FeatureNetwork, Reply, Request, Response, Result};
use futures::channel::{mpsc, oneshot};
use futures::future::{Either, Shared, select, select_all, try_join_all};
use futures::{FutureExt, StreamExt};
use gloo::events::EventListener;
use gloo::timers::callback::Timeout;
use js_sys::{Array, Object, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Blob, MessageChannel, MessageEvent, MessagePort, Url};

use crate::assets;
use crate::source::join_blobs;

/// The codec pack, and the cause of death of a worker that needed it in vain.
const CODECS: &str = "codecs_bg.wasm";
const IDLE_MILLISECONDS: u32 = 10_000;

type Inboxes = Rc<RefCell<HashMap<u32, mpsc::UnboundedSender<(Response, Vec<Blob>)>>>>;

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

pub fn field(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

pub fn object<const N: usize>(fields: [(&str, JsValue); N]) -> Object {
    let object = Object::new();
    for (name, value) in fields {
        Reflect::set(&object, &name.into(), &value).expect_throw("a new object takes any field");
    }
    object
}

fn failure(cause: JsValue) -> Error {
    Error::WorkerFailed { detail: format!("{cause:?}") }
}

pub fn unexpected(reply: Reply) -> Error {
    Error::WorkerFailed { detail: format!("unexpected reply {:?}", std::mem::discriminant(&reply)) }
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
                match (postcard::from_bytes(&body), inboxes.borrow().get(&(id as u32))) {
                    (Ok(response), Some(inbox)) => drop(inbox.unbounded_send((response, blobs))),
                    (Ok(_), None) => {}
                    (Err(error), _) => die(error.to_string().into()),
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
    async fn died(&self) -> Error {
        match self.death.clone().await.unwrap_or_default() {
            detail if detail == "out of date" => Error::OutOfDate,
            asset if asset == CODECS => Error::MissingAsset { asset },
            detail => Error::WorkerFailed { detail },
        }
    }

    pub async fn converse(
        &self,
        request: &Request,
        blobs: &[Blob],
        ports: &[MessagePort],
        on: impl Fn(Event),
    ) -> Result<(Reply, Vec<Blob>)> {
        let id = self.next_id.replace(self.next_id.get() + 1);
        let (sender, mut inbox) = mpsc::unbounded();
        self.inboxes.borrow_mut().insert(id, sender);
        let body = Uint8Array::from(postcard::to_stdvec(request).expect_throw("requests serialise").as_slice());
        let transfer: Array = ports.iter().collect();
        transfer.push(&body.buffer());
        let message = object([("id", id.into()), ("body", body.into()), ("blobs", Array::from_iter(blobs).into())]);
        self.worker.post_message_with_transfer(&message, &transfer).map_err(failure)?;
        let mut died = std::pin::pin!(self.died());
        loop {
            match select(inbox.select_next_some(), died.as_mut()).await {
                Either::Left(((Response::Event(event), _), _)) => on(event),
                Either::Left(((Response::Answer(answer), blobs), _)) => {
                    self.inboxes.borrow_mut().remove(&id);
                    return Ok((answer?, blobs));
                }
                Either::Right((error, _)) => return Err(error),
            }
        }
    }

    pub async fn ask(&self, request: &Request, blobs: &[Blob]) -> Result<(Reply, Vec<Blob>)> {
        self.converse(request, blobs, &[], drop).await
    }

    pub async fn provide(&self, network: Option<FeatureNetwork>) -> Result<()> {
        if let Some(network) = network.filter(|network| !self.weights_given.borrow().contains(network)) {
            self.ask(&Request::ProvideWeights(network), &[assets::blob(network.asset()).await?]).await?;
            self.weights_given.borrow_mut().push(network);
        }
        Ok(())
    }
}

/// A worker that leads a run, and the CPU workers that take its jobs.
pub struct Team {
    pub leader: Worker,
    helpers: Vec<Worker>,
}

impl Team {
    /// A lone CPU worker does its own jobs. Otherwise the leader only hands them out, so it does not count.
    pub async fn spawn(backend: Backend, workers: u32, network: Option<FeatureNetwork>) -> Result<Self> {
        IDLE.take();
        let helpers = if backend == Backend::Cpu && workers == 1 { 0 } else { workers };
        let helpers = try_join_all((0..helpers).map(|_| Worker::spawn(Backend::Cpu)));
        let (leader, helpers) = futures::try_join!(Worker::spawn(backend), helpers)?;
        try_join_all(helpers.iter().chain([&leader]).map(|worker| worker.provide(network))).await?;
        Ok(Self { leader, helpers })
    }

    /// Fails as soon as any member dies.
    pub async fn ask(&self, request: &Request, blobs: &[Blob], on: impl Fn(Event)) -> Result<Reply> {
        let mut ports = Vec::new();
        for helper in &self.helpers {
            let channel = MessageChannel::new().map_err(failure)?;
            helper.converse(&Request::Help, &[], &[channel.port1()], drop).await?;
            ports.push(channel.port2());
        }
        let answer = self.leader.converse(request, blobs, &ports, on).map(|answer| Ok(answer?.0)).boxed_local();
        let deaths = self.helpers.iter().map(|helper| helper.died().map(Err).boxed_local());
        select_all(deaths.chain([answer])).await.0
    }
}

thread_local! {
    static IDLE: RefCell<Vec<Worker>> = RefCell::default();
    static IDLE_TIMER: Cell<Option<Timeout>> = Cell::default();
}

/// Asks a warm CPU worker, or a new one if all are busy. The caller limits how many ask at once.
pub async fn ask(request: &Request, blobs: &[Blob], network: Option<FeatureNetwork>) -> Result<(Reply, Vec<Blob>)> {
    let worker = match IDLE.with_borrow_mut(Vec::pop) {
        Some(worker) => worker,
        None => Worker::spawn(Backend::Cpu).await?,
    };
    worker.provide(network).await?;
    let answer = worker.ask(request, blobs).await;
    if !matches!(answer, Err(Error::WorkerFailed { .. } | Error::OutOfDate | Error::MissingAsset { .. })) {
        IDLE.with_borrow_mut(|idle| idle.push(worker));
        IDLE_TIMER.set(Some(Timeout::new(IDLE_MILLISECONDS, || drop(IDLE.take()))));
    }
    answer
}
