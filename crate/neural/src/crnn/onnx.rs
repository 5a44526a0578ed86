//! One step of the compact network as ONNX.

use emberlens_kernels::Form;
use emberlens_onnx::{Memory, Value};

use super::Weights;
use super::network::{CELL_LIMIT, INPUT_UNIT};
use crate::onnx::Parameters;

impl Weights {
    /// Each cell's probability, from one frame's signed bytes as `[1, channels, height, width]`.
    pub fn onnx<'g>(&self, bytes: Value<'g>, memory: &mut Memory<'g>) -> Value<'g> {
        let (mut values, mut margin, hidden) = (&self.values[..], self.design.margin(), self.design.hidden() as i64);
        let layers = Vec::from_iter(self.design.layers().into_iter().map(|shape| {
            let form = Form::Plain { stride: shape.stride, padding: [std::mem::take(&mut margin); 2] };
            let parameters = Parameters::take(&mut values, shape.filter);
            move |images: Value<'g>| parameters.convolve(images, form.then(shape.activation))
        }));
        let (body, [recurrent, head]) = layers.split_last_chunk().expect("a model has an LSTM");
        let gates = body.iter().fold(bytes / f64::from(INPUT_UNIT), |images, layer| layer(images));
        let part = |all: Value<'g>, number: i64| all.slice(1, number * hidden, (number + 1) * hidden);
        // The output, then the cell.
        let state = memory.update(gates.slice(1, 0, 2 * hidden) * 0.0, |state| {
            let (gates, limit) = (gates + recurrent(part(state, 0)), f64::from(CELL_LIMIT));
            let [input, forget, output] = [0, 1, 3].map(|gate| part(gates, gate).map("Sigmoid"));
            let cell = (forget * part(state, 1) + input * part(gates, 2).map("Tanh")).max(-limit).min(limit);
            Value::concat(&[output * cell.map("Tanh"), cell], 1)
        });
        (head(part(state, 0)) * f64::from(self.design.config().head_gain)).map("Sigmoid")
    }
}
