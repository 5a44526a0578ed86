//! Training: any worker finds a shard's gradient, and the run's leader applies their sum.

use burn::tensor::Tensor;
use burn::tensor::activation::log_sigmoid;
use emberlens_kernels::Adam;
use emberlens_protocol::{Error, Result};
use serde::{Deserialize, Serialize};

use super::Weights;
use super::network::Network;
use crate::Machine;
use crate::floats::{Floats, download, upload};

/// Steps whose convolutions run as one batch. Each step is cut out of it again, which costs its whole size backwards.
const STEPS_AT_ONCE: usize = 4;
const DECAYS: [f32; 2] = [0.9, 0.99];

/// A square of consecutive frames, to learn from.
#[derive(Clone, Serialize, Deserialize)]
pub struct Patch {
    #[serde(with = "serde_bytes")]
    pub inputs: Vec<u8>,
    /// For each step and cell, its weight in the loss: positive where it glows, negative where it does not.
    pub targets: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
pub struct Gradient {
    pub loss: f32,
    values: Floats,
}

impl Weights {
    /// Of the weighted cross-entropy, summed over patches of `side` pixels.
    pub async fn gradient(&self, machine: &Machine, patches: &[Patch], side: usize) -> Gradient {
        let mut network = Network::new(machine, self, 0);
        network.layers.iter_mut().for_each(|(layer, _)| *layer = layer.tracked());
        let (length, lead) = (side * side * self.design.channels(), self.design.depth() - 1);
        let steps = patches[0].inputs.len() / length - lead;
        let logits = (0..steps).step_by(STEPS_AT_ONCE).map(|first| {
            let taken = lead + STEPS_AT_ONCE.min(steps - first);
            let frames = patches.iter().map(|patch| patch.inputs.chunks(length).skip(first).take(taken).collect());
            network.advance(&frames.collect::<Vec<_>>(), side)
        });
        let logits = Tensor::cat(logits.collect(), 0);
        let cells = patches[0].targets.len() / steps;
        let targets =
            (0..steps).flat_map(|step| patches.iter().flat_map(move |patch| &patch.targets[step * cells..][..cells]));
        let [signs, weights] = [f32::signum, f32::abs]
            .map(|part| upload(targets.clone().copied().map(part).collect(), logits.dims(), &machine.device));
        let loss = -(log_sigmoid(logits * signs) * weights).sum();
        let mut gradients = loss.backward();
        let parts = network.layers.iter().flat_map(|(layer, _)| layer.gradients(&mut gradients));
        let mut values = download(Tensor::cat(parts.chain([loss.without_autodiff()]).collect(), 0)).await;
        Gradient { loss: values.pop().expect("the loss comes last"), values: values.into() }
    }
}

/// A network in training, which is also its checkpoint.
#[derive(Clone, Serialize, Deserialize)]
pub struct Learner {
    pub weights: Weights,
    moments: [Floats; 2],
    /// Adam's decays to the power of the step.
    decayed: [f32; 2],
    pub done: u32,
}

impl Learner {
    pub fn new(weights: Weights) -> Self {
        let zeros = Floats::from(vec![0.0; weights.values.len()]);
        Self { weights, moments: [zeros.clone(), zeros], decayed: [1.0; 2], done: 0 }
    }

    /// One step of Adam on the shards' sum, taken in order and cut to a length of at most `limit`.
    pub fn descend(&mut self, shards: &[Gradient], rate: f32, limit: f32) -> Result<()> {
        let mut sum = vec![0.0; self.weights.values.len()];
        shards.iter().for_each(|shard| sum.iter_mut().zip(&*shard.values).for_each(|(sum, value)| *sum += value));
        let length = sum.iter().map(|value| value * value).sum::<f32>().sqrt();
        if !length.is_finite() {
            return Err(Error::Diverged);
        }
        let scale = if length > limit { limit / length } else { 1.0 };
        sum.iter_mut().for_each(|value| *value *= scale);
        self.decayed = [0, 1].map(|moment| self.decayed[moment] * DECAYS[moment]);
        let [first, second] = self.decayed.map(|decayed| 1.0 - decayed);
        let adam = Adam { rate: rate * second.sqrt() / first, decays: DECAYS, epsilon: 1e-8 };
        let mut state = [&self.weights.values, &self.moments[0], &self.moments[1]].map(|values| values.to_vec());
        adam.update(state.each_mut().map(Vec::as_mut_slice), &sum);
        [self.weights.values, self.moments[0], self.moments[1]] = state.map(Floats::from);
        self.done += 1;
        Ok(())
    }
}
