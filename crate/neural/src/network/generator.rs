//! Generators: from noise to a standardised picture.

use burn::tensor::{Tensor, activation::relu};
use emberlens_kernels::{
    Activation::{Leaky, Linear},
    Form,
};
use emberlens_protocol::{Picture, SIDE};

use super::{GanArchitecture, LayerSpec, Stack, one_hot};
use crate::{
    SHARD,
    activation::tanh,
    floats::upload,
    random::{Random, normals, uniform_noise},
};

const NOISE: usize = 100;
const NARROW_NOISE: usize = 32;
/// How many of the narrow generator's noise values a training picture can set.
pub const CODE: usize = 16;
/// The noise that is left in a code, so that the generator learns its surroundings too.
const CODE_NOISE: f32 = 0.3;
/// The narrow generator's noise is this much larger and its first weights smaller. Adam moves every weight equally
/// fast, so a layer of few inputs would otherwise learn far more slowly than the rest.
const INPUT_GAIN: f32 = 10.0;
/// Channels of fresh noise that join the narrow generator's images at each size from 8 to 32, to make texture from.
const NOISE_CHANNELS: usize = 4;
const NARROW_START: [usize; 3] = [SIDE / 16, SIDE / 16, 128];
const PAPER_START: [usize; 3] = [SIDE / 4, SIDE / 4, 128];
const EPSILON: f32 = 1e-5;

pub type Code = [f32; CODE];

/// What one image is generated from.
pub struct GeneratorInput {
    pub class: u32,
    pub random: Random,
    /// The latent code of the training picture to reconstruct, if any.
    pub code: Option<Code>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Train,
    Eval,
}

pub fn layers(architecture: GanArchitecture, classes: usize) -> Vec<LayerSpec> {
    let up = |name, inputs, outputs| LayerSpec::convolution(name, inputs, outputs, Form::Upsampled.then(Leaky));
    match architecture {
        GanArchitecture::Narrow => vec![
            LayerSpec::dense("dense", NARROW_NOISE + classes, NARROW_START.iter().product(), Leaky)
                .with_gain(1.0 / INPUT_GAIN),
            up("up8", 128, 64),
            up("up16", 64 + NOISE_CHANNELS, 32),
            up("up32", 32 + NOISE_CHANNELS, 16),
            up("up64", 16 + NOISE_CHANNELS, 8),
            LayerSpec::convolution("colour", 8, 3, Form::SAME.then(Linear)).with_gain(0.3),
        ],
        GanArchitecture::Paper => vec![
            LayerSpec::dense("dense", NOISE, PAPER_START.iter().product(), Linear),
            LayerSpec::affine("norm", 128, Leaky),
            up("up32", 128, 128),
            up("up64", 128, 64),
            LayerSpec::convolution("refine", 64, 32, Form::SAME.then(Leaky)),
            LayerSpec::convolution("colour", 32, 3, Form::SAME.then(Linear)),
        ],
        GanArchitecture::Dense => vec![
            LayerSpec::dense("dense1", NOISE, 128, Leaky),
            LayerSpec::dense("dense2", 128, 128, Leaky),
            LayerSpec::dense("colour", 128, Picture::BYTES, Linear),
        ],
    }
}

/// One image for each request. The narrow architecture needs its training set's `envelope`.
pub fn generate(
    architecture: GanArchitecture,
    stack: &Stack,
    envelope: Option<Tensor<4>>,
    requests: &mut [GeneratorInput],
    mode: Mode,
) -> Tensor<4> {
    let (count, depth) = (requests.len(), stack.depth());
    let inputs: Vec<_> =
        requests.iter_mut().flat_map(|request| input(architecture, stack.network.classes(), request)).collect();
    let width = inputs.len() / count;
    let start = stack.run(0..1, upload(inputs, [count, 1, 1, width], &stack.device));
    let fold =
        |start: Tensor<4>, [height, width, channels]: [usize; 3]| start.reshape([count, height, width, channels]);
    match architecture {
        GanArchitecture::Narrow => {
            let mut images = stack.run(1..2, fold(start, NARROW_START));
            for layer in 2..depth - 1 {
                let [_, height, width, _] = images.dims();
                let noise = requests
                    .iter_mut()
                    .flat_map(|request| uniform_noise(&mut request.random, height * width * NOISE_CHANNELS));
                let noise = upload(noise.collect(), [count, height, width, NOISE_CHANNELS], &stack.device);
                images = stack.run(layer..layer + 1, Tensor::cat(vec![images, noise], 3));
            }
            clip_to_envelope(stack.run(depth - 1..depth, images), envelope.expect("a narrow generator has an envelope"))
        }
        GanArchitecture::Paper => tanh(stack.run(1..depth, batch_norm(stack, fold(start, PAPER_START), mode))),
        GanArchitecture::Dense => tanh(fold(stack.run(1..depth, start), [SIDE, SIDE, 3])),
    }
}

fn input(architecture: GanArchitecture, classes: usize, request: &mut GeneratorInput) -> Vec<f32> {
    if architecture != GanArchitecture::Narrow {
        return normals(&mut request.random, NOISE).collect();
    }
    let mut noise: Vec<_> = normals(&mut request.random, NARROW_NOISE).collect();
    for (noise, code) in noise.iter_mut().zip(request.code.iter().flatten()) {
        *noise = *noise * CODE_NOISE + code * (1.0 - CODE_NOISE * CODE_NOISE).sqrt();
    }
    noise.into_iter().chain(one_hot(request.class, classes)).map(|value| value * INPUT_GAIN).collect()
}

/// Scales each value by how much it varies in the training set, and keeps it within the range that it has there.
/// Black, saturated and still parts of the picture then come out exact.
fn clip_to_envelope(images: Tensor<4>, envelope: Tensor<4>) -> Tensor<4> {
    let [variation, least, most] = [0, 1, 2].map(|index| envelope.clone().narrow(0, index, 1));
    let images = images * variation;
    relu(images.clone() - least.clone()) - relu(images - most) + least
}

/// Batch norm of the first layer's output: in training within each shard, so that shards are independent.
fn batch_norm(stack: &Stack, images: Tensor<4>, mode: Mode) -> Tensor<4> {
    let [count, height, width, channels] = images.dims();
    let (pixels, rows) = (height * width, images.reshape([count * height * width, channels]));
    let normalised = match mode {
        Mode::Train => {
            let shards = rows.split(SHARD * pixels, 0).into_iter().map(|shard| {
                let centred = shard.clone() - shard.mean_dim(0);
                centred.clone() / (centred.square().mean_dim(0) + EPSILON).sqrt()
            });
            Tensor::cat(shards.collect(), 0)
        }
        // The layer is linear in standard normal noise, so its moments follow from its weights: no running means.
        Mode::Eval => {
            let (dense, _) = &stack.layers[0];
            let bias = dense.bias.clone().reshape([pixels, channels]);
            let mean = bias.clone().mean_dim(0);
            let from_noise = dense.filter.clone().square().sum_dim(2).reshape([pixels, channels]);
            let variance = (from_noise + (bias - mean.clone()).square()).mean_dim(0);
            (rows - mean) / (variance + EPSILON).sqrt()
        }
    };
    normalised.reshape([count, height, width, channels])
}
