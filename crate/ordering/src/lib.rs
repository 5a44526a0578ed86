//! Quantiles, argmax and natural sort order. They have a crate of their own because the page, the table reader and the
//! statistics all need them, and share no other.

mod names;
mod numbers;

pub use names::{NaturalKey, natural_order};
pub use numbers::{argmax, median, nearest_quantile, quantile};
