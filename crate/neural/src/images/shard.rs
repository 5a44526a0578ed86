//! A batch in fixed pieces, so that any number of workers gives the same sum.

use burn::tensor::Device;
use emberlens_protocol::{Error, Picture};
use futures::future::{LocalBoxFuture, join_all};
use serde::{Deserialize, Serialize};

use super::loss::{self, LossGradients, Pass, Samples};
use crate::{
    ComputeDevice,
    floats::{Floats, all_finite, upload},
    network::generator::Code,
    statistics::Statistics,
};

/// Pictures a shard.
pub const SHARD: usize = 8;

/// Whoever computes shards: a pool of workers, or a [`ComputeDevice`] by itself.
pub trait Shards {
    fn gradient(&self, job: ShardJob) -> LocalBoxFuture<'_, ShardGradient>;

    /// How many jobs can run at once.
    fn workers(&self) -> usize {
        1
    }
}

/// All that the gradient of some neighbouring shards depends on.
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
    pub(super) singular_vectors: Option<Floats>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShardGradient {
    pub(super) gradients: Vec<Floats>,
    pub(super) losses: Floats,
    /// The same from every shard of a step.
    pub(super) singular_vectors: Option<Floats>,
}

impl ComputeDevice {
    pub async fn gradient(&self, job: ShardJob) -> ShardGradient {
        let networks = job.pass.task.networks().into_iter().zip(&job.values);
        let stacks: Vec<_> = networks.map(|(network, values)| self.stack(network, values)).collect();
        let mut shards = Vec::new();
        for start in (0..job.pictures.len()).step_by(SHARD) {
            let chosen = start..job.pictures.len().min(start + SHARD);
            let samples = Samples {
                pass: job.pass,
                first: job.first + start as u32,
                images: job.statistics.standardise(&job.pictures[chosen.clone()], &self.inner),
                classes: &job.classes[chosen.clone()],
                codes: job.codes.get(chosen).unwrap_or_default(),
                envelope: job.statistics.upload_envelope(&self.inner),
            };
            let singular_vectors =
                job.singular_vectors.as_ref().map(|singular_vectors| singular_vectors.upload(&self.inner));
            let result = loss::evaluate(self.operations, &stacks, singular_vectors, samples);
            shards.push(ShardGradient {
                gradients: join_all(result.gradients.into_iter().map(Floats::download)).await,
                losses: Floats::download(result.losses).await,
                singular_vectors: Floats::download_some(result.singular_vectors).await,
            });
        }
        add_up(shards)
    }
}

impl Shards for ComputeDevice {
    fn gradient(&self, job: ShardJob) -> LocalBoxFuture<'_, ShardGradient> {
        Box::pin(ComputeDevice::gradient(self, job))
    }
}

/// Pictures a job. Weights and gradients cross between workers once a job, so there are no more jobs than workers need.
pub fn job_size(batch: usize, workers: usize) -> usize {
    let shares = batch.div_ceil(SHARD).div_ceil(workers.max(1));
    SHARD << shares.ilog2()
}

/// Adds in pairs, then pairs of pairs. Any aligned power of two of shards can then be added up by the worker that
/// computed them, and the sum is the same to the last bit.
fn add_up(mut shards: Vec<ShardGradient>) -> ShardGradient {
    if shards.len() == 1 {
        return shards.remove(0);
    }
    let later = add_up(shards.split_off(shards.len().next_power_of_two() / 2));
    let earlier = add_up(shards);
    let add = |(total, part): (Floats, Floats)| {
        let mut total = total.into_vec();
        total.iter_mut().zip(part.iter()).for_each(|(total, part)| *total += part);
        Floats::from(total)
    };
    ShardGradient {
        gradients: earlier.gradients.into_iter().zip(later.gradients).map(add).collect(),
        losses: add((earlier.losses, later.losses)),
        singular_vectors: earlier.singular_vectors,
    }
}

pub fn sum(jobs: Vec<ShardGradient>, device: &Device) -> Result<LossGradients, Error> {
    let ShardGradient { gradients, losses, singular_vectors } = add_up(jobs);
    if !gradients.iter().chain([&losses]).all(|total| all_finite(total)) {
        return Err(Error::Diverged);
    }
    let tensor = |total: Floats| {
        let length = total.len();
        upload(total.into_vec(), [length], device)
    };
    Ok(LossGradients {
        gradients: gradients.into_iter().map(tensor).collect(),
        losses: tensor(losses),
        singular_vectors: singular_vectors.map(tensor),
    })
}
