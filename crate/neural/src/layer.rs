//! A convolution's parameters on a device. Dense layers are convolutions of one pixel.

use std::sync::Arc;

use burn::tensor::{Gradients, Tensor};
use emberlens_kernels::{Convolution, Packings};

use crate::operations::Operations;

#[derive(Clone)]
pub struct Layer {
    /// `[height, width, inputs, outputs]`
    pub filter: Tensor<4>,
    pub bias: Tensor<1>,
    /// The filter as the CPU kernels want it. Clones share it, so they must convolve with equal filters.
    packings: Arc<Packings>,
    operations: Operations,
}

impl Layer {
    pub fn new(filter: Tensor<4>, bias: Tensor<1>, operations: Operations) -> Self {
        Self { filter, bias, packings: Arc::default(), operations }
    }

    pub fn apply(&self, images: Tensor<4>, convolution: Convolution) -> Tensor<4> {
        self.operations.convolve(images, self.filter.clone(), self.bias.clone(), convolution, &self.packings)
    }

    /// The same layer, with gradients wanted.
    pub fn requiring_grad(&self) -> Self {
        let mut layer = self.clone();
        layer.filter = layer.filter.autodiff().require_grad();
        layer.bias = layer.bias.autodiff().require_grad();
        layer
    }

    /// Takes the filter's and the bias's gradients, flat.
    pub fn gradients(&self, gradients: &mut Gradients) -> [Tensor<1>; 2] {
        let filter = self.filter.grad_remove(gradients).expect("every filter reaches the loss");
        [filter.reshape([-1]), self.bias.grad_remove(gradients).expect("every bias reaches the loss")]
    }
}
