//! The gradient of a task's loss on some pictures: a shard on the CPU, the whole batch on WebGPU.

use burn::tensor::{Tensor, activation::log_softmax};
use emberlens_kernels::Fill;
use serde::{Deserialize, Serialize};

use super::{
    adversarial,
    config::{Phase, Task},
};
use crate::{
    augment,
    floats::upload,
    network::{Stack, classifier, generator::Code, one_hot},
    operations::Operations,
    random::{Purpose, Random, keyed},
};

/// One pass over one step's batch.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Pass {
    pub task: Task,
    pub phase: Phase,
    pub seed: u64,
    pub step: u32,
    /// The step, counting those of a GAN that this one fine-tunes.
    pub global_step: u32,
    /// Losses are divided by the whole batch's size, so that shards add up to its mean.
    pub batch: u32,
}

/// Consecutive samples of a batch.
pub struct Samples<'a> {
    pub pass: Pass,
    /// The place of the first in the batch.
    pub first: u32,
    /// Standardised.
    pub images: Tensor<4>,
    pub classes: &'a [u32],
    /// For a narrow GAN, each picture's code and the training set's envelope.
    pub codes: &'a [Code],
    pub envelope: Option<Tensor<4>>,
}

pub struct LossGradients {
    /// For each network that the phase trains.
    pub gradients: Vec<Tensor<1>>,
    /// For each network of the task.
    pub losses: Tensor<1>,
    pub singular_vectors: Option<Tensor<1>>,
}

impl Samples<'_> {
    /// A source of randomness for each sample. `stream` tells apart several uses for one purpose.
    pub fn randoms(&self, purpose: Purpose, stream: u32) -> Vec<Random> {
        let Pass { seed, step, phase, .. } = self.pass;
        let step = u64::from(step) << 2 | phase as u64;
        let places = (self.first..).take(self.classes.len());
        places.map(|place| keyed(seed, purpose, step, u64::from(stream) << 32 | u64::from(place))).collect()
    }
}

pub fn evaluate(
    operations: Operations,
    stacks: &[Stack],
    singular_vectors: Option<Tensor<1>>,
    samples: Samples,
) -> LossGradients {
    match samples.pass.task {
        Task::Classify { augment, .. } => classify(operations, &stacks[0], augment, samples),
        Task::Generate { architecture, loss, .. } => {
            adversarial::evaluate(operations, architecture, loss, stacks, singular_vectors, samples)
        }
    }
}

fn classify(operations: Operations, stack: &Stack, augment: bool, samples: Samples) -> LossGradients {
    let (stack, mut images) = (stack.requiring_grad(), samples.images.clone());
    if augment {
        let transforms: Vec<_> = samples.randoms(Purpose::Augment, 0).iter_mut().map(augment::classic).collect();
        images = operations.warp(images, &transforms, Fill::Reflect);
    }
    let logits = classifier::logits(&stack, images, Some(&mut samples.randoms(Purpose::Dropout, 0)));
    let shape @ [_, classes] = logits.dims();
    let targets = samples.classes.iter().flat_map(|&class| one_hot(class, classes));
    let factors = targets.map(|target| -target / samples.pass.batch as f32).collect();
    let loss = (log_softmax(logits, 1) * upload(factors, shape, &stack.device)).sum();
    LossGradients {
        gradients: vec![stack.gradient(&mut loss.backward())],
        losses: loss.without_autodiff(),
        singular_vectors: None,
    }
}
