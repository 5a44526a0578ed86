//! Non-negative fits: stacking weights for an ensemble, and non-negative matrix factorisation (NMF) of pictures.

use emberlens_onnx::Value;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::Problem;
use crate::Matrix;

/// Each member's own squared error is raised by this share, so that members of about equal skill share the weight.
const DIAGONAL_LOADING: f64 = 0.02;
/// Smaller shares are not worth computing.
const MIN_SHARE: f64 = 0.03;
const SWEEPS: usize = 2000;
const UPDATES: usize = 40;

/// Stacking: the non-negative weights, summing to 1, that minimise the error of the members' blended out-of-fold
/// predictions.
///
/// Non-negative least squares of `|E w|² + (Σ w − 1)²`, for the errors `E`, has them as its solution once rescaled.
pub fn blend_weights(problem: &Problem, members: &[&[f32]]) -> Vec<f64> {
    let product = |first: &[f32], second: &[f32]| -> f64 {
        let term = |(row, truth): (usize, &f32)| problem.weights[row] * (first[row] - truth) * (second[row] - truth);
        problem.target.iter().enumerate().map(term).map(f64::from).sum()
    };
    let products: Vec<Vec<f64>> = members.iter().map(|a| members.iter().map(|b| product(a, b)).collect()).collect();
    let least = (0..members.len()).map(|member| products[member][member]).fold(f64::INFINITY, f64::min).max(1e-12);
    let mut weights = vec![0.0; members.len()];
    for member in (0..members.len()).cycle().take(SWEEPS * members.len()) {
        weights[member] = 0.0;
        let taken: f64 =
            products[member].iter().zip(&weights).map(|(shared, weight)| (shared / least + 1.0) * weight).sum();
        weights[member] = (1.0 - taken).max(0.0) / (products[member][member] / least * (1.0 + DIAGONAL_LOADING) + 1.0);
    }
    shares(weights)
}

/// Weights by the inverse square of each member's error. They lose a little to [`blend_weights`] on more of the same
/// data, and gain on a later period, in which the member that validated best seldom stays so far ahead.
pub fn inverse_error_weights(problem: &Problem, members: &[&[f32]]) -> Vec<f64> {
    shares(members.iter().map(|member| (problem.error(member) + 1e-12).powi(-2)).collect())
}

fn shares(mut weights: Vec<f64>) -> Vec<f64> {
    let floor = (MIN_SHARE * weights.iter().sum::<f64>()).min(weights.iter().copied().fold(0.0, f64::max));
    weights.iter_mut().filter(|weight| **weight < floor).for_each(|weight| *weight = 0.0);
    let total: f64 = weights.iter().sum();
    weights.into_iter().map(|weight| weight / total).collect()
}

/// A non-negative factorisation, by Lee and Seung's multiplicative updates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Nmf {
    /// One row for each component.
    parts: Matrix,
}

fn update(values: &mut Matrix, numerators: &Matrix, denominators: &Matrix) {
    for ((value, numerator), denominator) in values.values.iter_mut().zip(&numerators.values).zip(&denominators.values)
    {
        // The floor keeps vanishing values out of the slow subnormal range.
        *value = (*value * numerator / (denominator + 1e-12)).max(1e-9);
    }
}

impl Nmf {
    pub fn fit(rows: &Matrix, count: usize, seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut draw = |height: usize, columns: usize| Matrix {
            columns,
            values: (0..height * columns).map(|_| random.random_range(0.1..1.0)).collect(),
        };
        let (mut amounts, mut parts) = (draw(rows.height(), count), draw(count, rows.columns));
        for _ in 0..UPDATES {
            let denominators = amounts.plain().times(parts.plain().times(parts.transposed()).plain());
            update(&mut amounts, &rows.plain().times(parts.transposed()), &denominators);
            let denominators = amounts.transposed().times(amounts.plain()).plain().times(parts.plain());
            update(&mut parts, &amounts.transposed().times(rows.plain()), &denominators);
        }
        Self { parts }
    }

    /// Each row's coefficient for each component.
    pub fn amounts(&self, rows: &Matrix) -> Matrix {
        let numerators = rows.plain().times(self.parts.transposed());
        let gram = self.parts.plain().times(self.parts.transposed());
        let mut amounts = Matrix { columns: numerators.columns, values: vec![1.0; numerators.values.len()] };
        for _ in 0..UPDATES {
            let denominators = amounts.plain().times(gram.plain());
            update(&mut amounts, &numerators, &denominators);
        }
        amounts
    }

    /// [`Self::amounts`] as ONNX.
    pub fn onnx<'g>(&self, rows: Value<'g>) -> Value<'g> {
        let parts = self.parts.constant(rows.graph);
        let [numerators, gram] = [rows, parts].map(|rows| rows.matmul(parts.transpose(&[1, 0])));
        let update = |amounts: Value<'g>, _| (amounts * numerators / (amounts.matmul(gram) + 1e-12)).max(1e-9);
        (0..UPDATES).fold(numerators * 0.0 + 1.0, update)
    }

    /// How many parts there are, if they fit rows of this width.
    pub fn count_for(&self, columns: usize) -> Option<usize> {
        let count = self.parts.values.len().checked_div(columns)?;
        self.parts.has_shape(count, columns).then_some(count)
    }
}
