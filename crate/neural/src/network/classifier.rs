//! The flame CNN: four blocks of convolution and pooling, dropout, and a dense layer.

use burn::tensor::Tensor;
use emberlens_kernels::{Activation, Convolution, Form};
use emberlens_protocol::SIDE;

use super::{LayerSpec, Stack, flatten};
use crate::{
    floats::upload,
    random::{Random, dropout},
};

const BLOCK: Convolution = Form::MaxPooled.then(Activation::Relu);
const FEATURES: usize = (SIDE / 16) * (SIDE / 16) * 128;
const DROPOUT: f32 = 0.3;

pub fn layers(classes: usize) -> Vec<LayerSpec> {
    // Keeping the largest of four values makes up for what the ReLU takes, so He's gain would grow with depth.
    let block = |name, inputs, outputs| LayerSpec::convolution(name, inputs, outputs, BLOCK).with_gain(0.7);
    vec![
        block("block1", 3, 32),
        block("block2", 32, 64),
        block("block3", 64, 128),
        block("block4", 128, 128),
        LayerSpec::dense("dense", FEATURES, classes, Activation::Linear).with_gain(0.1),
    ]
}

/// `[count, classes]`. Training passes each image's source of dropout.
pub fn logits(stack: &Stack, images: Tensor<4>, training: Option<&mut [Random]>) -> Tensor<2> {
    let ([count, ..], last) = (images.dims(), stack.depth() - 1);
    let mut features = flatten(stack.run(0..last, images));
    if let Some(randoms) = training {
        let factors = randoms.iter_mut().flat_map(|random| dropout(random, FEATURES, DROPOUT)).collect();
        features = features * upload(factors, [count, 1, 1, FEATURES], &stack.device);
    }
    stack.run(last..last + 1, features).reshape([count, stack.network.classes()])
}
