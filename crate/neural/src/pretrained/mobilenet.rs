//! MobileNetV3-small, up to the 1,024 values before its classifier.

use std::ops::{Add, Mul};

use burn::tensor::Tensor;
use emberlens_kernels::{
    Activation::{self, HardSigmoid, HardSwish, Linear, Relu},
    Convolution, Form, Pool,
};

use super::{Architecture, Pretrained};

pub const ARCHITECTURE: Architecture = Architecture {
    fingerprint: 0x9f1d_4779_7f85_2b71,
    mean: [0.485, 0.456, 0.406],
    spread: [0.229, 0.224, 0.225],
    epsilon: 1e-5,
    norm,
    forward: forward::<Pretrained>,
};

/// The first block is the only one that does not widen its input first.
const FIRST: &str = "blocks.0.0";

/// The inverted residual blocks after the first: name, stride and activation.
const BLOCKS: [(&str, usize, Activation); 10] = [
    ("blocks.1.0", 2, Relu),
    ("blocks.1.1", 1, Relu),
    ("blocks.2.0", 2, HardSwish),
    ("blocks.2.1", 1, HardSwish),
    ("blocks.2.2", 1, HardSwish),
    ("blocks.3.0", 1, HardSwish),
    ("blocks.3.1", 1, HardSwish),
    ("blocks.4.0", 2, HardSwish),
    ("blocks.4.1", 1, HardSwish),
    ("blocks.4.2", 1, HardSwish),
];

fn norm(convolution: &str) -> Option<String> {
    if convolution == "conv_stem" {
        return Some("bn1".to_owned());
    }
    let (block, layer) = convolution.rsplit_once('.')?;
    let order: &[&str] = match block {
        FIRST => &["conv_dw", "conv_pw"],
        "blocks.5.0" => &["conv"],
        _ => &["conv_pw", "conv_dw", "conv_pwl"],
    };
    Some(format!("{block}.bn{}", order.iter().position(|&name| name == layer)? + 1))
}

/// The named layers: on a device, or being written to a graph.
pub trait Layers {
    type Images: Clone + Add<Output = Self::Images> + Mul<Output = Self::Images>;

    /// Of the filter, if there is such a layer.
    fn shape(&self, name: &str) -> Option<[usize; 4]>;
    fn apply(&self, name: &str, images: Self::Images, convolution: Convolution) -> Self::Images;
    fn average(&self, images: Self::Images) -> Self::Images;
}

impl Layers for Pretrained {
    type Images = Tensor<4>;

    fn shape(&self, name: &str) -> Option<[usize; 4]> {
        self.layers.get(name).map(|layer| layer.filter.dims())
    }

    fn apply(&self, name: &str, images: Tensor<4>, convolution: Convolution) -> Tensor<4> {
        self.layers[name].apply(images, convolution)
    }

    fn average(&self, images: Tensor<4>) -> Tensor<4> {
        self.pool(images, Pool::Global)
    }
}

pub fn forward<N: Layers>(network: &N, images: N::Images) -> N::Images {
    let shape = |name: &str| network.shape(name).expect("the fingerprint vouches for every layer");
    let pointwise = |name: &str, images, activation| network.apply(name, images, Form::POINTWISE.then(activation));
    // A depthwise convolution and, where the block has one, squeeze and excitation.
    let spatial = |block: &str, images, stride, activation| {
        let (name, reduce) = (format!("{block}.conv_dw"), format!("{block}.se.conv_reduce"));
        let depthwise = Form::Depthwise { stride, padding: [shape(&name)[0] / 2; 2] };
        let images = network.apply(&name, images, depthwise.then(activation));
        if network.shape(&reduce).is_none() {
            return images;
        }
        let squeezed = pointwise(&reduce, network.average(images.clone()), Relu);
        images * pointwise(&format!("{block}.se.conv_expand"), squeezed, HardSigmoid)
    };

    let images = network.apply("conv_stem", images, Form::Plain { stride: 2, padding: [1, 1] }.then(HardSwish));
    let mut images = pointwise(&format!("{FIRST}.conv_pw"), spatial(FIRST, images, 2, Relu), Linear);
    for (block, stride, activation) in BLOCKS {
        let (widen, narrow) = (format!("{block}.conv_pw"), format!("{block}.conv_pwl"));
        let wide = pointwise(&widen, images.clone(), activation);
        let result = pointwise(&narrow, spatial(block, wide, stride, activation), Linear);
        images = if stride == 1 && shape(&widen)[2] == shape(&narrow)[3] { result + images } else { result };
    }
    let images = pointwise("blocks.5.0.conv", images, HardSwish);
    pointwise("conv_head", network.average(images), HardSwish)
}
