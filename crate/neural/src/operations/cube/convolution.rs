//! The dispatches of a convolution's passes.

use burn_wgpu::CubeTensor;
use emberlens_kernels::{Activation, Convolution, Form};

use super::shader::{Shader, dimensions};

/// The weight gradient cuts its sum over pixels into slices, until about this many invocations share it.
const BUSY: usize = 16_384;
const LEAST_SLICE: usize = 32;

pub struct Shapes {
    convolution: Convolution,
    images: [usize; 4],
    filter: [usize; 4],
    output: [usize; 4],
    /// Of the convolution proper, before any pooling.
    sums: [usize; 4],
}

fn pixels([count, height, width, _]: [usize; 4]) -> usize {
    count * height * width
}

fn size([_, height, width, _]: [usize; 4]) -> String {
    format!("vec2u({width}, {height})")
}

impl Shapes {
    pub fn new(images: &CubeTensor, filter: &CubeTensor, convolution: Convolution) -> Self {
        let (images, filter) = (dimensions(images), dimensions(filter));
        let output @ [count, height, width, outputs] = convolution.form.output_shape(images, filter);
        let pooling = if matches!(convolution.form, Form::MaxPooled | Form::MeanPooled) { 2 } else { 1 };
        Self { convolution, images, filter, output, sums: [count, pooling * height, pooling * width, outputs] }
    }

    fn is_depthwise(&self) -> bool {
        matches!(self.convolution.form, Form::Depthwise { .. })
    }

    fn shader(&self, body: &str, resident: &CubeTensor) -> Shader {
        let Convolution { form, activation } = self.convolution;
        let (stride, [rows, columns]) = form.window();
        let mut shader = Shader::new(body, resident);
        shader
            .constant("IMAGES", size(self.images))
            .constant("SUMS", size(self.sums))
            .constant("OUTPUT", size(self.output))
            .constant("TAPS", format_args!("vec2u({}, {})", self.filter[1], self.filter[0]))
            .constant("PADDING", format_args!("vec2u({columns}, {rows})"))
            .constant("STRIDE", format_args!("{stride}u"))
            .constant("INPUTS", format_args!("{}u", self.images[3]))
            .constant("OUTPUTS", format_args!("{}u", self.output[3]))
            .constant("ENLARGING", if form == Form::Upsampled { "2u" } else { "1u" })
            .constant("DEPTHWISE", self.is_depthwise())
            .constant("MAX_POOLED", form == Form::MaxPooled)
            .constant("MEAN_POOLED", form == Form::MeanPooled)
            .constant("HARD_SWISH", activation == Activation::HardSwish)
            .constant("HARD_SIGMOID", activation == Activation::HardSigmoid);
        let is_hard = matches!(activation, Activation::HardSwish | Activation::HardSigmoid);
        shader.constant("LEAK", format_args!("{:?}", if is_hard { 0.0 } else { activation.negative_slope() }));
        shader
    }

    /// The forward pass and the images' gradient are one shader, whose tile is four pixels by eight channels.
    fn gather(&self, backward: bool, source: &CubeTensor, filter: &CubeTensor) -> Shader {
        let mut shader = self.shader(include_str!("gather.wgsl"), source);
        let channels = if backward { self.output[3] } else { self.images[3] };
        shader.constant("BACKWARD", backward).input("source", source, channels).input(
            "weights",
            filter,
            self.filter[3],
        );
        shader
    }

    /// The output, and the choices of max pooling.
    pub fn forward(
        &self,
        images: &CubeTensor,
        filter: &CubeTensor,
        bias: &CubeTensor,
    ) -> (CubeTensor, Option<CubeTensor>) {
        let [count, .., outputs] = self.output;
        let mut shader = self.gather(false, images, filter);
        let output = shader.input("bias", bias, outputs).output("result", self.output, outputs);
        let choices =
            (self.convolution.form == Form::MaxPooled).then(|| shader.output("choices", self.output, outputs));
        if choices.is_none() {
            shader.absent("choices");
        }
        shader.run(pixels(self.sums).div_ceil(4) * outputs.div_ceil(8), count);
        (output, choices)
    }

    /// The gradient at the sums: back through the activation and the pooling.
    pub fn slopes(&self, output: &CubeTensor, choices: Option<&CubeTensor>, gradient: CubeTensor) -> CubeTensor {
        if self.convolution.activation.negative_slope() == 1.0 && self.sums == self.output {
            return gradient;
        }
        let outputs = self.output[3];
        let mut shader = self.shader(include_str!("slopes.wgsl"), output);
        match choices {
            Some(choices) => shader.input("choices", choices, outputs),
            None => shader.absent("choices"),
        };
        let slopes = shader
            .input("result", output, outputs)
            .input("gradient", &gradient, outputs)
            .output("slopes", self.sums, outputs);
        shader.run(pixels(self.output) * outputs.div_ceil(4), 0);
        slopes
    }

    pub fn image_gradient(&self, slopes: &CubeTensor, filter: &CubeTensor) -> CubeTensor {
        let [count, .., inputs] = self.images;
        let mut shader = self.gather(true, slopes, filter);
        let gradient = shader.absent("bias").absent("choices").output("result", self.images, inputs);
        let tiles = if self.convolution.form == Form::Upsampled {
            pixels(self.images)
        } else {
            pixels(self.images).div_ceil(4)
        };
        shader.run(tiles * inputs.div_ceil(8), count);
        gradient
    }

    /// The filter's and the bias's. Slices are summed in order by a second dispatch, as WebGPU has no atomic floats.
    pub fn weight_gradients(&self, images: &CubeTensor, slopes: &CubeTensor) -> (CubeTensor, CubeTensor) {
        let [height, width, inputs, outputs] = self.filter;
        let rows = height * width * inputs;
        let tiles = (height * width * inputs.div_ceil(8) + 1) * outputs.div_ceil(8);
        let slices = (BUSY / tiles).min(pixels(self.sums) / LEAST_SLICE).max(1);

        let mut shader = self.shader(include_str!("weights.wgsl"), images);
        shader
            .constant("SLICES", format_args!("{slices}u"))
            .input("images", images, self.images[3])
            .input("slopes", slopes, outputs);
        let partial = shader.output("partial", [slices, rows + 1, outputs], outputs);
        shader.run(slices * tiles, self.images[0]);

        let mut shader = Shader::new(include_str!("slices.wgsl"), images);
        shader
            .constant("SLICES", format_args!("{slices}u"))
            .constant("ROWS", format_args!("{rows}u"))
            .constant("PARTS", format_args!("{}u", outputs.div_ceil(4)));
        shader.input("partial", &partial, outputs);
        let gradients = (shader.output("weights", self.filter, outputs), shader.output("bias", [outputs], outputs));
        shader.run((rows + 1) * outputs.div_ceil(4), 0);
        gradients
    }
}
