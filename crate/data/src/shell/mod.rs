//! From shell video to what the hot-spot networks read.

pub(crate) mod key_frames;
