//! The soft-sensor study's requests, CSV file, sentences and scripting.

mod csv;
mod requests;
mod script;
pub mod sentences;

pub use self::csv::prediction_table;
pub use self::requests::{assess, plan, simulate};
use crate::study::StudyHooks;

pub(crate) const HOOKS: StudyHooks = StudyHooks::DEFAULT;
