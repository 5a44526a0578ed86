//! Inception-v3, up to the 2,048 pooled values before its classifier.

use burn::tensor::Tensor;
use emberlens_kernels::{Activation::Relu, Form, Pool};

use super::{Architecture, Pretrained};

pub const ARCHITECTURE: Architecture = Architecture {
    fingerprint: 0xa85e_f4c1_fcdd_24bd,
    mean: [0.5; 3],
    spread: [0.5; 3],
    epsilon: 1e-3,
    norm: |convolution| Some(format!("{}.bn", convolution.strip_suffix(".conv")?)),
    forward,
};

fn forward(network: &Pretrained, images: Tensor<4>) -> Tensor<4> {
    let stem = Block { network, prefix: "Conv2d_" };
    let images = stem.unpadded("2a_3x3", 1, stem.unpadded("1a_3x3", 2, images));
    let images = network.pool(stem.chain(&["2b_3x3"], &images), Pool::Max);
    let images = network.pool(stem.unpadded("4a_3x3", 1, stem.chain(&["3b_1x1"], &images)), Pool::Max);

    let block = |prefix| Block { network, prefix };
    let images = ["Mixed_5b.branch", "Mixed_5c.branch", "Mixed_5d.branch"].map(block).iter().fold(images, mix_35);
    let images = reduce_to_17(images, &block("Mixed_6a.branch"));
    let blocks = ["Mixed_6b.branch", "Mixed_6c.branch", "Mixed_6d.branch", "Mixed_6e.branch"];
    let images = blocks.map(block).iter().fold(images, mix_17);
    let images = reduce_to_8(images, &block("Mixed_7a.branch"));
    let images = ["Mixed_7b.branch", "Mixed_7c.branch"].map(block).iter().fold(images, mix_8);
    network.pool(images, Pool::Global)
}

fn mix_35(images: Tensor<4>, block: &Block) -> Tensor<4> {
    join([
        block.chain(&["1x1"], &images),
        block.chain(&["5x5_1", "5x5_2"], &images),
        block.chain(&["3x3dbl_1", "3x3dbl_2", "3x3dbl_3"], &images),
        block.pooled(images),
    ])
}

fn reduce_to_17(images: Tensor<4>, block: &Block) -> Tensor<4> {
    join([
        block.unpadded("3x3", 2, images.clone()),
        block.unpadded("3x3dbl_3", 2, block.chain(&["3x3dbl_1", "3x3dbl_2"], &images)),
        block.network.pool(images, Pool::Max),
    ])
}

fn mix_17(images: Tensor<4>, block: &Block) -> Tensor<4> {
    join([
        block.chain(&["1x1"], &images),
        block.chain(&["7x7_1", "7x7_2", "7x7_3"], &images),
        block.chain(&["7x7dbl_1", "7x7dbl_2", "7x7dbl_3", "7x7dbl_4", "7x7dbl_5"], &images),
        block.pooled(images),
    ])
}

fn reduce_to_8(images: Tensor<4>, block: &Block) -> Tensor<4> {
    join([
        block.unpadded("3x3_2", 2, block.chain(&["3x3_1"], &images)),
        block.unpadded("7x7x3_4", 2, block.chain(&["7x7x3_1", "7x7x3_2", "7x7x3_3"], &images)),
        block.network.pool(images, Pool::Max),
    ])
}

fn mix_8(images: Tensor<4>, block: &Block) -> Tensor<4> {
    let single = block.chain(&["3x3_1"], &images);
    let double = block.chain(&["3x3dbl_1", "3x3dbl_2"], &images);
    join([
        block.chain(&["1x1"], &images),
        block.chain(&["3x3_2a"], &single),
        block.chain(&["3x3_2b"], &single),
        block.chain(&["3x3dbl_3a"], &double),
        block.chain(&["3x3dbl_3b"], &double),
        block.pooled(images),
    ])
}

fn join<const BRANCHES: usize>(branches: [Tensor<4>; BRANCHES]) -> Tensor<4> {
    Tensor::cat(branches.into(), 3)
}

/// The layers whose names start alike.
struct Block<'a> {
    network: &'a Pretrained,
    prefix: &'a str,
}

impl Block<'_> {
    fn apply(&self, name: &str, images: Tensor<4>, form: impl Fn([usize; 2]) -> Form) -> Tensor<4> {
        self.network.convolve(&format!("{}{name}.conv", self.prefix), images, |padding| form(padding).then(Relu))
    }

    /// Layers in turn, each keeping the image's size.
    fn chain(&self, names: &[&str], images: &Tensor<4>) -> Tensor<4> {
        let same = |padding| Form::Plain { stride: 1, padding };
        names.iter().fold(images.clone(), |images, name| self.apply(name, images, same))
    }

    fn unpadded(&self, name: &str, stride: usize, images: Tensor<4>) -> Tensor<4> {
        self.apply(name, images, |_| Form::Plain { stride, padding: [0, 0] })
    }

    fn pooled(&self, images: Tensor<4>) -> Tensor<4> {
        self.chain(&["_pool"], &self.network.pool(images, Pool::Mean))
    }
}
