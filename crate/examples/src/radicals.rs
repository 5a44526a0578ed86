//! Radical images.
