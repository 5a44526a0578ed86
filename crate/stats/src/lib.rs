//! Principal components, linear classifiers, blending, FID, KID and scores.

pub mod blend;
pub mod chain;
pub mod distance;
pub mod forest;
pub mod imputation;
pub mod logistic;
mod matrix;
mod minimise;
pub mod pca;
pub mod regression;
pub mod scores;
pub mod screening;
pub mod smote;
pub mod tsne;

pub use matrix::{Matrix, Scaler};
