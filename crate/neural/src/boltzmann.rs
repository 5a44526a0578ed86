//! Two stacked restricted Boltzmann machines, trained greedily by contrastive divergence. The first has Gaussian visible
//! units, for pixels; every other unit is binary.

use burn::tensor::{Tensor, activation::sigmoid};
use emberlens_kernels::Adam;
use emberlens_onnx::{Kind, Value};
use rand::{RngExt, seq::SliceRandom};
use serde::{Deserialize, Serialize};

use crate::{
    Machine,
    floats::{download, upload},
    random::{Purpose, Random, keyed, normals},
};

const DECAYS: [f32; 2] = [0.9, 0.999];
/// Of all pixels together, in units of the visible noise. Much more would saturate the hidden units at once; much less
/// would hide the flame in the noise.
const TOTAL_VARIANCE: f64 = 12.0;

/// How a stack is trained.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BoltzmannPlan {
    pub hidden: [usize; 2],
    /// Training lengths in epochs, rising. One first layer passes through them all, and gets a second layer at each.
    pub lengths: Vec<u32>,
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
struct Units {
    is_gaussian: bool,
    weights: Tensor<2>,
    visible_bias: Tensor<2>,
    hidden_bias: Tensor<2>,
}

impl Units {
    fn up(&self, visible: Tensor<2>) -> Tensor<2> {
        sigmoid(visible.matmul(self.weights.clone()) + self.hidden_bias.clone())
    }

    /// The visible units' means, which are a less noisy reconstruction than a draw.
    fn down(&self, hidden: Tensor<2>) -> Tensor<2> {
        let sums = hidden.matmul(self.weights.clone().transpose()) + self.visible_bias.clone();
        if self.is_gaussian { sums } else { sigmoid(sums) }
    }
}

impl Layer {
    fn units(&self, values: Tensor<1>) -> Units {
        let Self { is_gaussian, visible, hidden, .. } = *self;
        let part =
            |start: usize, shape: [usize; 2]| values.clone().narrow(0, start, shape[0] * shape[1]).reshape(shape);
        Units {
            is_gaussian,
            weights: part(0, [visible, hidden]),
            visible_bias: part(visible * hidden, [1, visible]),
            hidden_bias: part(visible * (hidden + 1), [1, hidden]),
        }
    }

    fn upload(&self, machine: &Machine) -> Units {
        self.units(upload(self.values.clone(), [self.values.len()], &machine.device))
    }
}

struct LayerTrainer<'a> {
    machine: &'a Machine,
    layer: Layer,
    rows: &'a [f32],
    /// The values and Adam's two moments.
    state: [Tensor<1>; 3],
    /// Each decay to the power of the steps so far.
    faded: [f32; 2],
    random: Random,
}

impl<'a> LayerTrainer<'a> {
    fn new(
        machine: &'a Machine,
        rows: &'a [f32],
        [visible, hidden]: [usize; 2],
        is_gaussian: bool,
        mut random: Random,
    ) -> Self {
        let spread = if is_gaussian { 0.01 } else { 0.3 };
        let mut values: Vec<f32> = normals(&mut random, visible * hidden).map(|value| spread * value).collect();
        values.resize(visible * hidden + visible + hidden, 0.0);
        let size = values.len();
        let state =
            [values.clone(), vec![0.0; size], vec![0.0; size]].map(|part| upload(part, [size], &machine.device));
        Self { machine, layer: Layer { is_gaussian, visible, hidden, values }, rows, state, faded: [1.0; 2], random }
    }

    fn step(&mut self, batch: &[usize], pace: f32) {
        let (Layer { visible, hidden, is_gaussian, .. }, device) = (&self.layer, &self.machine.device);
        let units = self.layer.units(self.state[0].clone());
        let rows: Vec<&[f32]> = batch.iter().map(|row| &self.rows[row * visible..][..*visible]).collect();
        let data = upload(rows.concat(), [batch.len(), *visible], device);
        let dice = (0..batch.len() * hidden).map(|_| self.random.random()).collect();
        let excited = units.up(data.clone());
        let dream = units.down(excited.clone().greater(upload(dice, [batch.len(), *hidden], device)).float());
        let echoed = units.up(dream.clone());
        drop(units);
        // One product gives the difference of the two phases' correlations.
        let phases = Tensor::cat(vec![dream.clone(), data.clone()], 0).transpose();
        let weights = phases.matmul(Tensor::cat(vec![echoed.clone(), -excited.clone()], 0));
        let parts = [weights, (dream - data).sum_dim(0), (echoed - excited).sum_dim(0)];
        let gradient = Tensor::cat(parts.into_iter().map(|part| part.flatten::<1>(0, 1)).collect(), 0);
        self.faded = [0, 1].map(|moment| self.faded[moment] * DECAYS[moment]);
        let [first, second] = self.faded.map(|faded| 1.0 - faded);
        let rate = pace * if *is_gaussian { 0.006 } else { 0.03 };
        let adam = Adam { rate: rate * second.sqrt() / first, decays: DECAYS, epsilon: 1e-6 * second.sqrt() };
        // Taken, not cloned, so that the update can work in place.
        let spare = upload(vec![0.0], [1], device);
        let state = std::mem::replace(&mut self.state, [spare.clone(), spare.clone(), spare]);
        self.state = self.machine.operations.adam(state, gradient, adam);
    }

    /// The pace falls to nothing, so that the weights end without the noise of the last batches.
    async fn train(&mut self, epochs: u32, batch: usize) -> Layer {
        let mut order = Vec::from_iter(0..self.rows.len() / self.layer.visible);
        for epoch in 0..epochs {
            order.shuffle(&mut self.random);
            for (number, rows) in order.chunks(batch).enumerate() {
                let done = epoch as f32 + (number * batch) as f32 / order.len() as f32;
                self.step(rows, 1.0 - done / epochs as f32);
            }
            // Waiting once an epoch keeps a GPU's queue short.
            self.layer.values = download(self.state[0].clone()).await;
        }
        self.layer.clone()
    }
}

impl Boltzmann {
    /// A stack for each of the plan's lengths. `pixels` holds at least one row of `planes` planes of `plane` pixels.
    pub async fn train(
        machine: &Machine,
        pixels: &[f32],
        [planes, plane]: [usize; 2],
        plan: &BoltzmannPlan,
    ) -> Vec<Self> {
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
        let random = |length: u32| keyed(plan.seed, Purpose::Weights, length.into(), 0);
        let mut lower = LayerTrainer::new(machine, &rows, [width, plan.hidden[0]], true, random(0));
        let (mut stacks, mut done) = (Vec::new(), 0);
        for &length in &plan.lengths {
            let first = lower.train(length - std::mem::replace(&mut done, length), plan.batch).await;
            let data = upload(rows.clone(), [count, width], &machine.device);
            let activities = download(first.upload(machine).up(data)).await;
            let second = LayerTrainer::new(machine, &activities, plan.hidden, false, random(length))
                .train(length, plan.batch)
                .await;
            stacks.push(Self { means: means.clone(), scales: scales.clone(), layers: [first, second] });
        }
        stacks
    }

    fn climb(&self, machine: &Machine, pixels: &[f32]) -> ([Units; 2], [Tensor<2>; 2]) {
        let shape = [pixels.len() / self.means.len(), self.means.len()];
        let units = [0, 1].map(|layer| self.layers[layer].upload(machine));
        let first = units[0].up(upload(centred(pixels, &self.means, &self.scales), shape, &machine.device));
        let second = units[1].up(first.clone());
        (units, [first, second])
    }

    /// For each row of pixels, how likely each hidden unit of both layers is to be on.
    pub async fn features(&self, machine: &Machine, pixels: &[f32]) -> Vec<f32> {
        download(Tensor::cat(self.climb(machine, pixels).1.to_vec(), 1)).await
    }

    /// [`Self::features`] in doubles. A few columns of a table barely move the units, and the weak components of their
    /// activities would magnify the rounding of singles until an exported model disagreed.
    pub fn precise_features(&self, rows: &[f32]) -> Vec<f32> {
        let up = |row: &[f64], &Layer { visible, hidden, ref values, .. }: &Layer| {
            let mut sums = Vec::from_iter(values[visible * (hidden + 1)..].iter().copied().map(f64::from));
            for (value, weights) in row.iter().zip(values.chunks(hidden)) {
                sums.iter_mut().zip(weights).for_each(|(sum, &weight)| *sum += value * f64::from(weight));
            }
            Vec::from_iter(sums.into_iter().map(|sum| 1.0 / (1.0 + (-sum).exp())))
        };
        let describe = |row: &[f32]| {
            let first = up(&Vec::from_iter(row.iter().copied().map(f64::from)), &self.layers[0]);
            let second = up(&first, &self.layers[1]);
            first.into_iter().chain(second).map(|activity| activity as f32)
        };
        centred(rows, &self.means, &self.scales).chunks(self.means.len()).flat_map(describe).collect()
    }

    pub fn onnx<'g>(&self, pixels: Value<'g>) -> Value<'g> {
        let graph = pixels.graph;
        let up = |rows: Value<'g>, &Layer { visible, hidden, ref values, .. }: &Layer| {
            let weights = graph.tensor(&values[..visible * hidden], &[visible, hidden]).cast(Kind::F64);
            let sums = rows.matmul(weights) + graph.floats(&values[visible * (hidden + 1)..]).cast(Kind::F64);
            (sums.map("Neg").map("Exp") + 1.0).map("Reciprocal")
        };
        let centred = (pixels - graph.floats(&self.means)) * graph.floats(&self.scales);
        let first = up(centred.cast(Kind::F64), &self.layers[0]);
        Value::concat(&[first, up(first, &self.layers[1])], 1).cast(Kind::F32)
    }

    /// The pixels as the top layer remembers them.
    pub async fn reconstruct(&self, machine: &Machine, pixels: &[f32]) -> Vec<f32> {
        let ([lower, upper], [_, top]) = self.climb(machine, pixels);
        let rows = download(lower.down(upper.down(top))).await;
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
            let machine = Machine::cpu();
            let mut trainer = LayerTrainer::new(&machine, &rows, [6, 3], is_gaussian, keyed(1, Purpose::Weights, 0, 0));
            let path = [0, epochs, 3 * epochs].map(|epochs| likelihood(&block_on(trainer.train(epochs, 32)), &rows));
            assert!(path[0] < path[1] && path[1] < path[2] && path[2] > path[0] + 1.5, "{path:?}");
        }
    }
}
