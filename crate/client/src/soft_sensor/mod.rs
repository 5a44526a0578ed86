//! The soft-sensor study's requests, CSV file, sentences and scripting.

mod csv;
mod requests;
mod script;
pub mod sentences;

pub use csv::prediction_table;
pub use requests::{assess, plan, simulate};
