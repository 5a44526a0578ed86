//! The codec pack: a module of its own, which a worker loads only for video that the browser cannot read.
//!
//! A [`Demuxer`] indexes an AVI, an FLV or a program stream. A [`Decoder`] decodes what WebCodecs does not.

mod avi;
mod decoder;
mod demuxer;
mod flv;
mod nal;
mod program_stream;
mod source;

pub use decoder::{Decoder, Picture};
pub use demuxer::Demuxer;
