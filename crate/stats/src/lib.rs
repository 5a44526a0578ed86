//! Principal components, linear classifiers, blending, FID, KID and scores.

pub mod blend;
pub mod distance;
pub mod logistic;
mod matrix;
mod minimise;
pub mod pca;
pub mod scores;

pub use matrix::{Matrix, Scaler};
