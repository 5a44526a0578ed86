//! The layers of each size of the network.

use emberlens_kernels::Activation::{self, Linear, Relu};
use emberlens_protocol::spot::CELL;
use serde::{Deserialize, Serialize};

/// Each convolution's side, stride, outputs and activation. The strides multiply to a cell.
type Convolutions = &'static [(usize, usize, usize, Activation)];

const COMPACT: Convolutions = &[(4, 2, 16, Relu), (3, 2, 24, Relu), (3, 1, 24, Relu)];
const PAPER: Convolutions = &[
    (11, 1, 64, Relu),
    (5, 1, 128, Relu),
    (3, 1, 128, Relu),
    (3, 1, 64, Relu),
    (5, 1, 64, Relu),
    (11, CELL, 64, Linear),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Body {
    Both,
    CnnAlone,
    /// Its gates read the pixels themselves.
    LstmAlone,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Design {
    pub paper: bool,
    pub body: Body,
}

pub(super) struct Shape {
    pub name: String,
    pub filter: [usize; 4],
    pub stride: usize,
    pub activation: Activation,
}

impl Shape {
    /// The filter's values, which the bias's follow.
    pub fn weights(&self) -> usize {
        self.filter.iter().product()
    }
}

impl Design {
    /// Values for each pixel of one frame.
    pub fn channels(self) -> usize {
        if self.paper { 1 } else { 8 }
    }

    /// The frames that the first layer reads at once.
    pub fn depth(self) -> usize {
        if self.paper && self.body != Body::LstmAlone { 10 } else { 1 }
    }

    /// The steps after which the LSTM starts afresh, unless it carries its state for ever.
    pub fn window(self) -> Option<usize> {
        self.paper.then_some(10)
    }

    pub(super) fn hidden(self) -> usize {
        if self.paper { 64 } else { 12 }
    }

    /// The side of the square of pixels that one cell's answer depends on.
    pub fn field(self) -> usize {
        self.layers().iter().rev().fold(1, |side, layer| (side - 1) * layer.stride + layer.filter[0])
    }

    /// How far that square starts before its cell.
    pub fn margin(self) -> usize {
        (self.field() - CELL).div_ceil(2)
    }

    pub(super) fn layers(self) -> Vec<Shape> {
        let (mut layers, mut inputs) = (Vec::new(), self.channels() * self.depth());
        let mut add = |name: &str, side, stride, [inputs, outputs]: [usize; 2], activation| {
            layers.push(Shape { name: name.into(), filter: [side, side, inputs, outputs], stride, activation });
            outputs
        };
        let (convolutions, side, stride) = match (self.body, self.paper) {
            (Body::LstmAlone, paper) => (&[][..], if paper { 33 } else { CELL }, CELL),
            (_, paper) => (if paper { PAPER } else { COMPACT }, 1, 1),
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
