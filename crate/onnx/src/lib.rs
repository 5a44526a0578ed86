//! A small builder of ONNX graphs. Arithmetic on a [`Value`] adds the node that does it to the value's [`Graph`].
//!
//! It uses only the default domain, at operator set 18, and no subgraphs.

mod arithmetic;
mod graph;
mod memory;
mod messages;
mod value;

pub use arithmetic::Operand;
pub use graph::{Graph, Kind, Length};
pub use memory::Memory;
pub use value::{Attribute, END, Value};
