//! Each fused operation spelled out in burn's own operations, which want channels first.

use burn::tensor::{
    Tensor, activation, module,
    ops::{AvgPoolOptions, ConvOptions, GridSampleOptions, GridSamplePaddingMode, MaxPoolOptions},
};
use emberlens_kernels::{Activation, Adam, Convolution, Fill, Form, Pool, Transform};

use crate::floats::upload;

const CHANNELS_FIRST: [usize; 4] = [0, 3, 1, 2];
const CHANNELS_LAST: [usize; 4] = [0, 2, 3, 1];
const OUTPUTS_FIRST: [usize; 4] = [3, 2, 0, 1];

pub fn convolve(images: Tensor<4>, filter: Tensor<4>, bias: Tensor<1>, convolution: Convolution) -> Tensor<4> {
    let sums = convolve_only(upsample_before(images, convolution.form), filter, bias, convolution.form);
    activate(pool_after(sums, convolution.form), convolution.activation)
}

/// The upsampling, if any, before the convolution proper.
fn upsample_before(images: Tensor<4>, form: Form) -> Tensor<4> {
    if form == Form::Upsampled { double(images) } else { images }
}

/// Repeats each pixel 2×2 times.
fn double(images: Tensor<4>) -> Tensor<4> {
    let [count, height, width, channels] = images.dims();
    let rows = count * height;
    let repeated = images.reshape([rows, 1, width, 1, channels]).expand([rows, 2, width, 2, channels]);
    repeated.reshape([count, 2 * height, 2 * width, channels])
}

fn options(form: Form, outputs: usize) -> ConvOptions<2> {
    let (stride, padding) = form.window();
    let groups = if matches!(form, Form::Depthwise { .. }) { outputs } else { 1 };
    ConvOptions::new([stride; 2], padding, [1, 1], groups)
}

/// Whether the convolution is one matrix product, which burn does much faster when asked for one.
fn is_product(form: Form, filter: [usize; 4]) -> bool {
    form == Form::POINTWISE && filter[..2] == [1, 1]
}

/// The convolution proper, with its bias.
fn convolve_only(images: Tensor<4>, filter: Tensor<4>, bias: Tensor<1>, form: Form) -> Tensor<4> {
    let ([count, height, width, inputs], [.., outputs]) = (images.dims(), filter.dims());
    if is_product(form, filter.dims()) {
        let product = images.reshape([count * height * width, inputs]).matmul(filter.reshape([inputs, outputs]));
        return (product + bias.unsqueeze()).reshape([count, height, width, outputs]);
    }
    let (images, filter) = (images.permute(CHANNELS_FIRST), filter.permute(OUTPUTS_FIRST));
    module::conv2d(images, filter, Some(bias), options(form, outputs)).permute(CHANNELS_LAST)
}

/// The pooling, if any, after the convolution proper.
fn pool_after(sums: Tensor<4>, form: Form) -> Tensor<4> {
    match form {
        Form::MaxPooled => channels_first(sums, |sums| module::max_pool2d(sums, MaxPoolOptions::new([2, 2]))),
        Form::MeanPooled => channels_first(sums, |sums| module::avg_pool2d(sums, AvgPoolOptions::new([2, 2]))),
        _ => sums,
    }
}

fn activate(sums: Tensor<4>, activation: Activation) -> Tensor<4> {
    match activation {
        Activation::Linear => sums,
        Activation::Relu => activation::relu(sums),
        Activation::Leaky => activation::leaky_relu(sums, Activation::LEAK.into()),
        Activation::HardSwish => activation::hard_swish(sums),
        Activation::HardSigmoid => activation::hard_sigmoid(sums, 1.0 / 6.0, 0.5),
    }
}

pub fn pool(images: Tensor<4>, pool: Pool) -> Tensor<4> {
    match pool {
        Pool::Max => {
            channels_first(images, |images| module::max_pool2d(images, MaxPoolOptions::new([3, 3]).with_stride([2, 2])))
        }
        Pool::Mean => channels_first(images, |images| {
            module::avg_pool2d(images, AvgPoolOptions::new([3, 3]).with_stride([1, 1]).with_padding([1, 1]))
        }),
        Pool::Global => {
            let [count, height, width, channels] = images.dims();
            images.reshape([count, 1, height * width, channels]).mean_dim(2)
        }
    }
}

pub fn warp(images: Tensor<4>, transforms: &[Transform], fill: Fill) -> Tensor<4> {
    let [count, height, width, _] = images.dims();
    let device = images.device();
    let transforms = upload(transforms.concat(), [count, 2, 3], &device);
    let from_centre = |length: usize| {
        upload((0..length).map(|index| index as f32 - (length - 1) as f32 / 2.0).collect(), [length], &device)
    };
    let column = |index| transforms.clone().narrow(2, index, 1).reshape([count, 1, 1, 2]);
    let across = column(0) * from_centre(width).reshape([1, 1, width, 1]) + column(2);
    let down = column(1) * from_centre(height).reshape([1, height, 1, 1]);
    // burn's grid runs from −1 to 1 between the image's outer edges.
    let grid = (across + down) * upload(vec![2.0 / width as f32, 2.0 / height as f32], [1, 1, 1, 2], &device);
    let padding = match fill {
        Fill::Reflect => GridSamplePaddingMode::Reflection,
        Fill::Zero => GridSamplePaddingMode::Zeros,
    };
    channels_first(images, |images| {
        images.grid_sample_2d(grid, GridSampleOptions::default().with_padding_mode(padding))
    })
}

pub fn adam([values, first, second]: [Tensor<1>; 3], gradient: Tensor<1>, adam: Adam) -> [Tensor<1>; 3] {
    let first = first * adam.decays[0] + gradient.clone() * (1.0 - adam.decays[0]);
    let second = second * adam.decays[1] + gradient.square() * (1.0 - adam.decays[1]);
    [values - first.clone() * adam.rate / (second.clone().sqrt() + adam.epsilon), first, second]
}

fn channels_first(images: Tensor<4>, operation: impl FnOnce(Tensor<4>) -> Tensor<4>) -> Tensor<4> {
    operation(images.permute(CHANNELS_FIRST)).permute(CHANNELS_LAST)
}
