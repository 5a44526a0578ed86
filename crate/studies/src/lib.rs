//! The studies: a recipe and data become a stream of events and a model.
//!
//! A run is one asynchronous task that hands its heavy work to a [`Host`] as [`Job`]s. Every job is a pure function of
//! its fields, so the result does not depend on how many workers the host has.

pub mod emission_risk;
mod evaluation;
pub mod flame_state;
mod health;
mod host;
pub mod hot_spot;
mod job;
pub mod live;
mod model;
mod model_file;
mod onnx;
mod progress;
mod run;
mod sample;
mod screening;
pub mod soft_sensor;
pub mod speed;
mod study;
mod training;

pub use host::{Host, LocalHost};
pub use job::networks::Job as NetworkJob;
pub use job::{Job, Output, Task};
pub use model::{StudyModel, export_onnx, read_report};
pub use sample::{Sample, write_record};
pub use study::{Material, choice, run};

/// At most `most` of the items, evenly spread.
fn thinned<T: Copy>(items: &[T], most: usize) -> Vec<T> {
    let kept = items.len().min(most) as u64;
    (0..kept).map(|rank| items[(rank * items.len() as u64 / kept) as usize]).collect()
}
