//! The one training loop, and the one optimiser. Each kind of network supplies an [`Objective`].

mod adam;
mod state;
mod trainer;

pub use adam::{AdamConfig, Schedule};
pub use state::{Ema, Snapshot, TrainState};
pub use trainer::{Checkpoint, Objective, Trainer};
