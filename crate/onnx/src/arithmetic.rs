//! Element by element, with NumPy's broadcasting.

use std::ops::{Add, Div, Mul, Sub};

use crate::{Kind, Value};

/// The other side of an operator: a value, or a number, which takes the kind of the first side.
pub trait Operand<'g> {
    fn like(self, first: Value<'g>) -> Value<'g>;
}

impl<'g> Operand<'g> for Value<'g> {
    fn like(self, _: Self) -> Self {
        self
    }
}

impl<'g> Operand<'g> for f64 {
    fn like(self, first: Value<'g>) -> Value<'g> {
        first.graph.scalar(self, first.kind)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl<'g, Other: Operand<'g>> $name<Other> for Value<'g> {
            type Output = Self;

            fn $method(self, other: Other) -> Self {
                self.with(stringify!($name), other.like(self), self.kind)
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl<'g> Value<'g> {
    #[inline(never)]
    fn with(self, operator: &str, other: Self, kind: Kind) -> Self {
        self.graph.node(operator, &[self, other], &[], kind)
    }

    pub fn max(self, other: impl Operand<'g>) -> Self {
        self.with("Max", other.like(self), self.kind)
    }

    pub fn min(self, other: impl Operand<'g>) -> Self {
        self.with("Min", other.like(self), self.kind)
    }

    pub fn squared(self) -> Self {
        self * self
    }

    /// Halves go away from zero, as in Rust. ONNX's own `Round` takes them to the even neighbour.
    pub fn round(self) -> Self {
        (self.map("Abs") + 0.5).map("Floor") * self.map("Sign")
    }

    pub fn is_below(self, other: impl Operand<'g>) -> Self {
        self.with("Less", other.like(self), Kind::Bool)
    }

    pub fn is_above(self, other: impl Operand<'g>) -> Self {
        self.with("Greater", other.like(self), Kind::Bool)
    }

    /// False for NaN, even beside itself.
    pub fn equals(self, other: impl Operand<'g>) -> Self {
        self.with("Equal", other.like(self), Kind::Bool)
    }
}
