//! The fused operations on the CPU: burn's buffers are handed to the SIMD kernels and back without copying.

use std::sync::Arc;

use burn::{
    backend::{Flex, flex::FlexTensor},
    tensor::TensorData,
};
use emberlens_kernels::{Adam, Convolution, Fill, Gradients, Operands, Packings, Pool, Transform, Wanted};

use super::{Call, Differentiable, Kernels};

/// Copies a tensor only if it is strided. A layer's parameters are a window on the network's, and stay one.
fn dense(tensor: FlexTensor) -> FlexTensor {
    if tensor.as_slice::<f32>().is_some() { tensor } else { tensor.to_contiguous() }
}

fn values(dense: &FlexTensor) -> &[f32] {
    dense.as_slice().expect("the tensor is dense and holds f32")
}

fn shape(tensor: &FlexTensor) -> [usize; 4] {
    tensor.layout().shape().dims()
}

fn tensor<const RANK: usize>(values: Vec<f32>, shape: [usize; RANK]) -> FlexTensor {
    FlexTensor::from_data(TensorData::new(values, shape))
}

impl Call<Flex> {
    fn with_operands<T>(&self, run: impl FnOnce(Operands) -> T) -> T {
        let [images, filter] = [self.images.clone(), self.filter.clone()].map(dense);
        run(Operands {
            convolution: self.convolution,
            images: values(&images),
            shape: shape(&images),
            filter: values(&filter),
            filter_shape: shape(&filter),
            packings: &self.packings,
        })
    }

    fn convolve(&self, bias: FlexTensor, training: bool) -> (FlexTensor, Vec<f32>) {
        self.with_operands(|operands| {
            let output = operands.forward(values(&dense(bias)), training);
            (tensor(output.values, operands.output_shape()), output.choices)
        })
    }
}

impl Kernels for Flex {
    fn convolve(
        images: FlexTensor,
        filter: FlexTensor,
        bias: FlexTensor,
        convolution: Convolution,
        packings: Arc<Packings>,
    ) -> FlexTensor {
        Call::<Self> { images, filter, convolution, packings }.convolve(bias, false).0
    }

    fn pool(images: FlexTensor, pool: Pool) -> FlexTensor {
        let images = dense(images);
        let (pooled, shape) = pool.apply(values(&images), shape(&images));
        tensor(pooled, shape)
    }

    fn warp(images: FlexTensor, transforms: Vec<Transform>, fill: Fill) -> FlexTensor {
        let shape @ [_, height, width, _] = shape(&images);
        tensor(emberlens_kernels::warp(values(&dense(images)), [height, width], &transforms, fill), shape)
    }

    fn adam(
        parameters: FlexTensor,
        first: FlexTensor,
        second: FlexTensor,
        gradient: FlexTensor,
        adam: Adam,
    ) -> (FlexTensor, FlexTensor, FlexTensor) {
        let mut state = [parameters, first, second].map(|tensor| tensor.to_contiguous());
        adam.update(state.each_mut().map(FlexTensor::storage_mut), values(&dense(gradient)));
        state.into()
    }
}

impl Differentiable for Flex {
    /// Max pooling's choices.
    type Saved = Vec<f32>;

    fn forward(call: &Call<Self>, bias: FlexTensor) -> (FlexTensor, Vec<f32>) {
        call.convolve(bias, true)
    }

    fn backward(
        call: Call<Self>,
        output: FlexTensor,
        choices: Vec<f32>,
        gradient: FlexTensor,
        wanted: Wanted,
    ) -> Gradients<FlexTensor> {
        call.with_operands(|operands| {
            let found = operands.backward(values(&output), &choices, values(&dense(gradient)), wanted);
            Gradients {
                images: found.images.map(|images| tensor(images, operands.shape)),
                filter: found.filter.map(|filter| tensor(filter, operands.filter_shape)),
                bias: found.bias.map(|bias| tensor(bias, [operands.filter_shape[3]])),
            }
        })
    }
}
