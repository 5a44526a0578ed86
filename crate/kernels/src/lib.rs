//! SIMD kernels for the CPU path, on plain slices. Images are `[count, height, width, channels]`.
//!
//! Every sum has a fixed order and no fused multiply-add, so a result has the same bits on every platform and in any
//! batch. The tests against burn's plain operations are in `emberlens-neural`, where the kernels plug in.

mod adam;
mod convolution;
mod depthwise;
mod direct;
mod matrix;
mod padding;
mod pool;
mod shape;
mod transform;
mod vector;
mod warp;
mod winograd;

pub use convolution::{Gradients, Operands, Output, Packings, Wanted};
pub use shape::{Activation, Adam, Convolution, Fill, Form, Pool};
pub use warp::{Transform, warp};
