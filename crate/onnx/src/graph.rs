//! A model under construction: its inputs, constants, nodes, outputs and notes.

use std::cell::RefCell;
use std::collections::HashSet;

use prost::Message;

use crate::{Attribute, Value, messages};

const IR_VERSION: i64 = 8;
const OPERATOR_SET: i64 = 18;

/// An element type, by its number in ONNX.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    F32 = 1,
    U8 = 2,
    U16 = 4,
    I32 = 6,
    I64 = 7,
    Bool = 9,
    F64 = 11,
}

/// Of one axis of an input or an output.
#[derive(Clone, Copy)]
pub enum Length {
    Fixed(usize),
    Any(&'static str),
}

#[derive(Default)]
pub struct Graph {
    model: RefCell<messages::Model>,
    /// Of every value, by its number.
    names: RefCell<Vec<String>>,
}

impl Graph {
    fn value(&self, name: Option<&str>, kind: Kind) -> (Value<'_>, String) {
        let mut names = self.names.borrow_mut();
        let number = names.len();
        names.push(name.map_or_else(|| format!("v{number}"), String::from));
        (Value { graph: self, number, kind }, names[number].clone())
    }

    /// Also lists it in the model's own description.
    fn describe(&self, role: &str, name: &str, kind: Kind, shape: &[Length], meaning: &str) -> messages::ValueInfo {
        let dimension = |length: &Length| match *length {
            Length::Fixed(length) => messages::Dimension { dim_value: Some(length as i64), dim_param: None },
            Length::Any(name) => messages::Dimension { dim_value: None, dim_param: Some(name.into()) },
        };
        self.model.borrow_mut().doc_string += &format!("{role} `{name}`: {meaning}\n");
        let shape = messages::Shape { dim: shape.iter().map(dimension).collect() };
        let tensor_type = messages::TensorType { elem_type: kind as i32, shape };
        messages::ValueInfo { name: name.into(), r#type: messages::Type { tensor_type }, doc_string: meaning.into() }
    }

    pub fn input(&self, name: &str, kind: Kind, shape: &[Length], meaning: &str) -> Value<'_> {
        let described = self.describe("Input", name, kind, shape, meaning);
        self.model.borrow_mut().graph.input.push(described);
        self.value(Some(name), kind).0
    }

    pub fn output(&self, name: &str, value: Value, shape: &[Length], meaning: &str) {
        let described = self.describe("Output", name, value.kind, shape, meaning);
        self.node("Identity", &[value], &[], value.kind);
        let graph = &mut self.model.borrow_mut().graph;
        graph.node.last_mut().expect("one was just added").output = vec![name.into()];
        graph.output.push(described);
    }

    /// An entry of the model's metadata.
    pub fn note(&self, key: &str, value: String) {
        self.model.borrow_mut().metadata_props.push(messages::Entry { key: key.into(), value });
    }

    fn constant(&self, kind: Kind, shape: &[usize], bytes: &[u8]) -> Value<'_> {
        let ((value, name), dims) = (self.value(None, kind), shape.iter().map(|&length| length as i64).collect());
        let tensor = messages::Tensor { dims, data_type: kind as i32, name, raw_data: bytes.to_vec() };
        self.model.borrow_mut().graph.initializer.push(tensor);
        value
    }

    pub fn tensor(&self, values: &[f32], shape: &[usize]) -> Value<'_> {
        self.constant(Kind::F32, shape, bytemuck::cast_slice(values))
    }

    pub fn floats(&self, values: &[f32]) -> Value<'_> {
        self.tensor(values, &[values.len()])
    }

    pub fn doubles(&self, values: &[f64]) -> Value<'_> {
        self.constant(Kind::F64, &[values.len()], bytemuck::cast_slice(values))
    }

    pub fn integers(&self, values: &[i64]) -> Value<'_> {
        self.constant(Kind::I64, &[values.len()], bytemuck::cast_slice(values))
    }

    pub fn indices(&self, values: &[usize]) -> Value<'_> {
        let values = Vec::from_iter(values.iter().map(|&value| value as i32));
        self.constant(Kind::I32, &[values.len()], bytemuck::cast_slice(&values))
    }

    pub fn scalar(&self, value: f64, kind: Kind) -> Value<'_> {
        match kind {
            Kind::F32 => self.tensor(&[value as f32], &[]),
            Kind::I32 => self.constant(kind, &[], &(value as i32).to_le_bytes()),
            Kind::I64 => self.constant(kind, &[], &(value as i64).to_le_bytes()),
            Kind::U8 | Kind::Bool => self.constant(kind, &[], &[value as u8]),
            Kind::U16 => self.constant(kind, &[], &(value as u16).to_le_bytes()),
            Kind::F64 => self.constant(kind, &[], &value.to_le_bytes()),
        }
    }

    /// Any operator, of whose outputs the first is taken.
    pub fn node(&self, operator: &str, inputs: &[Value], attributes: &[(&str, Attribute)], kind: Kind) -> Value<'_> {
        let attribute = |&(name, value): &(&str, Attribute)| {
            let named = messages::Attribute { name: name.into(), ..Default::default() };
            match value {
                Attribute::Float(value) => messages::Attribute { f: Some(value), r#type: 1, ..named },
                Attribute::Integer(value) => messages::Attribute { i: Some(value), r#type: 2, ..named },
                Attribute::Integers(values) => messages::Attribute { ints: values.to_vec(), r#type: 7, ..named },
            }
        };
        let input = inputs.iter().map(|input| self.names.borrow()[input.number].clone()).collect();
        let (value, name) = self.value(None, kind);
        let mut output = vec![name];
        // Its second output is not optional.
        output.extend((operator == "TopK").then(|| self.value(None, Kind::I64).1));
        let attribute = attributes.iter().map(attribute).collect();
        self.model.borrow_mut().graph.node.push(messages::Node { input, output, op_type: operator.into(), attribute });
        value
    }

    /// The file, without whatever no output depends on.
    pub fn finish(self, name: &str) -> Vec<u8> {
        let mut model = self.model.into_inner();
        let graph = &mut model.graph;
        let mut needed: HashSet<String> = graph.output.iter().map(|output| output.name.clone()).collect();
        for node in graph.node.iter().rev() {
            if needed.contains(&node.output[0]) {
                needed.extend(node.input.iter().cloned());
            }
        }
        graph.node.retain(|node| needed.contains(&node.output[0]));
        graph.initializer.retain(|tensor| needed.contains(&tensor.name));
        graph.name = name.into();
        (model.ir_version, model.opset_import.version) = (IR_VERSION, OPERATOR_SET);
        (model.producer_name, model.producer_version) = ("Emberlens".into(), env!("CARGO_PKG_VERSION").into());
        model.encode_to_vec()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_no_output_needs_is_left_out() {
        let graph = Graph::default();
        let input = graph.input("x", Kind::F32, &[Length::Any("rows")], "Anything.");
        let _unused = (input * graph.floats(&[0.0; 1000])).map("Exp");
        graph.output("y", input + 1.0, &[Length::Any("rows")], "One more.");
        let model = messages::Model::decode(graph.finish("test").as_slice()).unwrap();
        assert_eq!(Vec::from_iter(model.graph.node.iter().map(|node| node.op_type.as_str())), ["Add", "Identity"]);
        assert_eq!(model.graph.initializer.len(), 1);
        assert_eq!(model.doc_string, "Input `x`: Anything.\nOutput `y`: One more.\n");
    }
}
