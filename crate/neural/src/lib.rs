//! Networks, step-wise trainers and their weights, on burn.
//!
//! A [`ComputeDevice`] runs networks on one device. A [`Trainer`] trains any of them, given its [`Objective`]. Every network
//! is written once, in terms of the few fused operations of `operations`.

mod activation;
mod augment;
mod boltzmann;
pub mod crnn;
mod device;
mod floats;
mod images;
mod inference;
mod layer;
mod network;
mod onnx;
mod operations;
mod pretrained;
mod random;
pub mod row_gan;
mod statistics;
mod training;
mod weights;

pub use boltzmann::{Boltzmann, BoltzmannConfig};
pub use device::ComputeDevice;
pub use images::{
    GanConfig, GanLoss, ImageNetwork, ImageObjective, ImageTraining, PretrainedGan, SHARD, ShardGradient, ShardJob,
    Shards, TrainingSet,
};
pub use pretrained::mobilenet_onnx;
pub use training::{AdamConfig, Checkpoint, Ema, Objective, Schedule, TrainState, Trainer};
pub use weights::Weights;
