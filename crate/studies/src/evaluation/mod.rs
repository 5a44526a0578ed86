//! How every study is scored: its folds, and the intervals, baselines and verdict of its held-out predictions.
//!
//! A *unit* is what is held out whole: a group, a recording, a block of time or a single sample. Samples of one unit are
//! alike, so no unit lies on both sides of a fold, and an interval counts each unit as one draw.

pub mod classification;
mod folds;
pub mod regression;
#[cfg(test)]
mod tests;

pub use folds::{Evaluation, FoldPlanner, Scheme, split_choice};
