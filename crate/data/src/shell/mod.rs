//! From shell video to what the hot-spot networks read. Every step uses only the past.

mod excerpt;
mod glow;
pub(crate) mod key_frames;
mod lab;
mod mask;
pub mod onnx;
mod plane;
mod preprocessor;
mod reference;
mod steadiness;

pub use excerpt::{Geometry, ReducedFrame, VideoExcerpt, excerpt};
pub use lab::Lab;
pub use mask::{mask, weighted_median};
pub use plane::{Size, bounding, connected, pixels_in};
pub use preprocessor::{InputKind, Method, Prepared, Preprocessor, Step};
pub use reference::Reference;
