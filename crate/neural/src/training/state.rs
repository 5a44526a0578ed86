//! What a training step changes: parameters, Adam's moments, averaged weights and the running losses.

use burn::tensor::Tensor;
use emberlens_protocol::{Backend, Error, Result};
use serde::{Deserialize, Serialize};

use super::AdamConfig;
use crate::{
    ComputeDevice,
    floats::{Floats, all_finite, download},
};

/// An exponential moving average of the first network's parameters, whose decay grows with the steps taken.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ema {
    /// The average spans about the last `1 / warm_up` of the steps so far, and at most 1,000 of them.
    pub warm_up: f32,
}

impl Ema {
    /// One minus the decay.
    fn rate(self, updates: u32) -> f32 {
        (self.warm_up / (updates as f32 + self.warm_up)).max(0.001)
    }
}

/// A [`TrainState`] off its device. Cloning shares the values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    step: u32,
    /// Steps taken before step 0, by the training that this one fine-tunes.
    inherited: u32,
    /// For each network: its parameters, and Adam's two moments.
    networks: Vec<[Floats; 3]>,
    average: Option<Floats>,
}

impl Snapshot {
    /// Step 0, from each network's initial parameters.
    pub(crate) fn initial(parameters: Vec<Floats>) -> Self {
        let with_moments = |parameters: Floats| {
            let zeros = Floats::from(vec![0.0; parameters.len()]);
            [parameters, zeros.clone(), zeros]
        };
        Self { step: 0, inherited: 0, networks: parameters.into_iter().map(with_moments).collect(), average: None }
    }

    /// Step 0 of a further training, which keeps the moments and the average.
    pub(crate) fn for_fine_tuning(self) -> Self {
        Self { step: 0, inherited: self.inherited + self.step, ..self }
    }
}

/// One or more networks in training on a device. Each network's parameters are one flat tensor.
pub struct TrainState {
    device: ComputeDevice,
    /// One for each network.
    optimisers: Vec<AdamConfig>,
    step: u32,
    inherited: u32,
    networks: Vec<[Tensor<1>; 3]>,
    average: Option<(Ema, Tensor<1>)>,
    /// Each network's loss, summed over the `summed` steps since the losses were last taken.
    losses: Tensor<1>,
    summed: u32,
}

impl TrainState {
    pub(crate) fn new(device: &ComputeDevice, optimisers: Vec<AdamConfig>, ema: Option<Ema>, start: &Snapshot) -> Self {
        let upload = |floats: &Floats| floats.upload(&device.inner);
        Self {
            device: device.clone(),
            optimisers,
            step: start.step,
            inherited: start.inherited,
            networks: start.networks.iter().map(|network| network.each_ref().map(upload)).collect(),
            average: ema.map(|ema| (ema, upload(start.average.as_ref().unwrap_or(&start.networks[0][0])))),
            losses: Tensor::zeros([start.networks.len()], &device.inner),
            summed: 0,
        }
    }

    /// The steps taken.
    pub fn step(&self) -> u32 {
        self.step
    }

    /// The steps taken, counting those of the training that this one fine-tunes.
    pub(crate) fn global_step(&self) -> u32 {
        self.inherited + self.step
    }

    /// How far the middle of the current step lies into a training of `steps`, from 0 to 1.
    pub(crate) fn progress(&self, steps: u32) -> f32 {
        (self.step as f32 + 0.5) / steps.max(self.step + 1) as f32
    }

    pub(crate) fn parameters(&self, network: usize) -> Tensor<1> {
        self.networks[network][0].clone()
    }

    /// The first network's parameters as they are to be used: averaged, where an average is kept.
    pub(crate) async fn trained_parameters(&self) -> Floats {
        Floats::download(self.average.as_ref().map_or_else(|| self.parameters(0), |(_, average)| average.clone())).await
    }

    /// One update by Adam, at this `progress` through the network's learning-rate schedule.
    pub(crate) fn apply_gradient(&mut self, network: usize, gradient: Tensor<1>, progress: f32) {
        let adam = self.optimisers[network].kernel(progress, self.global_step());
        // Taken out of the list, the tensors have one owner and are updated in place.
        let tensors = self.networks.remove(network);
        self.networks.insert(network, self.device.operations.adam(tensors, gradient, adam));
    }

    /// One loss for each network.
    pub(crate) fn record_losses(&mut self, losses: Tensor<1>) {
        self.losses = losses + self.losses.clone();
    }

    pub(super) async fn finish_step(&mut self, steps_between_syncs: u32) -> Result<()> {
        if let Some((ema, average)) = self.average.take() {
            let change = (self.parameters(0) - average.clone()) * ema.rate(self.global_step());
            self.average = Some((ema, change + average));
        }
        self.step += 1;
        self.summed += 1;
        if self.device.backend() == Backend::Webgpu && self.step.is_multiple_of(steps_between_syncs) {
            read_finite(self.losses.clone()).await?;
        }
        Ok(())
    }

    /// Each network's mean loss since the last call; zero where none was recorded. Fails if a loss or a parameter is
    /// no longer finite.
    pub async fn take_losses(&mut self) -> Result<Vec<f32>> {
        let (zeros, steps) = (self.losses.zeros_like(), std::mem::take(&mut self.summed).max(1));
        let means = std::mem::replace(&mut self.losses, zeros) / steps as f32;
        let sums = self.networks.iter().map(|[parameters, ..]| parameters.clone().sum());
        let mut losses = read_finite(Tensor::cat([means].into_iter().chain(sums).collect(), 0)).await?;
        losses.truncate(self.networks.len());
        Ok(losses)
    }

    pub(crate) async fn snapshot(&self) -> Snapshot {
        let mut networks = Vec::new();
        for [parameters, first, second] in self.networks.iter().cloned() {
            networks.push([
                Floats::download(parameters).await,
                Floats::download(first).await,
                Floats::download(second).await,
            ]);
        }
        let average = Floats::download_some(self.average.as_ref().map(|(_, average)| average.clone())).await;
        Snapshot { step: self.step, inherited: self.inherited, networks, average }
    }

    pub(super) fn restore(&mut self, snapshot: &Snapshot) {
        let sizes = self.networks.iter().map(|[parameters, ..]| parameters.dims()[0]);
        assert!(
            sizes.eq(snapshot.networks.iter().map(|[parameters, ..]| parameters.len())),
            "the checkpoint is of other networks"
        );
        let (optimisers, ema) = (std::mem::take(&mut self.optimisers), self.average.as_ref().map(|(ema, _)| *ema));
        *self = Self::new(&self.device, optimisers, ema, snapshot);
    }
}

async fn read_finite(tensor: Tensor<1>) -> Result<Vec<f32>> {
    Some(download(tensor).await).filter(|values| all_finite(values)).ok_or(Error::Diverged)
}
