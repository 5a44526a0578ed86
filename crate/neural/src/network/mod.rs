//! The networks that are trained here. Each is a list of layers whose parameters lie end to end in one vector.

pub mod classifier;
pub mod discriminator;
pub mod generator;

use burn::tensor::{Device, Gradients, Tensor};
use emberlens_kernels::{Activation, Convolution, Form};
use emberlens_protocol::limits;
use serde::{Deserialize, Serialize};

use crate::{
    layer::Layer,
    operations::Operations,
    random::{Purpose, keyed, normals},
    statistics::Scaling,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Network {
    Classifier { classes: u32 },
    Generator { architecture: GanArchitecture, classes: u32 },
    Discriminator { architecture: GanArchitecture, classes: u32 },
}

/// Of a generator and its discriminator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum GanArchitecture {
    /// Convolutional, told the class, and small enough for a laptop's CPU.
    Narrow,
    Paper,
    Dense,
}

impl Network {
    pub fn classes(self) -> usize {
        let (Self::Classifier { classes } | Self::Generator { classes, .. } | Self::Discriminator { classes, .. }) =
            self;
        classes as usize
    }

    /// Whether weights may describe this network. A discriminator never leaves its trainer.
    pub fn is_usable(self) -> bool {
        !matches!(self, Self::Discriminator { .. }) && (1..=limits::CLASSES).contains(&self.classes())
    }

    /// As stored in a file, such as `classifier/3`.
    pub fn name(self) -> String {
        let kind = match self {
            Self::Classifier { .. } => "classifier",
            Self::Generator { architecture: GanArchitecture::Narrow, .. } => "narrow-generator",
            Self::Generator { architecture: GanArchitecture::Paper, .. } => "paper-generator",
            Self::Generator { architecture: GanArchitecture::Dense, .. } => "dense-generator",
            Self::Discriminator { .. } => "discriminator",
        };
        format!("{kind}/{}", self.classes())
    }

    pub fn named(name: &str) -> Option<Self> {
        let classes = name.split_once('/')?.1.parse().ok()?;
        let generators = [GanArchitecture::Narrow, GanArchitecture::Paper, GanArchitecture::Dense]
            .map(|architecture| Self::Generator { architecture, classes });
        let mut networks = generators.into_iter().chain([Self::Classifier { classes }]);
        networks.find(|network| network.is_usable() && network.name() == name)
    }

    pub fn scaling(self) -> Scaling {
        match self {
            Self::Classifier { .. } => Scaling::Channels,
            Self::Generator { architecture, .. } | Self::Discriminator { architecture, .. } => match architecture {
                GanArchitecture::Narrow => Scaling::Pixels,
                GanArchitecture::Paper | GanArchitecture::Dense => Scaling::Fixed,
            },
        }
    }

    pub fn layers(self) -> Vec<LayerSpec> {
        match self {
            Self::Classifier { .. } => classifier::layers(self.classes()),
            Self::Generator { architecture, .. } => generator::layers(architecture, self.classes()),
            Self::Discriminator { architecture, .. } => discriminator::layers(architecture, self.classes()),
        }
    }

    /// The number of parameters.
    pub fn size(self) -> usize {
        self.layers().iter().map(|layer| layer.filter_size() + layer.filter[3]).sum()
    }

    /// Normal weights and zero biases. The weights have He initialisation, except in the GANs that follow the DCGAN
    /// convention: at its small learning rate, they would hardly leave larger ones behind.
    pub fn initial(self, seed: u64) -> Vec<f32> {
        let role = u64::from(matches!(self, Self::Discriminator { .. }));
        let mut values = Vec::with_capacity(self.size());
        for (index, layer) in (0..).zip(self.layers()) {
            let (size, outputs) = (layer.filter_size(), layer.filter[3]);
            if matches!(layer.convolution.form, Form::Depthwise { .. }) {
                values.resize(values.len() + size, 1.0);
            } else {
                let deviation = match self {
                    Self::Generator { architecture, .. } | Self::Discriminator { architecture, .. }
                        if architecture != GanArchitecture::Narrow =>
                    {
                        0.02
                    }
                    _ => layer.gain * (2.0 / (size / outputs) as f32).sqrt(),
                };
                values.extend(
                    normals(&mut keyed(seed, Purpose::Weights, role, index), size).map(|value| value * deviation),
                );
            }
            values.resize(values.len() + outputs, 0.0);
        }
        values
    }
}

/// A layer without its values.
#[derive(Clone, Copy)]
pub struct LayerSpec {
    pub name: &'static str,
    pub filter: [usize; 4],
    pub convolution: Convolution,
    /// Multiplies the standard deviation of He initialisation.
    gain: f32,
}

impl LayerSpec {
    fn convolution(name: &'static str, inputs: usize, outputs: usize, convolution: Convolution) -> Self {
        Self { name, filter: [3, 3, inputs, outputs], convolution, gain: 1.0 }
    }

    fn dense(name: &'static str, inputs: usize, outputs: usize, activation: Activation) -> Self {
        Self { name, filter: [1, 1, inputs, outputs], convolution: Form::POINTWISE.then(activation), gain: 1.0 }
    }

    /// A factor and an offset for each channel, as follow a normalisation.
    fn affine(name: &'static str, channels: usize, activation: Activation) -> Self {
        let convolution = Form::Depthwise { stride: 1, padding: [0, 0] }.then(activation);
        Self { name, filter: [1, 1, 1, channels], convolution, gain: 1.0 }
    }

    fn with_gain(self, gain: f32) -> Self {
        Self { gain, ..self }
    }

    fn filter_size(&self) -> usize {
        self.filter.iter().product()
    }
}

/// A network's layers on a device.
#[derive(Clone)]
pub struct Stack {
    pub network: Network,
    pub device: Device,
    layers: Vec<(Layer, Convolution)>,
}

impl Stack {
    pub fn new(network: Network, values: Tensor<1>, operations: Operations) -> Self {
        let mut start = 0;
        let mut take = |length| {
            start += length;
            values.clone().narrow(0, start - length, length)
        };
        let layers = network.layers().into_iter().map(|layer| {
            let filter = take(layer.filter_size()).reshape(layer.filter);
            (Layer::new(filter, take(layer.filter[3]), operations), layer.convolution)
        });
        Self { network, device: values.device(), layers: layers.collect() }
    }

    /// The same network, with gradients wanted.
    pub fn requiring_grad(&self) -> Self {
        let layers = self.layers.iter().map(|(layer, convolution)| (layer.requiring_grad(), *convolution)).collect();
        Self { network: self.network, device: self.device.clone(), layers }
    }

    /// Takes a tracked network's gradient, in the order of its values.
    pub fn gradient(&self, gradients: &mut Gradients) -> Tensor<1> {
        Tensor::cat(self.layers.iter().flat_map(|(layer, _)| layer.gradients(gradients)).collect(), 0)
    }

    fn depth(&self) -> usize {
        self.layers.len()
    }

    /// Runs layers in turn, flattening the images for a dense one.
    fn run(&self, layers: std::ops::Range<usize>, images: Tensor<4>) -> Tensor<4> {
        self.layers[layers].iter().fold(images, |images, (layer, convolution)| {
            let images = if convolution.form == Form::POINTWISE { flatten(images) } else { images };
            layer.apply(images, *convolution)
        })
    }
}

fn flatten(images: Tensor<4>) -> Tensor<4> {
    let [count, height, width, channels] = images.dims();
    images.reshape([count, 1, 1, height * width * channels])
}

/// `length` values, with a one at the place of `class`.
pub fn one_hot(class: u32, length: usize) -> impl Iterator<Item = f32> {
    (0..length as u32).map(move |index| f32::from(index == class))
}
