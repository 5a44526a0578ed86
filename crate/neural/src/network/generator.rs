//! Generators: from noise to a standardised picture.

use burn::tensor::Tensor;
use emberlens_kernels::{
    Activation::{Leaky, Linear},
    Form,
};
use emberlens_protocol::{Picture, SIDE};

use super::{Blueprint, Design, Network, Stack, one_hot};
use crate::{
    SHARD,
    floats::upload,
    random::{Random, normals},
};

const NOISE: usize = 100;
const NARROW_NOISE: usize = 32;
const NARROW_START: [usize; 3] = [SIDE / 16, SIDE / 16, 128];
const PAPER_START: [usize; 3] = [SIDE / 4, SIDE / 4, 128];
const EPSILON: f32 = 1e-5;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Train,
    Use,
}

pub fn layers(design: Design, classes: usize) -> Vec<Blueprint> {
    let up = |name, inputs, outputs| Blueprint::convolution(name, inputs, outputs, Form::Upsampled.then(Leaky));
    match design {
        Design::Narrow => vec![
            Blueprint::dense("dense", NARROW_NOISE + classes, NARROW_START.iter().product(), Leaky),
            up("up8", 128, 64),
            up("up16", 64, 32),
            up("up32", 32, 16),
            Blueprint::convolution("colour", 16, 3, Form::Upsampled.then(Linear)).with_gain(0.3),
        ],
        Design::Paper => vec![
            Blueprint::dense("dense", NOISE, PAPER_START.iter().product(), Linear),
            Blueprint::affine("norm", 128, Leaky),
            up("up32", 128, 128),
            up("up64", 128, 64),
            Blueprint::convolution("refine", 64, 32, Form::SAME.then(Leaky)),
            Blueprint::convolution("colour", 32, 3, Form::SAME.then(Linear)).with_gain(0.3),
        ],
        Design::Dense => vec![
            Blueprint::dense("dense1", NOISE, 128, Leaky),
            Blueprint::dense("dense2", 128, 128, Leaky),
            Blueprint::dense("colour", 128, Picture::BYTES, Linear).with_gain(0.3),
        ],
    }
}

/// One image for each class and source of noise.
pub fn draw(stack: &Stack, classes: &[u32], randoms: &mut [Random], mode: Mode) -> Tensor<4> {
    let Network::Generator { design, .. } = stack.network else { unreachable!("only a generator draws") };
    let (count, depth) = (classes.len(), stack.depth());
    let (noise, conditions) =
        if design == Design::Narrow { (NARROW_NOISE, stack.network.classes()) } else { (NOISE, 0) };
    let codes = randoms.iter_mut().zip(classes);
    let codes = codes.flat_map(|(random, &class)| normals(random, noise).chain(one_hot(class, conditions))).collect();
    let start = stack.run(0..1, upload(codes, [count, 1, 1, noise + conditions], &stack.device));
    let fold =
        |start: Tensor<4>, [height, width, channels]: [usize; 3]| start.reshape([count, height, width, channels]);
    match design {
        Design::Narrow => stack.run(1..depth, fold(start, NARROW_START)),
        Design::Paper => stack.run(1..depth, normalise(stack, fold(start, PAPER_START), mode)).tanh(),
        Design::Dense => fold(stack.run(1..depth, start), [SIDE, SIDE, 3]).tanh(),
    }
}

/// Batch norm of the first layer's output: in training within each shard, so that shards are independent.
fn normalise(stack: &Stack, images: Tensor<4>, mode: Mode) -> Tensor<4> {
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
        Mode::Use => {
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
