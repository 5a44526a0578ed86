//! The fused operations on WebGPU. A convolution takes one dispatch forward and at most four backward.
//!
//! Each invocation keeps its tile in registers and leaves reuse to the cache. That needs no workgroup memory and no
//! barrier, which suits the integrated GPUs of laptops.

mod convolution;
mod shader;

use std::sync::Arc;

use burn::{backend::Cube, tensor::Tensor};
use burn_wgpu::CubeTensor;
use emberlens_kernels::{Adam, Convolution, Fill, Gradients, Packings, Pool, Transform, Wanted};

use self::{
    convolution::Shapes,
    shader::{Shader, dimensions},
};
use super::{Call, Differentiable, Kernels, plain};

impl Kernels for Cube {
    fn convolve(
        images: CubeTensor,
        filter: CubeTensor,
        bias: CubeTensor,
        convolution: Convolution,
        _: Arc<Packings>,
    ) -> CubeTensor {
        Shapes::new(&images, &filter, convolution).forward(&images, &filter, &bias).0
    }

    /// Only the pretrained networks pool by itself, and rarely, so burn's kernels do.
    fn pool(images: CubeTensor, pool: Pool) -> CubeTensor {
        let pooled = plain::pool(Tensor::from_primitive::<Cube>(images), pool);
        pooled.try_into_primitive::<Cube>().expect("an operation stays on its device")
    }

    fn warp(images: CubeTensor, transforms: Vec<Transform>, fill: Fill) -> CubeTensor {
        let shape @ [count, height, width, _] = dimensions(&images);
        let mut shader = Shader::new(include_str!("warp.wgsl"), &images);
        shader.constant("SIZE", format_args!("vec2i({width}, {height})")).constant("REFLECT", fill == Fill::Reflect);
        shader.input("images", &images, 3).values("transforms", transforms.as_flattened());
        let warped = shader.output("warped", shape, 3);
        shader.run(count * height * width, 0);
        warped
    }

    fn adam(
        values: CubeTensor,
        first: CubeTensor,
        second: CubeTensor,
        gradient: CubeTensor,
        adam: Adam,
    ) -> (CubeTensor, CubeTensor, CubeTensor) {
        let [length] = dimensions(&values);
        let mut shader = Shader::new(include_str!("adam.wgsl"), &values);
        for (name, tensor) in [("values", &values), ("first", &first), ("second", &second), ("gradient", &gradient)] {
            shader.input(name, tensor, 1);
        }
        shader.values("settings", &[adam.rate, adam.decays[0], adam.decays[1], adam.epsilon]);
        let updated = ["new_values", "new_first", "new_second"].map(|name| shader.output(name, [length], 1));
        shader.run(length, 0);
        updated.into()
    }
}

impl Differentiable for Cube {
    /// Which pixel of each block was the largest, where there is max pooling.
    type Saved = Option<CubeTensor>;

    fn forward(call: &Call<Self>, bias: CubeTensor) -> (CubeTensor, Self::Saved) {
        Shapes::new(&call.images, &call.filter, call.convolution).forward(&call.images, &call.filter, &bias)
    }

    fn backward(
        call: Call<Self>,
        output: CubeTensor,
        choices: Self::Saved,
        gradient: CubeTensor,
        wanted: Wanted,
    ) -> Gradients<CubeTensor> {
        let shapes = Shapes::new(&call.images, &call.filter, call.convolution);
        let slopes = shapes.slopes(&output, choices.as_ref(), gradient);
        let (filter, bias) = wanted.weights.then(|| shapes.weight_gradients(&call.images, &slopes)).unzip();
        Gradients { images: wanted.images.then(|| shapes.image_gradient(&slopes, &call.filter)), filter, bias }
    }
}
