//! Networks, step-wise trainers and their weights, on burn.
//!
//! A [`Machine`] runs networks on one device. A [`Trainer`] advances any of them a step at a time, and leaves
//! [`Weights`]. Every network is written once, in terms of the few fused operations of `operations`.

mod activation;
mod augment;
mod boltzmann;
pub mod crnn;
mod floats;
mod inference;
mod layer;
mod machine;
mod network;
mod onnx;
mod operations;
mod pretrained;
mod random;
pub mod row_gan;
mod statistics;
mod training;
mod weights;

pub use boltzmann::{Boltzmann, BoltzmannPlan};
pub use machine::Machine;
pub use pretrained::mobilenet_onnx;
pub use training::{Checkpoint, Plan, SHARD, Schedule, ShardGradient, ShardJob, Shards, Trainer, TrainingSet};
pub use weights::Weights;
