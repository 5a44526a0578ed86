//! The fused operations that every network is made of. Images are `[count, height, width, channels]`.

mod plain;

use std::sync::Arc;

use burn::tensor::Tensor;
use emberlens_kernels::{Adam, Convolution, Fill, Packings, Pool};

use crate::{augment::Transform, floats::upload};

/// Who computes the operations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operations {
    /// The backend's kernels, with their own backward passes.
    Fused,
    /// burn's operations, differentiated by burn.
    Plain,
}

impl Operations {
    pub fn convolve(
        self,
        images: Tensor<4>,
        filter: Tensor<4>,
        bias: Tensor<1>,
        convolution: Convolution,
        _packings: &Arc<Packings>,
    ) -> Tensor<4> {
        plain::convolve(images, filter, bias, convolution)
    }

    /// Not differentiable.
    pub fn pool(self, images: Tensor<4>, pool: Pool) -> Tensor<4> {
        plain::pool(images, pool)
    }

    /// Resamples each image bilinearly by its own transform. Not differentiable.
    pub fn warp(self, images: Tensor<4>, transforms: &[Transform], fill: Fill) -> Tensor<4> {
        let transforms = upload(transforms.concat(), [transforms.len(), 2, 3], &images.device());
        plain::warp(images, transforms, fill)
    }

    /// Updates `[values, first moments, second moments]`.
    pub fn adam(self, state: [Tensor<1>; 3], gradient: Tensor<1>, adam: Adam) -> [Tensor<1>; 3] {
        plain::adam(state, gradient, adam)
    }
}
