//! The layers of each size of the network.

use emberlens_kernels::Activation::{self, Linear, Relu};
use emberlens_protocol::spot::CELL;
use serde::{Deserialize, Serialize};

/// Each convolution's side, stride, outputs and activation. The strides multiply to a cell.
type Convolutions = &'static [(usize, usize, usize, Activation)];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Architecture {
    /// Small, with an LSTM that carries its state through a whole stream.
    Compact,
    /// The published one, whose LSTM reads a sliding window.
    Windowed,
}

/// An architecture's sizes and initial weights.
pub(super) struct Config {
    /// Values for each pixel of one frame.
    channels: usize,
    convolutions: Convolutions,
    /// The frames that the first convolution reads at once.
    stacked_frames: usize,
    hidden: usize,
    window: Option<usize>,
    /// The side of the square of pixels that the gates read where there are no convolutions.
    bare_gate_side: usize,
    /// Multiplies the logits.
    pub head_gain: f32,
    /// Of the initial weights. Without one, each layer's follows from its fan-in.
    pub weight_variance: Option<f32>,
    pub forget_bias: f32,
    pub head_bias: f32,
}

const COMPACT: Config = Config {
    channels: 8,
    convolutions: &[(4, 2, 16, Relu), (3, 2, 24, Relu), (3, 1, 24, Relu)],
    stacked_frames: 1,
    hidden: 12,
    window: None,
    bare_gate_side: CELL,
    // The LSTM's few outputs lie between −1 and 1, so the head would otherwise take long to become confident.
    head_gain: 5.0,
    weight_variance: None,
    // It starts by remembering, and by expecting a healthy shell.
    forget_bias: 1.5,
    head_bias: -0.6,
};

const WINDOWED: Config = Config {
    channels: 1,
    convolutions: &[
        (11, 1, 64, Relu),
        (5, 1, 128, Relu),
        (3, 1, 128, Relu),
        (3, 1, 64, Relu),
        (5, 1, 64, Relu),
        (11, CELL, 64, Linear),
    ],
    stacked_frames: 10,
    hidden: 64,
    window: Some(10),
    bare_gate_side: 33,
    head_gain: 1.0,
    weight_variance: Some(0.001),
    forget_bias: 0.0,
    head_bias: 0.0,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Body {
    Both,
    CnnAlone,
    /// Its gates read the pixels themselves.
    LstmAlone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Design {
    pub architecture: Architecture,
    pub body: Body,
}

pub(super) struct LayerSpec {
    pub name: String,
    pub filter: [usize; 4],
    pub stride: usize,
    pub activation: Activation,
}

impl LayerSpec {
    /// The filter's values, which the bias's follow.
    pub fn weights(&self) -> usize {
        self.filter.iter().product()
    }
}

impl Design {
    pub(super) fn config(self) -> &'static Config {
        match self.architecture {
            Architecture::Compact => &COMPACT,
            Architecture::Windowed => &WINDOWED,
        }
    }

    /// Values for each pixel of one frame.
    pub fn channels(self) -> usize {
        self.config().channels
    }

    /// The frames that the first layer reads at once.
    pub fn depth(self) -> usize {
        if self.body == Body::LstmAlone { 1 } else { self.config().stacked_frames }
    }

    /// The timesteps after which the LSTM starts afresh, unless it carries its state for ever.
    pub fn window(self) -> Option<usize> {
        self.config().window
    }

    pub(super) fn hidden(self) -> usize {
        self.config().hidden
    }

    /// The side of one cell's receptive field, in pixels.
    pub fn receptive_field(self) -> usize {
        self.layers().iter().rev().fold(1, |side, layer| (side - 1) * layer.stride + layer.filter[0])
    }

    /// How far the receptive field starts before its cell.
    pub fn margin(self) -> usize {
        (self.receptive_field() - CELL).div_ceil(2)
    }

    pub(super) fn layers(self) -> Vec<LayerSpec> {
        let (mut layers, mut inputs) = (Vec::new(), self.channels() * self.depth());
        let mut add = |name: &str, side, stride, [inputs, outputs]: [usize; 2], activation| {
            layers.push(LayerSpec { name: name.into(), filter: [side, side, inputs, outputs], stride, activation });
            outputs
        };
        let (convolutions, side, stride) = match self.body {
            Body::LstmAlone => (&[][..], self.config().bare_gate_side, CELL),
            _ => (self.config().convolutions, 1, 1),
        };
        for (number, &(side, stride, outputs, activation)) in (1..).zip(convolutions) {
            inputs = add(&format!("convolution{number}"), side, stride, [inputs, outputs], activation);
        }
        if self.body != Body::CnnAlone {
            add("gates", side, stride, [inputs, 4 * self.hidden()], Linear);
            add("recurrent", 1, 1, [self.hidden(), 4 * self.hidden()], Linear);
            inputs = self.hidden();
        }
        // A two-class softmax depends only on the difference of its two logits, which is this one.
        add("head", 1, 1, [inputs, 1], Linear);
        layers
    }
}
