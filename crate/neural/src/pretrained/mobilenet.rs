//! MobileNetV3-small, up to the 1,024 values before its classifier.

use burn::tensor::Tensor;
use emberlens_kernels::{
    Activation::{self, HardSigmoid, HardSwish, Linear, Relu},
    Form, Pool,
};

use super::{Architecture, Pretrained};

pub const ARCHITECTURE: Architecture = Architecture {
    fingerprint: 0x9f1d_4779_7f85_2b71,
    mean: [0.485, 0.456, 0.406],
    spread: [0.229, 0.224, 0.225],
    epsilon: 1e-5,
    norm,
    forward,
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

fn forward(network: &Pretrained, images: Tensor<4>) -> Tensor<4> {
    let pointwise =
        |name: &str, images, activation| network.convolve(name, images, |_| Form::POINTWISE.then(activation));
    // A depthwise convolution and, where the block has one, squeeze and excitation.
    let spatial = |block: &str, images, stride, activation| {
        let depthwise = |padding| Form::Depthwise { stride, padding }.then(activation);
        let images = network.convolve(&format!("{block}.conv_dw"), images, depthwise);
        let reduce = format!("{block}.se.conv_reduce");
        if !network.layers.contains_key(&reduce) {
            return images;
        }
        let squeezed = pointwise(&reduce, network.pool(images.clone(), Pool::Global), Relu);
        images * pointwise(&format!("{block}.se.conv_expand"), squeezed, HardSigmoid)
    };

    let images = network.convolve("conv_stem", images, |padding| Form::Plain { stride: 2, padding }.then(HardSwish));
    let mut images = pointwise(&format!("{FIRST}.conv_pw"), spatial(FIRST, images, 2, Relu), Linear);
    for (block, stride, activation) in BLOCKS {
        let wide = pointwise(&format!("{block}.conv_pw"), images.clone(), activation);
        let narrow = pointwise(&format!("{block}.conv_pwl"), spatial(block, wide, stride, activation), Linear);
        images = if narrow.dims() == images.dims() { narrow + images } else { narrow };
    }
    let images = pointwise("blocks.5.0.conv", images, HardSwish);
    pointwise("conv_head", network.pool(images, Pool::Global), HardSwish)
}
