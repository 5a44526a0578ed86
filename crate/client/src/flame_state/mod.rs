//! The flame-state study's own requests, downloads and sentences.

mod downloads;
mod insight;
pub mod sentences;

pub use downloads::{label_table, prediction_table};
pub use insight::{heat, propose};
