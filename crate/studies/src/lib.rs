//! The studies: a recipe and data become a stream of events and a model.
//!
//! A run is one asynchronous task that hands its heavy work to a [`Host`] as [`Job`]s. Every job is a pure function of
//! its fields, so the result does not depend on how many workers the host has.

pub mod flame_state;
mod host;
mod job;
mod progress;
mod run;
pub mod speed;
mod training;

pub use host::{Host, LocalHost};
pub use job::{Job, Output};
