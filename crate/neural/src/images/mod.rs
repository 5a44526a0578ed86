//! The objective of the networks that learn from pictures: the CNN and the picture GANs.

mod adversarial;
mod codes;
mod config;
mod loss;
mod objective;
mod sampler;
mod shard;
#[cfg(test)]
mod tests;

pub use config::{GanConfig, GanLoss, ImageNetwork, ImageTraining, TrainingSet};
pub use objective::{ImageObjective, PretrainedGan};
pub use shard::{SHARD, ShardGradient, ShardJob, Shards};
