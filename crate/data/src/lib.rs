//! From files to samples: formats, images, archives, label tables, frame preprocessing and splits.

pub mod archive;
mod deep;
pub mod format;
pub mod frame;
pub mod label_table;
pub mod onnx;
pub mod order;
mod packed_tiff;
pub mod random;
pub mod shell;
pub mod split;
pub mod still;
