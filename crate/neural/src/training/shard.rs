//! A batch in fixed pieces, so that any number of workers gives the same sum.

use burn::tensor::Device;
use emberlens_protocol::{Error, Picture};
use serde::{Deserialize, Serialize};

use super::objective::{self, Outcome, Pass, Samples};
use crate::{
    Machine,
    floats::{Floats, all_finite, upload},
    network::generator::Code,
    statistics::Statistics,
};

/// Pictures a shard.
pub const SHARD: usize = 8;

/// Whoever computes shards: a pool of workers, or a [`Machine`] by itself.
#[allow(async_fn_in_trait, reason = "workers have one thread, so no future needs to be Send")]
pub trait Shards {
    async fn gradient(&self, job: ShardJob) -> ShardGradient;
}

/// All that one shard's gradient depends on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ShardJob {
    pub(super) pass: Pass,
    pub(super) first: u32,
    pub(super) pictures: Vec<Picture>,
    pub(super) classes: Vec<u32>,
    pub(super) codes: Vec<Code>,
    pub(super) statistics: Statistics,
    /// For each network of the task.
    pub(super) values: Vec<Floats>,
    pub(super) directions: Option<Floats>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShardGradient {
    pub(super) gradients: Vec<Floats>,
    pub(super) losses: Floats,
    /// The same from every shard of a step.
    pub(super) directions: Option<Floats>,
}

impl Machine {
    pub async fn gradient(&self, job: ShardJob) -> ShardGradient {
        let networks = job.pass.task.networks().into_iter().zip(&job.values);
        let stacks: Vec<_> = networks.map(|(network, values)| self.stack(network, values)).collect();
        let images = job.statistics.standardise(&job.pictures, &self.device);
        let envelope = job.statistics.upload_envelope(&self.device);
        let samples =
            Samples { pass: job.pass, first: job.first, images, classes: &job.classes, codes: &job.codes, envelope };
        let directions = job.directions.map(|directions| directions.upload(&self.device));
        let outcome = objective::evaluate(self.operations, &stacks, directions, samples);
        let mut gradients = Vec::new();
        for gradient in outcome.gradients {
            gradients.push(Floats::download(gradient).await);
        }
        ShardGradient {
            gradients,
            losses: Floats::download(outcome.losses).await,
            directions: Floats::download_some(outcome.directions).await,
        }
    }
}

impl Shards for Machine {
    async fn gradient(&self, job: ShardJob) -> ShardGradient {
        Machine::gradient(self, job).await
    }
}

/// Adds shards up in their order.
pub fn sum(shards: Vec<ShardGradient>, device: &Device) -> Result<Outcome, Error> {
    let mut shards = shards.into_iter();
    let first = shards.next().expect("a batch is not empty");
    let mut totals: Vec<_> = first.gradients.into_iter().chain([first.losses]).map(Floats::into_vec).collect();
    for shard in shards {
        for (total, part) in totals.iter_mut().zip(shard.gradients.iter().chain([&shard.losses])) {
            total.iter_mut().zip(part.iter()).for_each(|(total, part)| *total += part);
        }
    }
    if !totals.iter().all(|total| all_finite(total)) {
        return Err(Error::Diverged);
    }
    let tensor = |total: Vec<f32>| {
        let length = total.len();
        upload(total, [length], device)
    };
    let mut gradients: Vec<_> = totals.into_iter().map(tensor).collect();
    let losses = gradients.pop().expect("the losses come last");
    Ok(Outcome { gradients, losses, directions: first.directions.map(|directions| directions.upload(device)) })
}
