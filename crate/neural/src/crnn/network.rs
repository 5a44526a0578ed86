//! The forward pass, for training and for streaming alike.

use burn::tensor::Tensor;
use burn::tensor::activation::sigmoid;
use emberlens_kernels::{Convolution, Form};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{Body, Design, Weights};
use crate::ComputeDevice;
use crate::activation::tanh;
use crate::floats::{Floats, download, upload};
use crate::layer::Layer;

/// An input byte of this size counts as 1.
pub(super) const INPUT_UNIT: f32 = 32.0;
/// Training sees seconds and a stream lasts hours, so the LSTM's cell is kept within the range that training reaches.
pub(super) const CELL_LIMIT: f32 = 3.0;

pub(super) struct Network {
    design: Design,
    device: ComputeDevice,
    pub layers: Vec<(Layer, Convolution)>,
    /// The LSTM's output and cell, or with a window, what its gates read in the last timesteps.
    state: Vec<Tensor<4>>,
}

impl Network {
    /// `margin` rows and columns of zeros are put around each frame.
    pub fn new(device: &ComputeDevice, weights: &Weights, mut margin: usize) -> Self {
        let mut rest = &weights.values[..];
        let mut take = |count: usize| rest.split_off(..count).expect("the values fit their design").to_vec();
        let layers = weights.design.layers().into_iter().map(|shape| {
            let filter = upload(take(shape.weights()), shape.filter, &device.inner);
            let bias = upload(take(shape.filter[3]), [shape.filter[3]], &device.inner);
            let form = Form::Plain { stride: shape.stride, padding: [std::mem::take(&mut margin); 2] };
            (Layer::new(filter, bias, device.operations), form.then(shape.activation))
        });
        Self { design: weights.design, device: device.clone(), layers: layers.collect(), state: Vec::new() }
    }

    /// The logits of `[timesteps × sequences, rows, columns, 1]` cells. Each sequence holds the same number of frames of
    /// `width` pixels, of which the first `depth − 1` only lead in.
    pub fn forward(&mut self, sequences: &[Vec<&[u8]>], width: usize) -> Tensor<4> {
        let (depth, count) = (self.design.depth(), sequences.len());
        let (timesteps, length) = (sequences[0].len() + 1 - depth, sequences[0][0].len());
        let value = |byte: u8| f32::from(byte.cast_signed()) * INPUT_UNIT.recip();
        let mut values = Vec::with_capacity(timesteps * count * length * depth);
        for stack in
            (0..timesteps).flat_map(|timestep| sequences.iter().map(move |frames| &frames[timestep..timestep + depth]))
        {
            match stack {
                [frame] => values.extend(frame.iter().map(|&byte| value(byte))),
                _ => values.extend((0..length).flat_map(|pixel| stack.iter().map(move |frame| value(frame[pixel])))),
            }
        }
        let channels = self.design.channels();
        let shape = [timesteps * count, length / channels / width, width, channels * depth];
        let apply = |images, (layer, convolution): &(Layer, Convolution)| layer.apply(images, *convolution);
        let (head, rest) = self.layers.split_last().expect("every design has a head");
        let images = upload(values, shape, &self.device.inner);
        if self.design.body == Body::CnnAlone {
            return self.layers.iter().fold(images, apply);
        }
        let ((recurrent, _), rest) = rest.split_last().expect("an LSTM has a recurrent layer");
        let gates = rest.iter().fold(images, apply);
        let outputs = (0..timesteps).map(|timestep| {
            let gates = gates.clone().narrow(0, timestep * count, count);
            let Some(window) = self.design.window() else {
                self.state = lstm_step(recurrent, gates, &self.state);
                return self.state[0].clone();
            };
            self.state.push(gates);
            self.state.drain(..self.state.len().saturating_sub(window));
            self.state
                .iter()
                .fold(Vec::new(), |state, gates| lstm_step(recurrent, gates.clone(), &state))
                .swap_remove(0)
        });
        apply(Tensor::cat(outputs.collect(), 0), head) * self.design.config().head_gain
    }
}

/// One timestep of the LSTM, with its gates in PyTorch's order. `state` is the output and the cell, or empty at the
/// start.
fn lstm_step(recurrent: &Layer, gates: Tensor<4>, state: &[Tensor<4>]) -> Vec<Tensor<4>> {
    let [count, rows, columns, width] = gates.dims();
    let hidden = width / 4;
    let zeros = || Tensor::zeros([count, rows, columns, hidden], &gates.device());
    let [output, cell] = [0, 1].map(|part| state.get(part).cloned().unwrap_or_else(zeros));
    let gates = gates + recurrent.apply(output, Form::POINTWISE.then(emberlens_kernels::Activation::Linear));
    let [input, forget, candidate, output] = [0, 1, 2, 3].map(|gate| gates.clone().narrow(3, gate * hidden, hidden));
    let cell = (sigmoid(forget) * cell + sigmoid(input) * tanh(candidate)).clamp(-CELL_LIMIT, CELL_LIMIT);
    vec![sigmoid(output) * tanh(cell.clone()), cell]
}

/// The recurrent state and last frames of a [`StreamingCrnn`], so that another worker can go on from it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct StreamState {
    frames: Vec<ByteBuf>,
    state: Vec<([usize; 4], Floats)>,
}

/// Runs the network over a stream of whole frames.
pub struct StreamingCrnn {
    network: Network,
    width: usize,
    /// The last `depth − 1`.
    frames: Vec<ByteBuf>,
}

impl StreamingCrnn {
    pub fn new(device: &ComputeDevice, weights: &Weights, width: usize, memory: StreamState) -> Self {
        let mut network = Network::new(device, weights, weights.design.margin());
        let restore = |(shape, values): (_, Floats)| upload(values.into_vec(), shape, &device.inner);
        network.state = memory.state.into_iter().map(restore).collect();
        Self { network, width, frames: memory.frames }
    }

    /// Each cell's probability, for each of the next frames, of which there is at least one.
    pub async fn predict(&mut self, frames: &[&[u8]]) -> Vec<Vec<f32>> {
        let lookback = self.network.design.depth() - 1;
        self.frames.resize_with(lookback, || ByteBuf::from(frames[0]));
        let all: Vec<&[u8]> = self.frames.iter().map(|frame| &frame[..]).chain(frames.iter().copied()).collect();
        let logits = self.network.forward(std::slice::from_ref(&all), self.width);
        self.frames = all[frames.len()..].iter().map(|&frame| ByteBuf::from(frame)).collect();
        let heat = download(sigmoid(logits)).await;
        heat.chunks(heat.len() / frames.len()).map(<[f32]>::to_vec).collect()
    }

    pub async fn into_state(self) -> StreamState {
        let mut state = Vec::new();
        for tensor in self.network.state {
            state.push((tensor.dims(), download(tensor).await.into()));
        }
        StreamState { frames: self.frames, state }
    }
}
