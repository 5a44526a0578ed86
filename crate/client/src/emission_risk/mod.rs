//! The emission-risk study's requests, sentences and scripting.

mod requests;
mod script;
pub mod sentences;

pub use requests::{benchmark, plan, predict_to_csv, review, reviewed_rows, simulate, with_warning};
