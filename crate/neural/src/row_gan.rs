//! The conditional GAN for table rows: a generator and a discriminator of one hidden layer each.

use burn::tensor::Tensor;
use burn::tensor::activation::{leaky_relu, log_sigmoid};
use emberlens_protocol::{Error, Result};
use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::ComputeDevice;
use crate::floats::{Floats, all_finite, download, upload};
use crate::network::one_hot;
use crate::random::{Purpose, Random, keyed, normals, uniform_noise};
use crate::training::{AdamConfig, Ema, Objective, Schedule, Snapshot, TrainState, Trainer};

const NOISE: usize = 16;
/// Hidden units for each column, and their bounds.
const WIDENING: usize = 2;
const HIDDEN: [usize; 2] = [32, 256];
const BETAS: [f32; 2] = [0.5, 0.99];
/// The networks' places in the training state.
const GENERATOR: usize = 0;
const DISCRIMINATOR: usize = 1;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RowGanConfig {
    pub batch: usize,
    pub learning_rate: f32,
    /// The standard deviation of the noise on the discriminator's inputs, which keeps it from memorising a few dozen
    /// rows.
    pub instance_noise: f32,
    /// Whether the generator's output biases start at each class's mean row, not at zero.
    pub starts_at_class_means: bool,
    pub ema: Option<Ema>,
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

fn conditions(device: &ComputeDevice, labels: &[u32], classes: usize) -> Tensor<2> {
    upload(labels.iter().flat_map(|&class| one_hot(class, classes)).collect(), [labels.len(), classes], &device.inner)
}

fn noise(device: &ComputeDevice, random: &mut Random, rows: usize) -> Tensor<2> {
    upload(normals(random, rows * NOISE).collect(), [rows, NOISE], &device.inner)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Generator {
    columns: usize,
    classes: usize,
    matrices: [Floats; 2],
}

impl Generator {
    /// One row for each class given, end to end.
    pub async fn draw(&self, device: &ComputeDevice, labels: &[u32], seed: u64) -> Vec<f32> {
        if labels.is_empty() {
            return Vec::new();
        }
        let shapes = shapes(NOISE, self.columns, self.classes);
        let matrices = [0, 1].map(|layer| self.matrices[layer].upload(&device.inner).reshape(shapes[layer]));
        let noise = noise(device, &mut keyed(seed, Purpose::Generate, 0, 0), labels.len());
        download(forward(&matrices, noise, &conditions(device, labels, self.classes))).await
    }

    /// Whether its parts fit these sizes, which a file need not guarantee.
    pub fn is_valid_for(&self, columns: usize, classes: usize) -> bool {
        let fits = |(matrix, [inputs, outputs]): (&Floats, [usize; 2])| matrix.len() == inputs * outputs;
        (self.columns, self.classes) == (columns, classes)
            && self.matrices.iter().zip(shapes(NOISE, columns, classes)).all(fits)
    }
}

/// Both matrices, end to end. `biases` are the outputs that each class starts from.
fn initial_parameters(shapes: Shapes, biases: &[f32], random: &mut Random) -> Floats {
    let mut values = Vec::new();
    for ([inputs, outputs], gain) in shapes.into_iter().zip([1.0, 0.5]) {
        let deviation = gain / (inputs as f32).sqrt();
        values.extend(normals(random, inputs * outputs).map(|value| value * deviation));
    }
    values.truncate(values.len() - biases.len());
    values.extend(biases);
    values.into()
}

fn gradient(matrices: [Tensor<2>; 2], loss: Tensor<1>) -> Tensor<1> {
    let mut gradients = loss.backward();
    let flat = |matrix: Tensor<2>| -> Tensor<1> {
        matrix.grad_remove(&mut gradients).expect("both matrices reach the loss").reshape([-1])
    };
    Tensor::cat(matrices.map(flat).into(), 0)
}

pub struct RowGan<'a> {
    device: &'a ComputeDevice,
    config: RowGanConfig,
    seed: u64,
    columns: usize,
    classes: usize,
    /// The rows of each class that has any, so that a rare one is drawn as often as a common one.
    members: Vec<(u32, Vec<&'a [f32]>)>,
    /// For each network.
    shapes: [Shapes; 2],
}

impl<'a> RowGan<'a> {
    /// `rows` are standardised and end to end, one for each class in `labels`.
    pub fn trainer(
        device: &'a ComputeDevice,
        rows: &'a [f32],
        labels: &[u32],
        classes: usize,
        config: RowGanConfig,
        seed: u64,
    ) -> Trainer<Self> {
        let columns = rows.len() / labels.len();
        let mut members: Vec<_> = (0..classes as u32).map(|class| (class, Vec::new())).collect();
        rows.chunks_exact(columns).zip(labels).for_each(|(row, &class)| members[class as usize].1.push(row));
        let bias = |rows: &[&[f32]], column: usize| {
            if config.starts_at_class_means {
                rows.iter().map(|row| row[column] / rows.len() as f32).sum()
            } else {
                0.0
            }
        };
        let biases: Vec<f32> =
            members.iter().flat_map(|(_, rows)| (0..columns).map(|column| bias(rows, column))).collect();
        members.retain(|(_, rows)| !rows.is_empty());
        let shapes = [shapes(NOISE, columns, classes), shapes(columns, 1, classes)];
        let mut random = keyed(seed, Purpose::Weights, 0, 0);
        let start = Snapshot::initial(vec![
            initial_parameters(shapes[GENERATOR], &biases, &mut random),
            initial_parameters(shapes[DISCRIMINATOR], &[], &mut random),
        ]);
        let optimiser = AdamConfig::new(config.learning_rate, Schedule::Constant, BETAS);
        Trainer {
            objective: Self { device, config, seed, columns, classes, members, shapes },
            state: TrainState::new(device, vec![optimiser; 2], config.ema, &start),
        }
    }

    fn matrices(&self, state: &TrainState, network: usize) -> [Tensor<2>; 2] {
        let mut start = 0;
        self.shapes[network].map(|shape @ [inputs, outputs]| {
            start += inputs * outputs;
            state.parameters(network).narrow(0, start - inputs * outputs, inputs * outputs).reshape(shape)
        })
    }

    /// The generator that the training has reached.
    pub async fn generator(&self, state: &TrainState) -> Result<Generator> {
        let parameters = state.trained_parameters().await;
        let matrices: [&[f32]; 2] = parameters.split_at(self.shapes[GENERATOR][0].iter().product()).into();
        let matrices = matrices.map(|matrix| matrix.to_vec().into());
        match all_finite(&parameters) {
            true => Ok(Generator { columns: self.columns, classes: self.classes, matrices }),
            false => Err(Error::Diverged),
        }
    }
}

impl Objective for RowGan<'_> {
    type Saved = ();

    /// A step is far shorter than a wait for the GPU.
    const STEPS_BETWEEN_SYNCS: u32 = 200;

    /// Updates the discriminator, then the generator, by the non-saturating cross-entropy.
    async fn train_step(&mut self, state: &mut TrainState) -> Result<()> {
        let RowGanConfig { batch, instance_noise, .. } = self.config;
        let (device, mut random) = (self.device, keyed(self.seed, Purpose::Noise, state.step().into(), 0));
        let (mut labels, mut real) = (Vec::new(), Vec::new());
        for _ in 0..batch {
            let (class, rows) = &self.members[random.random_range(0..self.members.len())];
            labels.push(*class);
            real.extend_from_slice(rows[random.random_range(0..rows.len())]);
        }
        // Uniform noise has a standard deviation of its half-width over √3.
        let half_width = instance_noise * 3f32.sqrt();
        let [real_noise, fake_noise] = [(); 2].map(|()| {
            let values = uniform_noise(&mut random, real.len()).map(|value| half_width * value);
            upload(values.collect(), [batch, self.columns], &device.inner)
        });
        let real = upload(real, [batch, self.columns], &device.inner) + real_noise;
        let (classes, latent) = (conditions(device, &labels, self.classes), noise(device, &mut random, batch));
        let [generator, discriminator] = [GENERATOR, DISCRIMINATOR]
            .map(|network| self.matrices(state, network).map(|matrix| matrix.autodiff().require_grad()));
        let fake = forward(&generator, latent, &classes) + fake_noise;

        let rows = Tensor::cat(vec![real, fake.clone().without_autodiff()], 0);
        let signs = upload([vec![1.0; batch], vec![-1.0; batch]].concat(), [2 * batch, 1], &device.inner);
        let loss =
            -log_sigmoid(forward(&discriminator, rows, &Tensor::cat(vec![classes.clone(); 2], 0)) * signs).mean();
        // The learning rate is constant, so the progress is of no account.
        state.apply_gradient(DISCRIMINATOR, gradient(discriminator, loss), 0.0);

        let loss = -log_sigmoid(forward(&self.matrices(state, DISCRIMINATOR), fake, &classes)).mean();
        state.apply_gradient(GENERATOR, gradient(generator, loss), 0.0);
        Ok(())
    }

    async fn save(&self) {}

    fn restore(&mut self, (): ()) {}
}
