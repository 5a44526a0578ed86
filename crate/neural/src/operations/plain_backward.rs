//! The two passes of a convolution in training, in burn's own operations, for a backend without kernels of its own.

use burn::{
    backend::{Dispatch, ops::ModuleOps},
    tensor::{Int, Tensor, module, ops::MaxPoolOptions},
};
use emberlens_kernels::{Activation, Convolution, Form, Gradients, Wanted};

use super::plain::{self, CHANNELS_FIRST, CHANNELS_LAST, OUTPUTS_FIRST};

/// Max pooling's winners, channels first.
pub type Choices = Option<Tensor<4, Int>>;

pub fn forward(
    images: Tensor<4>,
    filter: Tensor<4>,
    bias: Tensor<1>,
    convolution: Convolution,
) -> (Tensor<4>, Choices) {
    if convolution.form != Form::MaxPooled {
        return (plain::convolve(images, filter, bias, convolution), None);
    }
    let sums = plain::weigh(images, filter, bias, convolution.form).permute(CHANNELS_FIRST);
    let (pooled, choices) = module::max_pool2d_with_indices(sums, MaxPoolOptions::new([2, 2]));
    (plain::activate(pooled.permute(CHANNELS_LAST), convolution.activation), Some(choices))
}

/// The bias's gradient is `[1, 1, 1, outputs]`.
pub fn backward(
    [images, filter, output, gradient]: [Tensor<4>; 4],
    choices: Choices,
    Convolution { form, activation }: Convolution,
    wanted: Wanted,
) -> Gradients<Tensor<4>> {
    let gradient = match activation {
        Activation::Linear => gradient,
        _ => gradient.clone().mask_where(output.lower_equal_elem(0.0), gradient * activation.negative_slope()),
    };
    let (shape @ [count, height, width, inputs], filter_shape @ [.., outputs]) = (images.dims(), filter.dims());
    let rows = gradient.clone().reshape([gradient.shape().num_elements() / outputs, outputs]);
    let bias = wanted.weights.then(|| rows.clone().sum_dim(0).reshape([1, 1, 1, outputs]));
    if plain::is_product(form, filter_shape) {
        let (images, filter) = (images.reshape([count * height * width, inputs]), filter.reshape([inputs, outputs]));
        return Gradients {
            images: wanted.images.then(|| rows.clone().matmul(filter.transpose()).reshape(shape)),
            filter: wanted.weights.then(|| images.transpose().matmul(rows).reshape(filter_shape)),
            bias,
        };
    }

    let mut gradient = gradient.permute(CHANNELS_FIRST);
    if matches!(form, Form::MaxPooled | Form::MeanPooled) {
        // Only its shape is read.
        let sums = Tensor::empty([count, outputs, height, width], &images.device());
        gradient = match choices {
            Some(choices) => {
                module::max_pool2d_with_indices_backward(sums, [2, 2], [2, 2], [0, 0], [1, 1], false, gradient, choices)
            }
            None => module::avg_pool2d_backward(sums, gradient, [2, 2], [2, 2], [0, 0], true, false),
        };
    }
    let (images, filter) = (plain::enlarge(images, form).permute(CHANNELS_FIRST), filter.permute(OUTPUTS_FIRST));
    let through = |backward: fn(_, _, _, _) -> _| {
        let [images, filter, gradient] = [&images, &filter, &gradient].map(|tensor| tensor.clone().into_dispatch());
        Tensor::<4>::from_dispatch(backward(images, filter, gradient, plain::options(form, outputs)))
    };
    let to_images = || {
        let found = through(Dispatch::conv2d_x_backward).permute(CHANNELS_LAST);
        if form == Form::Upsampled { plain::shrink(found, Form::MeanPooled) * 4.0 } else { found }
    };
    let filter = wanted.weights.then(|| through(Dispatch::conv2d_weight_backward).permute([2, 3, 1, 0]));
    Gradients { images: wanted.images.then(to_images), filter, bias }
}
