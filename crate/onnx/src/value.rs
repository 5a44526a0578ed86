//! A tensor of a graph, and the operators that move or gather its elements.

use crate::Attribute::{Integer, Integers};
use crate::{Graph, Kind, Operand};

/// As the end of a slice, the end of the axis.
pub const END: i64 = i64::MAX;

#[derive(Clone, Copy)]
pub struct Value<'g> {
    pub graph: &'g Graph,
    pub(crate) number: usize,
    pub kind: Kind,
}

#[derive(Clone, Copy)]
pub enum Attribute<'a> {
    Float(f32),
    Integer(i64),
    Integers(&'a [i64]),
}

impl<'g> Value<'g> {
    /// An operator with this as its first input, and a result of the same kind.
    pub fn apply(self, operator: &str, others: &[Self], attributes: &[(&str, Attribute)]) -> Self {
        self.graph.node(operator, &[&[self], others].concat(), attributes, self.kind)
    }

    /// An operator of one input, such as `Exp`.
    pub fn map(self, operator: &str) -> Self {
        self.apply(operator, &[], &[])
    }

    pub fn cast(self, kind: Kind) -> Self {
        if kind == self.kind { self } else { self.graph.node("Cast", &[self], &[("to", Integer(kind as i64))], kind) }
    }

    /// A length of 0 keeps the axis as it is, and one of −1 takes the rest.
    pub fn reshape(self, shape: &[i64]) -> Self {
        self.apply("Reshape", &[self.graph.integers(shape)], &[])
    }

    /// To lengths that are known only when the graph runs.
    pub fn reshape_to(self, lengths: &[Self]) -> Self {
        self.apply("Reshape", &[Self::concat(lengths, 0)], &[])
    }

    pub fn transpose(self, order: &[i64]) -> Self {
        self.apply("Transpose", &[], &[("perm", Integers(order))])
    }

    /// A negative place counts from the end.
    pub fn slice(self, axis: i64, start: i64, end: i64) -> Self {
        self.apply("Slice", &[start, end, axis].map(|place| self.graph.integers(&[place])), &[])
    }

    pub fn gather(self, axis: i64, indices: Self) -> Self {
        self.apply("Gather", &[indices], &[("axis", Integer(axis))])
    }

    pub fn concat(parts: &[Self], axis: i64) -> Self {
        parts[0].apply("Concat", &parts[1..], &[("axis", Integer(axis))])
    }

    /// With zeros before and after, along one axis.
    pub fn pad(self, axis: i64, before: i64, after: i64) -> Self {
        let graph = self.graph;
        self.apply(
            "Pad",
            &[graph.integers(&[before, after]), graph.scalar(0.0, self.kind), graph.integers(&[axis])],
            &[],
        )
    }

    /// Of one axis, as a tensor of one integer.
    pub fn length(self, axis: i64) -> Self {
        self.graph.node("Shape", &[self], &[("start", Integer(axis)), ("end", Integer(axis + 1))], Kind::I64)
    }

    /// The whole numbers below this one.
    pub fn count_up(self) -> Self {
        self.graph.scalar(0.0, self.kind).apply("Range", &[self.reshape(&[]), self.graph.scalar(1.0, self.kind)], &[])
    }

    /// By `ReduceSum` or its like. The axes stay, with a length of 1.
    pub fn reduce(self, operator: &str, axes: &[i64]) -> Self {
        self.apply(operator, &[self.graph.integers(axes)], &[])
    }

    pub fn running_sum(self, axis: i64) -> Self {
        self.apply("CumSum", &[self.graph.scalar(axis as f64, Kind::I64)], &[])
    }

    pub fn matmul(self, right: Self) -> Self {
        self.apply("MatMul", &[right], &[])
    }

    /// By `MaxPool` or `AveragePool`, over each 2×2 pixels of `[images, channels, height, width]`.
    pub fn halve(self, operator: &str) -> Self {
        self.apply(operator, &[], &[("kernel_shape", Integers(&[2, 2])), ("strides", Integers(&[2, 2]))])
    }

    /// This where the condition holds.
    pub fn only_if(self, condition: Self, otherwise: impl Operand<'g>) -> Self {
        self.graph.node("Where", &[condition, self, otherwise.like(self)], &[], self.kind)
    }
}
