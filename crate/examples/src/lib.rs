//! Seeded simulators behind the built-in examples. Nothing here is measured data.

pub mod grate;
mod noise;
