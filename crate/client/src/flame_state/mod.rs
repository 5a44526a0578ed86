//! The flame-state study's requests, CSV files, sentences and scripting.

mod csv;
mod requests;
pub(crate) mod script;
pub mod sentences;

pub use csv::{label_table, prediction_table};
pub use requests::{example, example_at, generate, heat, predict, propose};
