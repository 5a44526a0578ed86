//! One training loop for every network.

mod adversarial;
mod checkpoint;
mod codes;
mod objective;
mod optimiser;
mod plan;
mod sampler;
mod shard;
#[cfg(test)]
mod tests;
mod trainer;

pub use checkpoint::Checkpoint;
pub use plan::{Plan, Schedule, TrainingSet};
pub use shard::{SHARD, ShardGradient, ShardJob, Shards};
pub use trainer::Trainer;
