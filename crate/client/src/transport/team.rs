//! A worker that leads a run, and the CPU workers that take its jobs.

use emberlens_protocol::request::runs::Help;
use emberlens_protocol::request::{Message, Request};
use emberlens_protocol::{Backend, Event, FeatureNetwork, Result};
use futures::FutureExt;
use futures::future::{select_all, try_join_all};
use web_sys::{MessageChannel, MessagePort};

use super::pool;
use super::worker::{Worker, failure};

pub struct Team {
    pub leader: Worker,
    helpers: Vec<Worker>,
}

impl Team {
    /// A lone CPU worker does its own jobs. Otherwise the leader only hands them out, so it does not count.
    pub async fn spawn(backend: Backend, workers: u32, network: Option<FeatureNetwork>) -> Result<Self> {
        pool::release();
        let helpers = if backend == Backend::Cpu && workers == 1 { 0 } else { workers };
        let helpers = try_join_all((0..helpers).map(|_| Worker::spawn(Backend::Cpu)));
        let (leader, helpers) = futures::try_join!(Worker::spawn(backend), helpers)?;
        try_join_all(helpers.iter().chain([&leader]).map(|worker| worker.provide(network))).await?;
        Ok(Self { leader, helpers })
    }

    /// `request` is given a port to each helper. It fails as soon as any member dies.
    pub async fn ask<R: Request>(
        &self,
        request: impl FnOnce(Vec<MessagePort>) -> R,
        on: &dyn Fn(Event),
    ) -> Result<R::Reply> {
        let mut ports = Vec::new();
        for helper in &self.helpers {
            let channel = MessageChannel::new().map_err(failure)?;
            helper.ask(Help { leader: channel.port1() }).await?;
            ports.push(channel.port2());
        }
        let answer = self.leader.exchange(Message::request(request(ports)), on).boxed_local();
        let deaths = self.helpers.iter().map(|helper| helper.died().map(Err).boxed_local());
        select_all(deaths.chain([answer])).await.0?.into_reply::<R>()
    }
}
