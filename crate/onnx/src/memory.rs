//! What a graph keeps from one call to the next, as one flat tensor that the caller only hands back.

use crate::Length::Any;
use crate::{Graph, Kind, Value};

pub struct Memory<'g> {
    state: Value<'g>,
    /// How much of it has been recalled.
    offset: Value<'g>,
    kept: Vec<Value<'g>>,
}

impl<'g> Memory<'g> {
    /// Adds the input `state`, which is empty at the start.
    pub fn input(graph: &'g Graph, meaning: &str) -> Self {
        let state = graph.input("state", Kind::F64, &[Any("state")], meaning);
        Self { state, offset: graph.integers(&[0]), kept: Vec::new() }
    }

    pub fn is_empty(&self) -> Value<'g> {
        self.state.length(0).equals(0.0)
    }

    /// One remembered tensor, of the shape and kind of `first`. `change` makes the next from it, and that is returned.
    /// At the start, `first` is kept instead.
    pub fn update(&mut self, first: Value<'g>, change: impl FnOnce(Value<'g>) -> Value<'g>) -> Value<'g> {
        let graph = first.graph;
        let flat = |value: Value<'g>| value.reshape(&[-1]).cast(Kind::F64);
        let (start, length) = (graph.integers(&[0]), flat(first).length(0));
        let own = self.state.apply("Slice", &[self.offset, self.offset + length], &[]);
        let recalled = Value::concat(&[own, flat(first)], 0).apply("Slice", &[start, length], &[]);
        let recalled = recalled.cast(first.kind).reshape_to(&[graph.node("Shape", &[first], &[], Kind::I64)]);
        let next = first.only_if(self.is_empty(), change(recalled));
        self.offset = self.offset + length;
        self.kept.push(flat(next));
        next
    }

    /// Adds the output `next_state`.
    pub fn output(self) {
        let next = Value::concat(&self.kept, 0);
        next.graph.output("next_state", next, &[Any("next_state")], "The `state` of the next call.");
    }
}
