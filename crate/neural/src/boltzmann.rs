//! Two stacked restricted Boltzmann machines, trained greedily by contrastive divergence. The first has Gaussian visible
//! units, for pixels; every other unit is binary.

use burn::tensor::{Tensor, activation::sigmoid};
use emberlens_onnx::{Kind, Value};
use emberlens_protocol::Result;
use rand::{RngExt, seq::SliceRandom};
use serde::{Deserialize, Serialize};

use crate::{
    ComputeDevice,
    floats::{download, upload},
    random::{Purpose, Random, keyed, normals},
    training::{AdamConfig, Objective, Schedule, Snapshot, TrainState, Trainer},
};

/// Of all pixels together, in units of the visible noise. Much more would saturate the hidden units at once; much less
/// would hide the flame in the noise.
const TOTAL_VARIANCE: f64 = 12.0;

/// How a stack is trained.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BoltzmannConfig {
    pub hidden: [usize; 2],
    /// Rising. The first layer is trained once, and at each of these epochs a snapshot of it gets a second layer.
    pub epochs: Vec<u32>,
    pub batch: usize,
    pub seed: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Layer {
    is_gaussian: bool,
    visible: usize,
    hidden: usize,
    /// The weights, a row for each visible unit; then the visible biases; then the hidden ones.
    values: Vec<f32>,
}

/// A trained stack.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Boltzmann {
    means: Vec<f32>,
    scales: Vec<f32>,
    layers: [Layer; 2],
}

/// A layer on the device.
struct DeviceLayer {
    is_gaussian: bool,
    weights: Tensor<2>,
    visible_bias: Tensor<2>,
    hidden_bias: Tensor<2>,
}

impl DeviceLayer {
    fn hidden_probabilities(&self, visible: Tensor<2>) -> Tensor<2> {
        sigmoid(visible.matmul(self.weights.clone()) + self.hidden_bias.clone())
    }

    /// The visible units' means, which are a less noisy reconstruction than a draw.
    fn visible_means(&self, hidden: Tensor<2>) -> Tensor<2> {
        let sums = hidden.matmul(self.weights.clone().transpose()) + self.visible_bias.clone();
        if self.is_gaussian { sums } else { sigmoid(sums) }
    }
}

impl Layer {
    fn units(&self, values: Tensor<1>) -> DeviceLayer {
        let Self { is_gaussian, visible, hidden, .. } = *self;
        let part =
            |start: usize, shape: [usize; 2]| values.clone().narrow(0, start, shape[0] * shape[1]).reshape(shape);
        DeviceLayer {
            is_gaussian,
            weights: part(0, [visible, hidden]),
            visible_bias: part(visible * hidden, [1, visible]),
            hidden_bias: part(visible * (hidden + 1), [1, hidden]),
        }
    }

    fn upload(&self, device: &ComputeDevice) -> DeviceLayer {
        self.units(upload(self.values.clone(), [self.values.len()], &device.inner))
    }
}

/// Contrastive divergence with one Gibbs step (CD-1), for one layer.
struct ContrastiveDivergence<'a> {
    device: &'a ComputeDevice,
    /// The layer's sizes, without values.
    layer: Layer,
    rows: &'a [f32],
    batch: usize,
    /// Rising epochs at which the learning rate reaches zero, and after which it restarts. The weights are taken there,
    /// free of the noise of the last batches.
    restarts: &'a [u32],
    /// Of the rows, in this epoch.
    order: Vec<usize>,
    random: Random,
}

impl<'a> ContrastiveDivergence<'a> {
    fn trainer(
        device: &'a ComputeDevice,
        rows: &'a [f32],
        [visible, hidden]: [usize; 2],
        is_gaussian: bool,
        (batch, restarts): (usize, &'a [u32]),
        mut random: Random,
    ) -> Trainer<Self> {
        let (deviation, learning_rate) = if is_gaussian { (0.01, 0.006) } else { (0.3, 0.03) };
        let mut values: Vec<f32> = normals(&mut random, visible * hidden).map(|value| deviation * value).collect();
        values.resize(visible * hidden + visible + hidden, 0.0);
        let optimiser =
            AdamConfig { learning_rate, schedule: Schedule::LinearDecay, betas: [0.9, 0.999], epsilon: 1e-6 };
        let layer = Layer { is_gaussian, visible, hidden, values: Vec::new() };
        let order = (0..rows.len() / visible).collect();
        Trainer {
            objective: Self { device, layer, rows, batch, restarts, order, random },
            state: TrainState::new(device, vec![optimiser], None, &Snapshot::initial(vec![values.into()])),
        }
    }

    fn steps_per_epoch(&self) -> u32 {
        self.order.len().div_ceil(self.batch) as u32
    }

    /// From 0 at one restart to 1 at the next, when `rows_done` rows of this epoch have been learned from.
    fn progress(&self, epoch: u32, rows_done: usize) -> f32 {
        let next = self.restarts.partition_point(|&restart| restart <= epoch);
        let start = self.restarts[..next].last().copied().unwrap_or(0);
        ((epoch - start) as f32 + rows_done as f32 / self.order.len() as f32) / (self.restarts[next] - start) as f32
    }
}

impl Objective for ContrastiveDivergence<'_> {
    /// The order of the rows, and the position in the random stream.
    type Saved = (Vec<usize>, u128);

    /// A step is far shorter than a wait for the GPU.
    const STEPS_BETWEEN_SYNCS: u32 = 32;

    async fn train_step(&mut self, state: &mut TrainState) -> Result<()> {
        let epoch = state.step() / self.steps_per_epoch();
        let first = (state.step() % self.steps_per_epoch()) as usize * self.batch;
        if first == 0 {
            self.order.shuffle(&mut self.random);
        }
        let (Layer { visible, hidden, .. }, device) = (&self.layer, &self.device.inner);
        let batch = self.order[first..].iter().take(self.batch);
        let rows: Vec<&[f32]> = batch.map(|row| &self.rows[row * visible..][..*visible]).collect();
        let visible_positive = upload(rows.concat(), [rows.len(), *visible], device);
        let uniform = (0..rows.len() * hidden).map(|_| self.random.random()).collect();
        let uniform = upload(uniform, [rows.len(), *hidden], device);

        let units = self.layer.units(state.parameters(0));
        let hidden_positive = units.hidden_probabilities(visible_positive.clone());
        let visible_negative = units.visible_means(hidden_positive.clone().greater(uniform).float());
        let hidden_negative = units.hidden_probabilities(visible_negative.clone());
        // Without these views of the parameters, the update works in place.
        drop(units);
        // One product gives the difference of the two phases' correlations.
        let phases = Tensor::cat(vec![visible_negative.clone(), visible_positive.clone()], 0).transpose();
        let weights = phases.matmul(Tensor::cat(vec![hidden_negative.clone(), -hidden_positive.clone()], 0));
        let parts =
            [weights, (visible_negative - visible_positive).sum_dim(0), (hidden_negative - hidden_positive).sum_dim(0)];
        let gradient = Tensor::cat(parts.into_iter().map(|part| part.flatten::<1>(0, 1)).collect(), 0);
        state.apply_gradient(0, gradient, self.progress(epoch, first));
        Ok(())
    }

    async fn save(&self) -> Self::Saved {
        (self.order.clone(), self.random.get_word_pos())
    }

    fn restore(&mut self, (order, position): Self::Saved) {
        self.order = order;
        self.random.set_word_pos(position);
    }
}

impl Trainer<ContrastiveDivergence<'_>> {
    /// Trains until this many epochs are done in all.
    async fn layer_after(&mut self, epochs: u32) -> Result<Layer> {
        self.train_to(epochs * self.objective.steps_per_epoch()).await?;
        Ok(Layer { values: self.state.trained_parameters().await.into_vec(), ..self.objective.layer })
    }
}

impl Boltzmann {
    /// A stack for each of the config's epochs. `pixels` holds at least one row of `planes` planes of `plane` pixels.
    pub async fn train(
        device: &ComputeDevice,
        pixels: &[f32],
        [planes, plane]: [usize; 2],
        config: &BoltzmannConfig,
    ) -> Result<Vec<Self>> {
        let width = planes * plane;
        let count = pixels.len() / width;
        let mean = |pixel: usize| pixels[pixel..].iter().step_by(width).sum::<f32>() / count as f32;
        let means: Vec<f32> = (0..width).map(mean).collect();
        let mut variances = vec![0.0; planes];
        for (number, values) in centred(pixels, &means, &[1.0]).chunks(plane).enumerate() {
            variances[number % planes] +=
                f64::from(values.iter().map(|value| value * value).sum::<f32>()) / count as f64;
        }
        // A faint band counts as much as a bright one, unless it is all but empty.
        let least = variances.iter().sum::<f64>() / 1000.0 + 1e-9;
        let scale = |variance: f64| (TOTAL_VARIANCE / planes as f64 / variance.max(least)).sqrt() as f32;
        let scales: Vec<f32> = variances.into_iter().flat_map(|variance| vec![scale(variance); plane]).collect();
        let rows = centred(pixels, &means, &scales);
        let random = |epochs: u32| keyed(config.seed, Purpose::Weights, epochs.into(), 0);
        let (sizes, schedule) = ([width, config.hidden[0]], (config.batch, &config.epochs[..]));
        let mut lower = ContrastiveDivergence::trainer(device, &rows, sizes, true, schedule, random(0));
        let mut stacks = Vec::new();
        for &epochs in &config.epochs {
            let first = lower.layer_after(epochs).await?;
            let data = upload(rows.clone(), [count, width], &device.inner);
            let activations = download(first.upload(device).hidden_probabilities(data)).await;
            let schedule = (config.batch, &[epochs][..]);
            let mut upper =
                ContrastiveDivergence::trainer(device, &activations, config.hidden, false, schedule, random(epochs));
            let second = upper.layer_after(epochs).await?;
            stacks.push(Self { means: means.clone(), scales: scales.clone(), layers: [first, second] });
        }
        Ok(stacks)
    }

    fn forward(&self, device: &ComputeDevice, pixels: &[f32]) -> ([DeviceLayer; 2], [Tensor<2>; 2]) {
        let shape = [pixels.len() / self.means.len(), self.means.len()];
        let units = [0, 1].map(|layer| self.layers[layer].upload(device));
        let first =
            units[0].hidden_probabilities(upload(centred(pixels, &self.means, &self.scales), shape, &device.inner));
        let second = units[1].hidden_probabilities(first.clone());
        (units, [first, second])
    }

    /// For each row of pixels, how likely each hidden unit of both layers is to be on.
    pub async fn features(&self, device: &ComputeDevice, pixels: &[f32]) -> Vec<f32> {
        download(Tensor::cat(self.forward(device, pixels).1.to_vec(), 1)).await
    }

    /// [`Self::features`] in f64. A few columns of a table barely move the units, and the weak components of their
    /// activations would magnify the rounding of f32 until an exported model disagreed.
    pub fn precise_features(&self, rows: &[f32]) -> Vec<f32> {
        let hidden_probabilities = |row: &[f64], &Layer { visible, hidden, ref values, .. }: &Layer| {
            let mut sums = Vec::from_iter(values[visible * (hidden + 1)..].iter().copied().map(f64::from));
            for (value, weights) in row.iter().zip(values.chunks(hidden)) {
                sums.iter_mut().zip(weights).for_each(|(sum, &weight)| *sum += value * f64::from(weight));
            }
            Vec::from_iter(sums.into_iter().map(|sum| 1.0 / (1.0 + (-sum).exp())))
        };
        let describe = |row: &[f32]| {
            let first = hidden_probabilities(&Vec::from_iter(row.iter().copied().map(f64::from)), &self.layers[0]);
            let second = hidden_probabilities(&first, &self.layers[1]);
            first.into_iter().chain(second).map(|activation| activation as f32)
        };
        centred(rows, &self.means, &self.scales).chunks(self.means.len()).flat_map(describe).collect()
    }

    pub fn onnx<'g>(&self, pixels: Value<'g>) -> Value<'g> {
        let graph = pixels.graph;
        let hidden_probabilities = |rows: Value<'g>, &Layer { visible, hidden, ref values, .. }: &Layer| {
            let weights = graph.tensor(&values[..visible * hidden], &[visible, hidden]).cast(Kind::F64);
            let sums = rows.matmul(weights) + graph.floats(&values[visible * (hidden + 1)..]).cast(Kind::F64);
            (sums.map("Neg").map("Exp") + 1.0).map("Reciprocal")
        };
        let centred = (pixels - graph.floats(&self.means)) * graph.floats(&self.scales);
        let first = hidden_probabilities(centred.cast(Kind::F64), &self.layers[0]);
        Value::concat(&[first, hidden_probabilities(first, &self.layers[1])], 1).cast(Kind::F32)
    }

    /// The pixels as reconstructed from the top layer's activations.
    pub async fn reconstruct(&self, device: &ComputeDevice, pixels: &[f32]) -> Vec<f32> {
        let ([lower, upper], [_, top]) = self.forward(device, pixels);
        let rows = download(lower.visible_means(upper.visible_means(top))).await;
        rows.iter()
            .zip(self.means.iter().zip(&self.scales).cycle())
            .map(|(value, (mean, scale))| value / scale + mean)
            .collect()
    }

    /// For each unit of the first layer, its weight on each pixel.
    pub fn filters(&self) -> impl Iterator<Item = Vec<f32>> {
        let Layer { visible, hidden, ref values, .. } = self.layers[0];
        (0..hidden).map(move |unit| values[unit..].iter().step_by(hidden).take(visible).copied().collect())
    }

    /// How many features it gives, if its parts fit rows of this width, which a file need not guarantee.
    pub fn width_for(&self, pixels: usize) -> Option<usize> {
        let [lower, upper] = &self.layers;
        let fits = |Layer { visible, hidden, values, .. }: &Layer| {
            (1..=4096).contains(hidden) && Some(values.len() + 1) == (visible + 1).checked_mul(hidden + 1)
        };
        let is_joined =
            [self.means.len(), self.scales.len(), lower.visible] == [pixels; 3] && upper.visible == lower.hidden;
        (is_joined && fits(lower) && fits(upper)).then_some(lower.hidden + upper.hidden)
    }
}

fn centred(pixels: &[f32], means: &[f32], scales: &[f32]) -> Vec<f32> {
    pixels
        .iter()
        .zip(means.iter().cycle().zip(scales.iter().cycle()))
        .map(|(value, (mean, scale))| (value - mean) * scale)
        .collect()
}

#[cfg(test)]
mod tests {
    use futures::executor::block_on;

    use super::*;

    /// The mean log-likelihood, summed exactly over every state of the hidden units.
    fn likelihood(layer: &Layer, rows: &[f32]) -> f64 {
        let Layer { is_gaussian, visible, hidden, .. } = *layer;
        let value = |index: usize| f64::from(layer.values[index]);
        // For one hidden state: the log of its weight with a given row, or with every row summed over.
        let weight = |state: usize, row: Option<&[f32]>| {
            let on = || (0..hidden).filter(move |unit| state >> unit & 1 == 1);
            let terms = (0..visible).map(|pixel| {
                let field =
                    value(visible * hidden + pixel) + on().map(|unit| value(pixel * hidden + unit)).sum::<f64>();
                match (row.map(|row| f64::from(row[pixel])), is_gaussian) {
                    (Some(seen), true) => seen * field - seen * seen / 2.0,
                    (Some(seen), false) => seen * field,
                    (None, true) => field * field / 2.0 + std::f64::consts::TAU.ln() / 2.0,
                    (None, false) => field.exp().ln_1p(),
                }
            });
            terms.sum::<f64>() + on().map(|unit| value(visible * (hidden + 1) + unit)).sum::<f64>()
        };
        let total = |row: Option<&[f32]>| (0..1 << hidden).map(|state| weight(state, row).exp()).sum::<f64>().ln();
        rows.chunks(visible).map(|row| total(Some(row)) - total(None)).sum::<f64>() * visible as f64 / rows.len() as f64
    }

    #[test]
    fn the_exact_likelihood_of_a_tiny_machine_rises_in_training() {
        for (is_gaussian, [off, on], epochs) in [(false, [0.0, 1.0], 20), (true, [-1.0, 1.0], 60)] {
            let rows = [[on, on, on, off, off, off], [off, off, off, on, on, on]].concat().repeat(32);
            let device = ComputeDevice::cpu();
            let (restarts, random) = ([0, epochs, 4 * epochs], keyed(1, Purpose::Weights, 0, 0));
            let mut trainer =
                ContrastiveDivergence::trainer(&device, &rows, [6, 3], is_gaussian, (32, &restarts), random);
            let path = restarts.map(|epochs| likelihood(&block_on(trainer.layer_after(epochs)).unwrap(), &rows));
            assert!(path[0] < path[1] && path[1] < path[2] && path[2] > path[0] + 1.5, "{path:?}");
        }
    }

    #[test]
    fn resuming_in_the_middle_of_an_epoch_changes_no_bit() {
        let (device, rows) = (ComputeDevice::cpu(), Vec::from_iter(normals(&mut keyed(0, Purpose::Noise, 0, 0), 60)));
        let random = || keyed(1, Purpose::Weights, 0, 0);
        let trainer = || ContrastiveDivergence::trainer(&device, &rows, [6, 3], true, (4, &[2, 5]), random());
        let (mut stopped, mut resumed) = (trainer(), trainer());
        block_on(stopped.train_to(7)).unwrap();
        resumed.restore(block_on(stopped.checkpoint()));
        assert_eq!(block_on(resumed.layer_after(5)), block_on(trainer().layer_after(5)));
    }
}
