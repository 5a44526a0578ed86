//! SIMD kernels for the CPU path, on plain slices. Images are channels-last.

mod shape;

pub use shape::{Activation, Adam, Convolution, Fill, Form, Pool};

/// A filter rearranged for the kernels.
#[derive(Debug, Default)]
pub struct Packings {}
