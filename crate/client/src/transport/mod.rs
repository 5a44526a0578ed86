//! Gets requests to workers, and their events and replies back.

mod pool;
mod team;
mod worker;

pub use pool::{ask, ask_table_worker, ask_with_weights};
pub use team::Team;
pub use worker::Worker;
