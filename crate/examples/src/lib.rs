//! Seeded simulators behind the built-in examples. Nothing here is measured data.

pub mod boiler;
pub mod grate;
pub mod incinerator;
mod noise;
pub mod radicals;
pub mod shell;
