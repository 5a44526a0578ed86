//! The networks as ONNX, whose images are `[count, channels, height, width]`.

use emberlens_kernels::{Activation, Convolution, Form};
use emberlens_onnx::Attribute::{Float, Integer, Integers};
use emberlens_onnx::Value;

use crate::Weights;

/// A layer's values on the host.
#[derive(Clone, Copy)]
pub struct Parameters<'a> {
    /// Height, width, inputs and outputs.
    pub shape: [usize; 4],
    pub filter: &'a [f32],
    pub bias: &'a [f32],
}

impl<'a> Parameters<'a> {
    /// Takes a filter and then its bias off the front of a network's values.
    pub fn take(values: &mut &'a [f32], shape: [usize; 4]) -> Self {
        let mut take = |count: usize| values.split_off(..count).expect("the values fit their network");
        Self { shape, filter: take(shape.iter().product()), bias: take(shape[3]) }
    }

    /// # Panics
    /// For the forms that only GANs have.
    pub fn convolve<'g>(self, images: Value<'g>, Convolution { form, activation }: Convolution) -> Value<'g> {
        assert!(!matches!(form, Form::MeanPooled | Form::Upsampled), "GANs are not exported");
        let (graph, (stride, [rows, columns])) = (images.graph, form.window());
        let groups = if matches!(form, Form::Depthwise { .. }) { self.shape[3] } else { 1 };
        let attributes = [
            ("strides", Integers(&[stride as i64; 2])),
            ("pads", Integers(&[rows, columns, rows, columns].map(|pixels| pixels as i64))),
            ("group", Integer(groups as i64)),
        ];
        let filter = graph.tensor(self.filter, &self.shape).transpose(&[3, 2, 0, 1]);
        let sums = images.apply("Conv", &[filter, graph.floats(self.bias)], &attributes);
        let sums = if form == Form::MaxPooled { sums.halve("MaxPool") } else { sums };
        match activation {
            Activation::Linear => sums,
            Activation::Relu => sums.map("Relu"),
            Activation::Leaky => sums.apply("LeakyRelu", &[], &[("alpha", Float(Activation::LEAK))]),
            Activation::HardSwish => sums.map("HardSwish"),
            Activation::HardSigmoid => sums.apply("HardSigmoid", &[], &[("alpha", Float(1.0 / 6.0))]),
        }
    }
}

/// By each channel's mean and spread.
pub fn standardise<'g>(images: Value<'g>, mean: &[f32], spread: &[f32]) -> Value<'g> {
    (images - images.graph.tensor(mean, &[3, 1, 1])) / images.graph.tensor(spread, &[3, 1, 1])
}

impl Weights {
    /// A classifier's probabilities for pictures of values from 0 to 255.
    pub fn onnx<'g>(&self, pictures: Value<'g>) -> Value<'g> {
        let (mut values, mut images) =
            (&self.values[..], standardise(pictures, &self.statistics.mean, &self.statistics.spread));
        for layer in self.network.layers() {
            if layer.convolution.form == Form::POINTWISE {
                images = images.transpose(&[0, 2, 3, 1]).reshape(&[0, -1, 1, 1]);
            }
            images = Parameters::take(&mut values, layer.filter).convolve(images, layer.convolution);
        }
        images.map("Flatten").map("Softmax")
    }
}
