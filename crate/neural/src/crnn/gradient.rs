//! Training: any worker finds a shard's gradient, and the run's leader applies their sum.

use burn::tensor::Tensor;
use burn::tensor::activation::log_sigmoid;
use emberlens_protocol::{Error, Result};
use serde::{Deserialize, Serialize};

use super::network::Network;
use super::{Design, Weights};
use crate::ComputeDevice;
use crate::floats::{Floats, download, upload};
use crate::training::{AdamConfig, Snapshot, TrainState};

/// Timesteps whose convolutions run as one batch. Each is sliced out of it again, and the backward pass of a slice
/// costs the size of the whole batch.
const TIMESTEPS_AT_ONCE: usize = 4;

/// A square of consecutive frames, to learn from.
#[derive(Clone, Serialize, Deserialize)]
pub struct Patch {
    #[serde(with = "serde_bytes")]
    pub inputs: Vec<u8>,
    /// For each timestep and cell, its weight in the loss: positive where it glows, negative where it does not.
    pub targets: Vec<f32>,
}

#[derive(Serialize, Deserialize)]
pub struct Gradient {
    loss: f32,
    values: Floats,
}

impl Weights {
    /// The start of a training from these weights. It is kept on the CPU, where the shards' gradients are summed.
    pub fn train_state(&self, optimiser: AdamConfig) -> TrainState {
        TrainState::new(&ComputeDevice::cpu(), vec![optimiser], None, &Snapshot::initial(vec![self.values.clone()]))
    }

    /// The weights that a training from [`Self::train_state`] has reached.
    pub async fn from_state(design: Design, state: &TrainState) -> Self {
        Self { design, values: state.trained_parameters().await }
    }

    /// Of the weighted cross-entropy, summed over patches of `side` pixels.
    pub async fn gradient(&self, device: &ComputeDevice, patches: &[Patch], side: usize) -> Gradient {
        let mut network = Network::new(device, self, 0);
        network.layers.iter_mut().for_each(|(layer, _)| *layer = layer.requiring_grad());
        let (length, lookback) = (side * side * self.design.channels(), self.design.depth() - 1);
        let timesteps = patches[0].inputs.len() / length - lookback;
        let logits = (0..timesteps).step_by(TIMESTEPS_AT_ONCE).map(|first| {
            let taken = lookback + TIMESTEPS_AT_ONCE.min(timesteps - first);
            let frames = patches.iter().map(|patch| patch.inputs.chunks(length).skip(first).take(taken).collect());
            network.forward(&frames.collect::<Vec<_>>(), side)
        });
        let logits = Tensor::cat(logits.collect(), 0);
        let cells = patches[0].targets.len() / timesteps;
        let targets = (0..timesteps)
            .flat_map(|timestep| patches.iter().flat_map(move |patch| &patch.targets[timestep * cells..][..cells]));
        let [signs, weights] = [f32::signum, f32::abs]
            .map(|part| upload(targets.clone().copied().map(part).collect(), logits.dims(), &device.inner));
        let loss = -(log_sigmoid(logits * signs) * weights).sum();
        let mut gradients = loss.backward();
        let parts = network.layers.iter().flat_map(|(layer, _)| layer.gradients(&mut gradients));
        let mut values = download(Tensor::cat(parts.chain([loss.without_autodiff()]).collect(), 0)).await;
        Gradient { loss: values.pop().expect("the loss comes last"), values: values.into() }
    }
}

/// Sums the shards in order, clips the sum to `max_norm`, and applies it as one step of a training of `steps`.
pub fn apply_gradients(state: &mut TrainState, shards: &[Gradient], max_norm: f32, steps: u32) -> Result<()> {
    let mut sum = vec![0.0; shards[0].values.len()];
    shards.iter().for_each(|shard| sum.iter_mut().zip(&*shard.values).for_each(|(sum, value)| *sum += value));
    let norm = sum.iter().map(|value| value * value).sum::<f32>().sqrt();
    if !norm.is_finite() {
        return Err(Error::Diverged);
    }
    let scale = if norm > max_norm { max_norm / norm } else { 1.0 };
    sum.iter_mut().for_each(|value| *value *= scale);
    let (shape, device) = ([sum.len()], state.parameters(0).device());
    state.apply_gradient(0, upload(sum, shape, &device), state.progress(steps));
    state.record_losses(upload(vec![shards.iter().map(|shard| shard.loss).sum()], [1], &device));
    Ok(())
}
