//! A convolution's two passes, and the choice of a method for them.

use std::{borrow::Cow, sync::OnceLock};

use crate::{
    Activation, Convolution, Form, depthwise, direct,
    transform::{Downsampling, Same, Upsampling},
    vector::add,
    winograd,
};

/// A filter packed for the kernels, made on first use. It must be used with only one filter and one convolution.
#[derive(Debug, Default)]
pub struct Packings {
    pub(crate) forward: OnceLock<Vec<f32>>,
    pub(crate) backward: OnceLock<Vec<f32>>,
}

/// What both passes of a convolution read.
#[derive(Clone, Copy)]
pub struct Operands<'a> {
    pub convolution: Convolution,
    pub images: &'a [f32],
    pub shape: [usize; 4],
    pub filter: &'a [f32],
    pub filter_shape: [usize; 4],
    pub packings: &'a Packings,
}

pub struct Output {
    pub values: Vec<f32>,
    /// Which of its four pixels each max-pooled value came from, in the kernel's own layout. Empty unless training.
    pub choices: Vec<f32>,
}

/// Which gradients to compute.
#[derive(Clone, Copy, Debug)]
pub struct Wanted {
    pub images: bool,
    /// The filter's and the bias's.
    pub weights: bool,
}

pub struct Gradients<T = Vec<f32>> {
    pub images: Option<T>,
    pub filter: Option<T>,
    pub bias: Option<T>,
}

enum Method {
    Same,
    Upsampling,
    Downsampling,
    Depthwise,
    Direct,
}

impl Operands<'_> {
    pub fn output_shape(&self) -> [usize; 4] {
        self.convolution.form.output_shape(self.shape, self.filter_shape)
    }

    /// `training` keeps what [`Self::backward`] will need.
    ///
    /// # Panics
    /// If the shapes do not fit each other.
    pub fn forward(&self, bias: &[f32], training: bool) -> Output {
        assert_eq!(bias.len(), self.filter_shape[3]);
        let plain = |values| Output { values, choices: Vec::new() };
        let mut output = match self.method() {
            Method::Same => winograd::forward::<Same>(self, training),
            Method::Upsampling => winograd::forward::<Upsampling>(self, training),
            Method::Downsampling => winograd::forward::<Downsampling>(self, training),
            Method::Depthwise => plain(depthwise::forward(self)),
            Method::Direct => plain(direct::forward(self)),
        };
        self.convolution.activation.apply(&mut output.values, bias);
        output
    }

    /// Carries `gradient` back from the `output` and `choices` that [`Self::forward`] gave.
    pub fn backward(&self, output: &[f32], choices: &[f32], gradient: &[f32], wanted: Wanted) -> Gradients {
        assert!([output.len(), gradient.len()] == [self.output_shape().iter().product(); 2]);
        let gradient: Cow<[f32]> = match self.convolution.activation {
            Activation::Linear => gradient.into(),
            activation => {
                let slope = activation.negative_slope();
                gradient
                    .iter()
                    .zip(output)
                    .map(|(gradient, &output)| gradient * if output > 0.0 { 1.0 } else { slope })
                    .collect()
            }
        };
        let (images, filter) = match self.method() {
            Method::Same => winograd::backward::<Same>(self, &gradient, choices, wanted),
            Method::Upsampling => winograd::backward::<Upsampling>(self, &gradient, choices, wanted),
            Method::Downsampling => winograd::backward::<Downsampling>(self, &gradient, choices, wanted),
            Method::Depthwise => depthwise::backward(self, &gradient, wanted),
            Method::Direct => direct::backward(self, &gradient, wanted),
        };
        Gradients { images, filter, bias: wanted.weights.then(|| sum_pixels(&gradient, self.filter_shape[3])) }
    }

    fn method(&self) -> Method {
        let ([height, width, inputs, outputs], form) = (self.filter_shape, self.convolution.form);
        assert_eq!(self.filter.len(), height * width * inputs * outputs);
        if let Form::Depthwise { .. } = form {
            assert_eq!([inputs, outputs], [1, self.shape[3]]);
            return Method::Depthwise;
        }
        assert_eq!(inputs, self.shape[3]);
        match (form, [height, width]) {
            (Form::MaxPooled | Form::Plain { stride: 1, .. }, [3, 3]) => Method::Same,
            (Form::Upsampled, [3, 3]) => Method::Upsampling,
            (Form::MeanPooled, [3, 3]) => Method::Downsampling,
            (Form::Plain { .. }, _) => Method::Direct,
            _ => panic!("{form:?} needs a 3×3 filter"),
        }
    }
}

/// Each channel's total.
pub(crate) fn sum_pixels(pixels: &[f32], channels: usize) -> Vec<f32> {
    // Several pixels at a time, so that a few channels vectorise too.
    let mut runs = vec![0.0; channels * 128_usize.div_ceil(channels)];
    pixels.chunks(runs.len()).for_each(|run| add(&mut runs, run));
    let mut totals = vec![0.0; channels];
    runs.chunks(channels).for_each(|pixel| add(&mut totals, pixel));
    totals
}
