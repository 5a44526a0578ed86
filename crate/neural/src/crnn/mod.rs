//! The hot-spot network: convolutions over each frame, then an LSTM at every cell.
//!
//! No layer pads, so a patch in training and a whole frame in use give the same numbers.

mod design;
mod gradient;
mod network;
mod onnx;
mod weights;

pub use design::{Architecture, Body, Design};
pub use gradient::{Gradient, Patch, apply_gradients};
pub use network::{StreamState, StreamingCrnn};
pub use weights::Weights;
