//! Discriminators: from a standardised picture to a score that is high for real ones.

use burn::tensor::Tensor;
use emberlens_kernels::{
    Activation::{Leaky, Linear},
    Form,
};
use emberlens_protocol::{Picture, SIDE};

use super::{GanArchitecture, LayerSpec, Network, Stack, one_hot};
use crate::{
    floats::upload,
    random::{Purpose, Random, dropout, keyed, normals},
};

const LAST_PIXELS: usize = (SIDE / 16) * (SIDE / 16);
const DROPOUT: f32 = 0.25;

pub fn layers(architecture: GanArchitecture, classes: usize) -> Vec<LayerSpec> {
    let pooled = |name, inputs, outputs| LayerSpec::convolution(name, inputs, outputs, Form::MeanPooled.then(Leaky));
    let stride = Form::Plain { stride: 2, padding: [1, 1] }.then(Leaky);
    let strided = |name, inputs, outputs| LayerSpec::convolution(name, inputs, outputs, stride);
    match architecture {
        // One score for every picture, and one more for each class.
        GanArchitecture::Narrow => vec![
            pooled("down32", 3, 16),
            pooled("down16", 16, 32),
            pooled("down8", 32, 64),
            pooled("down4", 64, 128),
            LayerSpec::dense("score", LAST_PIXELS * 128, 1 + classes, Linear),
        ],
        GanArchitecture::Paper => vec![
            strided("down32", 3, 32),
            strided("down16", 32, 64),
            strided("down8", 64, 128),
            strided("down4", 128, 256),
            LayerSpec::dense("score", LAST_PIXELS * 256, 1, Linear),
        ],
        GanArchitecture::Dense => vec![
            LayerSpec::dense("dense1", Picture::BYTES, 128, Leaky),
            LayerSpec::dense("dense2", 128, 128, Leaky),
            LayerSpec::dense("score", 128, 1, Linear),
        ],
    }
}

/// One score for each image, given its class and its source of dropout.
pub fn scores(
    architecture: GanArchitecture,
    stack: &Stack,
    mut images: Tensor<4>,
    classes: &[u32],
    randoms: &mut [Random],
) -> Tensor<1> {
    let (count, last) = (classes.len(), stack.depth() - 1);
    for index in 0..last {
        images = stack.run(index..index + 1, images);
        if architecture == GanArchitecture::Paper {
            // Whole channels are dropped: neighbouring pixels would stand in for a single one.
            let [.., channels] = images.dims();
            let factors = randoms.iter_mut().flat_map(|random| dropout(random, channels, DROPOUT)).collect();
            images = images * upload(factors, [count, 1, 1, channels], &stack.device);
        }
    }
    let scores = stack.run(last..last + 1, images);
    let [.., outputs] = scores.dims();
    let chosen = classes.iter().flat_map(|&class| [1.0].into_iter().chain(one_hot(class, outputs - 1))).collect();
    (scores * upload(chosen, [count, 1, 1, outputs], &stack.device)).sum_dim(3).reshape([count])
}

/// First guesses at each filter's leading singular vector, for the architectures that have spectral norm.
pub fn initial_singular_vectors(network: Network, seed: u64) -> Option<Vec<f32>> {
    let length = network.layers().iter().map(|layer| layer.filter[3]).sum();
    let normalised = matches!(network, Network::Discriminator { architecture: GanArchitecture::Narrow, .. });
    normalised.then(|| normals(&mut keyed(seed, Purpose::Spectral, 0, 0), length).collect())
}

/// Divides each filter by its largest singular value, as estimated by one more power iteration from `singular_vectors`.
/// Also returns the improved directions.
pub fn spectral_norm(stack: &Stack, singular_vectors: Tensor<1>) -> (Stack, Tensor<1>) {
    let unit = |vector: Tensor<2>| vector.clone() / (vector.square().sum() + 1e-12).sqrt().unsqueeze();
    let (mut stack, mut improved, mut start) = (stack.clone(), Vec::new(), 0);
    for (layer, _) in &mut stack.layers {
        let shape @ [height, width, inputs, outputs] = layer.filter.dims();
        let matrix = layer.filter.clone().reshape([height * width * inputs, outputs]);
        let fixed = matrix.clone().without_autodiff();
        let left = unit(fixed.clone().matmul(singular_vectors.clone().narrow(0, start, outputs).reshape([outputs, 1])));
        let projected = left.transpose().matmul(matrix.clone());
        let right = unit(projected.clone().without_autodiff());
        layer.filter = (matrix / (projected * right.clone()).sum_dim(1)).reshape(shape);
        improved.push(right.reshape([outputs]));
        start += outputs;
    }
    (stack, Tensor::cat(improved, 0))
}
