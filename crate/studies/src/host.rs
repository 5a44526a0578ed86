use emberlens_neural::{
    ImageObjective, ImageTraining, Machine, ShardGradient, ShardJob, Shards, Trainer, TrainingSet, Weights,
};
use emberlens_protocol::{Event, FeatureNetwork, Picture};
use emberlens_stats::Matrix;
use futures::future::{LocalBoxFuture, join_all};
use web_time::Instant;

use crate::{Job, Output};

/// Where a run's work is done and its events go. A job that fails is a panic, which the page answers with a restart.
#[allow(async_fn_in_trait, reason = "a run stays on one thread")]
pub trait Host {
    fn machine(&self) -> &Machine;
    /// How many jobs can run at once.
    fn workers(&self) -> usize;
    async fn work(&self, job: Job) -> Output;
    /// Lets messages in, and waits while the run is paused.
    async fn breathe(&self);
    /// A clock that stands still while the run is paused.
    fn seconds(&self) -> f64;
    fn emit(&self, event: Event);
}

/// Does every job itself, on a machine that already holds any feature network that it needs.
pub struct LocalHost<F> {
    machine: Machine,
    on_event: F,
    started: Instant,
}

impl<F: Fn(Event)> LocalHost<F> {
    pub fn new(machine: Machine, on_event: F) -> Self {
        Self { machine, on_event, started: Instant::now() }
    }
}

impl<F: Fn(Event)> Host for LocalHost<F> {
    fn machine(&self) -> &Machine {
        &self.machine
    }

    fn workers(&self) -> usize {
        1
    }

    async fn work(&self, job: Job) -> Output {
        job.run(&self.machine).await
    }

    async fn breathe(&self) {}

    fn seconds(&self) -> f64 {
        self.started.elapsed().as_secs_f64()
    }

    fn emit(&self, event: Event) {
        (self.on_event)(event);
    }
}

struct HostShards<'a, H>(&'a H);

impl<H: Host> Shards for HostShards<'_, H> {
    fn gradient(&self, job: ShardJob) -> LocalBoxFuture<'_, ShardGradient> {
        Box::pin(async {
            let Output::Gradient(gradient) = self.0.work(Job::Gradient(job)).await else { unreachable!() };
            gradient
        })
    }

    fn workers(&self) -> usize {
        self.0.workers()
    }
}

/// A trainer whose gradients the host's workers compute.
pub(crate) fn image_trainer(
    host: &impl Host,
    training: ImageTraining,
    set: TrainingSet,
) -> Trainer<ImageObjective<'_>> {
    ImageObjective::trainer(host.machine(), Box::new(HostShards(host)), training, set)
}

/// Jobs stay about as short as a training shard, so that none holds up a network that waits behind it.
async fn in_short_jobs(
    host: &impl Host,
    pictures: &[Picture],
    size: usize,
    job: impl Fn(Vec<Picture>) -> Job,
) -> Vec<f32> {
    let jobs = pictures.chunks(size).map(|pictures| host.work(job(pictures.to_vec())));
    join_all(jobs).await.into_iter().flat_map(Output::into_values).collect()
}

pub(crate) async fn features(host: &impl Host, network: FeatureNetwork, pictures: &[Picture]) -> Matrix {
    let values = in_short_jobs(host, pictures, 4, |pictures| Job::Features { network, pictures }).await;
    Matrix { columns: network.width(), values }
}

pub(crate) async fn classify(host: &impl Host, weights: &Weights, classes: usize, pictures: &[Picture]) -> Matrix {
    let values =
        in_short_jobs(host, pictures, 16, |pictures| Job::Classify { weights: weights.clone(), pictures }).await;
    Matrix { columns: classes, values }
}

pub(crate) async fn generate(
    host: &impl Host,
    weights: &Weights,
    class: Option<u32>,
    seed: u64,
    count: u32,
) -> Vec<Picture> {
    const AT_ONCE: u32 = 64;
    let batches = (0..count).step_by(AT_ONCE as usize).map(|first| async move {
        let job = Job::Generate { weights: weights.clone(), class, seed, range: first..count.min(first + AT_ONCE) };
        let Output::Pictures(pictures) = host.work(job).await else { unreachable!() };
        pictures
    });
    join_all(batches).await.concat()
}
