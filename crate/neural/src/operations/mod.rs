//! The fused operations that every network is made of. Images are `[count, height, width, channels]`.
//!
//! A backend supplies [`Kernels`] and [`Differentiable`]: `flex` from the SIMD kernels, `cube` for WebGPU.

mod autodiff;
#[cfg(feature = "webgpu")]
mod cube;
mod flex;
mod plain;
#[cfg(test)]
mod tests;

use std::{fmt::Debug, sync::Arc};

use burn::{
    backend::{Backend, Dispatch, backend_extension, tensor::FloatTensor},
    tensor::Tensor,
};
use emberlens_kernels::{Adam, Convolution, Fill, Gradients, Packings, Pool, Transform, Wanted};

/// Only `convolve` is differentiable.
#[backend_extension(Cube: cfg(feature = "webgpu"), Flex, Autodiff)]
trait Kernels: Backend {
    fn convolve(
        images: FloatTensor<Self>,
        filter: FloatTensor<Self>,
        bias: FloatTensor<Self>,
        convolution: Convolution,
        packings: Arc<Packings>,
    ) -> FloatTensor<Self>;

    fn pool(images: FloatTensor<Self>, pool: Pool) -> FloatTensor<Self>;

    fn warp(images: FloatTensor<Self>, transforms: Vec<Transform>, fill: Fill) -> FloatTensor<Self>;

    fn adam(
        values: FloatTensor<Self>,
        first: FloatTensor<Self>,
        second: FloatTensor<Self>,
        gradient: FloatTensor<Self>,
        adam: Adam,
    ) -> (FloatTensor<Self>, FloatTensor<Self>, FloatTensor<Self>);
}

/// The two passes of a convolution that is being trained.
trait Differentiable: Kernels {
    /// What the backward pass needs besides the call and its output.
    type Saved: Clone + Debug + Send + 'static;

    fn forward(call: &Call<Self>, bias: FloatTensor<Self>) -> (FloatTensor<Self>, Self::Saved);

    fn backward(
        call: Call<Self>,
        output: FloatTensor<Self>,
        saved: Self::Saved,
        gradient: FloatTensor<Self>,
        wanted: Wanted,
    ) -> Gradients<FloatTensor<Self>>;
}

/// What both passes of a convolution read.
#[derive(Clone, Debug)]
struct Call<B: Backend> {
    images: FloatTensor<B>,
    filter: FloatTensor<B>,
    convolution: Convolution,
    packings: Arc<Packings>,
}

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
        packings: &Arc<Packings>,
    ) -> Tensor<4> {
        if self == Self::Plain {
            return plain::convolve(images, filter, bias, convolution);
        }
        let (images, filter, bias) = (images.into_dispatch(), filter.into_dispatch(), bias.into_dispatch());
        Tensor::from_dispatch(Dispatch::convolve(images, filter, bias, convolution, packings.clone()))
    }

    /// Not differentiable.
    pub fn pool(self, images: Tensor<4>, pool: Pool) -> Tensor<4> {
        match self {
            Self::Plain => plain::pool(images, pool),
            Self::Fused => Tensor::from_dispatch(Dispatch::pool(images.into_dispatch(), pool)),
        }
    }

    /// Resamples each RGB image bilinearly by its own transform. Not differentiable.
    pub fn warp(self, images: Tensor<4>, transforms: &[Transform], fill: Fill) -> Tensor<4> {
        match self {
            Self::Plain => plain::warp(images, transforms, fill),
            Self::Fused => Tensor::from_dispatch(Dispatch::warp(images.into_dispatch(), transforms.to_vec(), fill)),
        }
    }

    /// Updates `[values, first moments, second moments]`.
    pub fn adam(self, state: [Tensor<1>; 3], gradient: Tensor<1>, adam: Adam) -> [Tensor<1>; 3] {
        if self == Self::Plain {
            return plain::adam(state, gradient, adam);
        }
        let [values, first, second] = state.map(Tensor::into_dispatch);
        <[_; 3]>::from(Dispatch::adam(values, first, second, gradient.into_dispatch(), adam)).map(Tensor::from_dispatch)
    }
}
