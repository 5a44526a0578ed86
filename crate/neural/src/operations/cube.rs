//! The fused operations on WebGPU, composed of burn's own. A kernel written for the GPU replaces one body here.

use std::sync::Arc;

use burn::{
    backend::{Cube, tensor::FloatTensor},
    tensor::Tensor,
};
use emberlens_kernels::{Adam, Convolution, Fill, Gradients, Packings, Pool, Transform, Wanted};

use super::{Call, Differentiable, Kernels, plain, plain_backward};

type Primitive = FloatTensor<Cube>;

fn tensor<const RANK: usize>(primitive: Primitive) -> Tensor<RANK> {
    Tensor::from_primitive::<Cube>(primitive)
}

fn primitive<const RANK: usize>(tensor: Tensor<RANK>) -> Primitive {
    tensor.try_into_primitive::<Cube>().expect("an operation stays on its device")
}

impl Kernels for Cube {
    fn convolve(
        images: Primitive,
        filter: Primitive,
        bias: Primitive,
        convolution: Convolution,
        _: Arc<Packings>,
    ) -> Primitive {
        primitive(plain::convolve(tensor(images), tensor(filter), tensor(bias), convolution))
    }

    fn pool(images: Primitive, pool: Pool) -> Primitive {
        primitive(plain::pool(tensor(images), pool))
    }

    fn warp(images: Primitive, transforms: Vec<Transform>, fill: Fill) -> Primitive {
        primitive(plain::warp(tensor(images), &transforms, fill))
    }

    fn adam(
        values: Primitive,
        first: Primitive,
        second: Primitive,
        gradient: Primitive,
        adam: Adam,
    ) -> (Primitive, Primitive, Primitive) {
        plain::adam([values, first, second].map(tensor), tensor(gradient), adam).map(primitive).into()
    }
}

impl Differentiable for Cube {
    type Saved = plain_backward::Choices;

    fn forward(call: &Call<Self>, bias: Primitive) -> (Primitive, Self::Saved) {
        let [images, filter] = [call.images.clone(), call.filter.clone()].map(tensor);
        let (output, choices) = plain_backward::forward(images, filter, tensor(bias), call.convolution);
        (primitive(output), choices)
    }

    fn backward(
        call: Call<Self>,
        output: Primitive,
        choices: Self::Saved,
        gradient: Primitive,
        wanted: Wanted,
    ) -> Gradients<Primitive> {
        let tensors = [call.images, call.filter, output, gradient].map(tensor);
        let found = plain_backward::backward(tensors, choices, call.convolution, wanted);
        Gradients {
            images: found.images.map(primitive),
            filter: found.filter.map(primitive),
            bias: found.bias.map(|bias| primitive::<1>(bias.reshape([-1]))),
        }
    }
}
