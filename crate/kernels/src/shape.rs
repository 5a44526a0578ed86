//! What each operation computes. Every backend reads these same descriptions.

/// A convolution with its bias, resampling and activation. Filters are `[height, width, inputs, outputs]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Convolution {
    pub form: Form,
    /// Applied last, after any pooling.
    pub activation: Activation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Any filter size. `padding` is the rows and the columns of zeros on each side.
    Plain { stride: usize, padding: [usize; 2] },
    /// Each channel by itself. The filter is `[height, width, 1, channels]`.
    Depthwise { stride: usize, padding: [usize; 2] },
    /// Doubles the image by repeating pixels, then [`Form::SAME`].
    Upsampled,
    /// [`Form::SAME`], then the mean of each 2×2 block.
    MeanPooled,
    /// [`Form::SAME`], then the largest of each 2×2 block.
    MaxPooled,
}

impl Form {
    /// A 3×3 filter that keeps the image's size.
    pub const SAME: Self = Self::Plain { stride: 1, padding: [1, 1] };
    /// A 1×1 filter. On images of one pixel it is a dense layer.
    pub const POINTWISE: Self = Self::Plain { stride: 1, padding: [0, 0] };

    pub const fn then(self, activation: Activation) -> Convolution {
        Convolution { form: self, activation }
    }

    /// The stride and padding of the convolution proper, resampling aside.
    pub const fn window(self) -> (usize, [usize; 2]) {
        match self {
            Self::Plain { stride, padding } | Self::Depthwise { stride, padding } => (stride, padding),
            Self::Upsampled | Self::MeanPooled | Self::MaxPooled => (1, [1, 1]),
        }
    }

    pub fn output_shape(self, input: [usize; 4], filter: [usize; 4]) -> [usize; 4] {
        let side = |axis: usize| match self {
            Self::Plain { stride, padding } | Self::Depthwise { stride, padding } => {
                (input[axis + 1] + 2 * padding[axis] - filter[axis]) / stride + 1
            }
            Self::Upsampled => input[axis + 1] * 2,
            Self::MeanPooled | Self::MaxPooled => input[axis + 1] / 2,
        };
        [input[0], side(0), side(1), filter[3]]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activation {
    Linear,
    Relu,
    /// Keeps [`Activation::LEAK`] of a negative value.
    Leaky,
    /// For inference only.
    HardSwish,
    /// For inference only.
    HardSigmoid,
}

impl Activation {
    pub const LEAK: f32 = 0.2;

    /// The slope where the output is not positive; elsewhere it is 1.
    ///
    /// # Panics
    /// For the activations that are for inference only.
    pub fn negative_slope(self) -> f32 {
        match self {
            Self::Linear => 1.0,
            Self::Relu => 0.0,
            Self::Leaky => Self::LEAK,
            Self::HardSwish | Self::HardSigmoid => panic!("{self:?} has no backward pass"),
        }
    }
}

/// The pooling of the pretrained networks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pool {
    /// The largest of 3×3 pixels, at a stride of 2, without padding.
    Max,
    /// The mean of 3×3 pixels, counting zeros beyond the edge.
    Mean,
    /// The mean of the whole image.
    Global,
}

/// What a warp finds beyond the image's edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fill {
    Reflect,
    Zero,
}

/// One step of Adam: `value −= rate · first / (√second + epsilon)`, after the moments have taken in the gradient.
/// The caller folds the bias correction into `rate` and `epsilon`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Adam {
    pub rate: f32,
    /// How much of the first and of the second moment is kept.
    pub decays: [f32; 2],
    pub epsilon: f32,
}
