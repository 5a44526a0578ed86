//! The conditional GAN for table rows: a generator and a discriminator of one hidden layer each.

use burn::tensor::Tensor;
use burn::tensor::activation::{leaky_relu, log_sigmoid};
use emberlens_kernels::Adam;
use emberlens_protocol::{Error, Result};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::Machine;
use crate::floats::{Floats, all_finite, download, upload};
use crate::network::one_hot;
use crate::random::{Purpose, Random, keyed, normals};

const NOISE: usize = 16;
/// Hidden units for each column, and their bounds.
const WIDENING: usize = 2;
const HIDDEN: [usize; 2] = [32, 256];
const DECAYS: [f32; 2] = [0.5, 0.99];
/// The discriminator sees rows through noise of this deviation, or it would learn a few dozen real ones by heart.
const BLUR: f32 = 0.3;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Settings {
    pub batch: usize,
    pub learning_rate: f32,
    pub seed: u64,
    /// Without the blur, the start from the classes' means and the averaged weights.
    pub paper: bool,
}

/// `[inputs, outputs]` of a network's two matrices. Each also reads the class, which is its bias.
type Shapes = [[usize; 2]; 2];

fn shapes(inputs: usize, outputs: usize, classes: usize) -> Shapes {
    let hidden = (WIDENING * inputs.max(outputs)).clamp(HIDDEN[0], HIDDEN[1]);
    [[inputs + classes, hidden], [hidden + classes, outputs]]
}

fn forward([first, second]: &[Tensor<2>; 2], inputs: Tensor<2>, classes: &Tensor<2>) -> Tensor<2> {
    let hidden = leaky_relu(Tensor::cat(vec![inputs, classes.clone()], 1).matmul(first.clone()), 0.2);
    Tensor::cat(vec![hidden, classes.clone()], 1).matmul(second.clone())
}

fn conditions(machine: &Machine, of: &[u32], classes: usize) -> Tensor<2> {
    upload(of.iter().flat_map(|&class| one_hot(class, classes)).collect(), [of.len(), classes], &machine.device)
}

fn noise(machine: &Machine, random: &mut Random, rows: usize) -> Tensor<2> {
    upload(normals(random, rows * NOISE).collect(), [rows, NOISE], &machine.device)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Generator {
    columns: usize,
    classes: usize,
    matrices: [Floats; 2],
}

impl Generator {
    /// One row for each class given, end to end.
    pub async fn draw(&self, machine: &Machine, of: &[u32], seed: u64) -> Vec<f32> {
        if of.is_empty() {
            return Vec::new();
        }
        let shapes = shapes(NOISE, self.columns, self.classes);
        let matrices = [0, 1].map(|layer| self.matrices[layer].upload(&machine.device).reshape(shapes[layer]));
        let noise = noise(machine, &mut keyed(seed, Purpose::Generate, 0, 0), of.len());
        download(forward(&matrices, noise, &conditions(machine, of, self.classes))).await
    }

    /// Whether its parts fit these sizes, which a file need not guarantee.
    pub fn takes(&self, columns: usize, classes: usize) -> bool {
        let fits = |(matrix, [inputs, outputs]): (&Floats, [usize; 2])| matrix.len() == inputs * outputs;
        (self.columns, self.classes) == (columns, classes)
            && self.matrices.iter().zip(shapes(NOISE, columns, classes)).all(fits)
    }
}

/// A network in training: for each matrix, its values and Adam's two moments.
struct Learner {
    shapes: Shapes,
    states: [[Tensor<1>; 3]; 2],
}

impl Learner {
    /// `biases` are the outputs that each class starts from.
    fn new(machine: &Machine, shapes: Shapes, biases: &[f32], random: &mut Random) -> Self {
        let states = [0, 1].map(|layer| {
            let [inputs, outputs] = shapes[layer];
            let deviation = [1.0, 0.5][layer] / (inputs as f32).sqrt();
            let mut values: Vec<f32> = normals(random, inputs * outputs).map(|value| value * deviation).collect();
            if layer == 1 {
                values[inputs * outputs - biases.len()..].copy_from_slice(biases);
            }
            let zeros = || Tensor::zeros([inputs * outputs], &machine.device);
            [upload(values, [inputs * outputs], &machine.device), zeros(), zeros()]
        });
        Self { shapes, states }
    }

    fn matrices(&self) -> [Tensor<2>; 2] {
        [0, 1].map(|layer| self.states[layer][0].clone().reshape(self.shapes[layer]))
    }

    fn descend(&mut self, machine: &Machine, adam: Adam, loss: impl FnOnce(&[Tensor<2>; 2]) -> Tensor<1>) {
        let tracked = self.matrices().map(|matrix| matrix.autodiff().require_grad());
        let mut gradients = loss(&tracked).backward();
        for (state, matrix) in self.states.iter_mut().zip(tracked) {
            let gradient = matrix.grad_remove(&mut gradients).expect("both matrices reach the loss");
            *state = machine.operations.adam(state.clone(), gradient.reshape([-1]), adam);
        }
    }
}

pub struct RowGan<'a> {
    machine: &'a Machine,
    settings: Settings,
    columns: usize,
    classes: usize,
    /// The rows of each class that has any, so that a rare one is drawn as often as a common one.
    members: Vec<(u32, Vec<&'a [f32]>)>,
    generator: Learner,
    discriminator: Learner,
    averaged: [Tensor<1>; 2],
    /// Adam's decays to the power of the step.
    decayed: [f32; 2],
    done: u32,
}

impl<'a> RowGan<'a> {
    /// `rows` are standardised and end to end, one for each class in `of`.
    pub fn new(machine: &'a Machine, rows: &'a [f32], of: &[u32], classes: usize, settings: Settings) -> Self {
        let columns = rows.len() / of.len();
        let mut members: Vec<_> = (0..classes as u32).map(|class| (class, Vec::new())).collect();
        rows.chunks_exact(columns).zip(of).for_each(|(row, &class)| members[class as usize].1.push(row));
        let mean = |rows: &[&[f32]], column: usize| {
            if settings.paper { 0.0 } else { rows.iter().map(|row| row[column] / rows.len() as f32).sum() }
        };
        let means: Vec<f32> =
            members.iter().flat_map(|(_, rows)| (0..columns).map(|column| mean(rows, column))).collect();
        members.retain(|(_, rows)| !rows.is_empty());
        let mut random = keyed(settings.seed, Purpose::Weights, 0, 0);
        let generator = Learner::new(machine, shapes(NOISE, columns, classes), &means, &mut random);
        let discriminator = Learner::new(machine, shapes(columns, 1, classes), &[], &mut random);
        let averaged = [0, 1].map(|layer| generator.states[layer][0].clone());
        Self {
            machine,
            settings,
            columns,
            classes,
            members,
            generator,
            discriminator,
            averaged,
            decayed: [1.0; 2],
            done: 0,
        }
    }

    pub fn done(&self) -> u32 {
        self.done
    }

    /// Updates the discriminator, then the generator, by the non-saturating cross-entropy.
    pub fn step(&mut self) {
        let Settings { batch, learning_rate, seed, paper } = self.settings;
        let (machine, mut random) = (self.machine, keyed(seed, Purpose::Noise, self.done.into(), 0));
        let (mut of, mut real) = (Vec::new(), Vec::new());
        for _ in 0..batch {
            let (class, rows) = &self.members[random.random_range(0..self.members.len())];
            of.push(*class);
            real.extend_from_slice(rows[random.random_range(0..rows.len())]);
        }
        self.decayed = [0, 1].map(|moment| self.decayed[moment] * DECAYS[moment]);
        let [first, second] = self.decayed.map(|decayed| 1.0 - decayed);
        let adam = Adam { rate: learning_rate * second.sqrt() / first, decays: DECAYS, epsilon: 1e-8 };
        // Uniform noise has the deviation of its reach over the root of three.
        let reach = if paper { 0.0 } else { BLUR * 3f32.sqrt() };
        let mut blur = || {
            let grain = crate::random::grain(&mut random, real.len()).map(|value| reach * value);
            upload(grain.collect(), [batch, self.columns], &machine.device)
        };
        let (real_blur, drawn_blur) = (blur(), blur());
        let real = upload(real, [batch, self.columns], &machine.device) + real_blur;
        let (classes, noise) = (conditions(machine, &of, self.classes), noise(machine, &mut random, batch));
        let discriminator = &mut self.discriminator;
        self.generator.descend(machine, adam, |generator| {
            let drawn = forward(generator, noise, &classes) + drawn_blur;
            discriminator.descend(machine, adam, |discriminator| {
                let rows = Tensor::cat(vec![real, drawn.clone().without_autodiff()], 0);
                let signs = upload([vec![1.0; batch], vec![-1.0; batch]].concat(), [2 * batch, 1], &machine.device);
                -log_sigmoid(forward(discriminator, rows, &Tensor::cat(vec![classes.clone(); 2], 0)) * signs).mean()
            });
            -log_sigmoid(forward(&discriminator.matrices(), drawn, &classes)).mean()
        });
        // The average spans about the last fifth of the steps so far.
        let share = if paper { 1.0 } else { 5.0 / (self.done as f32 + 5.0) };
        for (averaged, state) in self.averaged.iter_mut().zip(&self.generator.states) {
            *averaged = averaged.clone() * (1.0 - share) + state[0].clone() * share;
        }
        self.done += 1;
    }

    pub async fn generator(&self) -> Result<Generator> {
        let [first, second] = self.averaged.clone();
        let matrices = [Floats::download(first).await, Floats::download(second).await];
        match matrices.iter().all(|matrix| all_finite(matrix)) {
            true => Ok(Generator { columns: self.columns, classes: self.classes, matrices }),
            false => Err(Error::Diverged),
        }
    }
}
