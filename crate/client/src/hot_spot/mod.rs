//! The hot-spot study's requests, CSV files, sentences and scripting.

mod csv;
mod episodes;
mod requests;
mod script;
pub mod sentences;

pub use csv::{box_table, episode_table};
pub use episodes::{Episode, Trend, episodes, trend};
pub(crate) use requests::training_data;
pub use requests::{Watched, look, monitor, ready_made, simulate, survey, with_threshold};
