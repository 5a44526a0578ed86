//! Heteroscedasticity: how the size of a model's errors changes with the level that it predicts.

use emberlens_onnx::Value;
use faer::linalg::solvers::Solve;
use faer::{Col, Mat, Side};
use serde::{Deserialize, Serialize};

use crate::scores::{ClusteredMean, mean};
use emberlens_ordering::quantile;

const MIN_ERRORS: usize = 60;
const ITERATIONS: usize = 12;
/// No error counts as more than this many times the expected size, so that a spike cannot bend the curve.
const LARGEST_RATIO: f64 = 5.0;

/// A factor on an interval's width, with a mean of 1. Its logarithm is a quadratic in the predicted level, and it stays
/// constant beyond the levels that it was fitted on. The default is 1 everywhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WidthByLevel {
    middle: f64,
    /// Takes a level's distance from the middle to between −1 and 1.
    scale: f64,
    coefficients: [f64; 3],
}

impl WidthByLevel {
    /// A generalised linear model of the errors' sizes. It stays flat unless it fits better than chance would make it,
    /// with each unit as one draw.
    pub fn fit(levels: &[f64], errors: &[f64], units: &[usize]) -> Self {
        if errors.len() < MIN_ERRORS {
            return Self::default();
        }
        let [low, high] = [0.01, 0.99].map(|share| quantile(levels.to_vec(), share));
        let usual = quantile(errors.iter().map(|error| error.abs()).collect(), 0.6);
        if high <= low || usual <= 0.0 {
            return Self::default();
        }
        let start =
            Self { middle: low.midpoint(high), scale: 2.0 / (high - low), coefficients: [usual.ln(), 0.0, 0.0] };
        let (flat, mut curved) = (start.fisher_scoring(1, levels, errors), start.fisher_scoring(3, levels, errors));
        let loss = |width: &Self, level: f64, error: f64| {
            let ratio = error.abs() / width.factor(level);
            width.factor(level).ln() + ratio.min(LARGEST_RATIO) + LARGEST_RATIO * (ratio / LARGEST_RATIO).max(1.0).ln()
        };
        // Akaike's correction, for the two more coefficients.
        let gain =
            |(&level, &error)| loss(&flat, level, error) - loss(&curved, level, error) - 2.0 / errors.len() as f64;
        let gain = ClusteredMean::new(&Vec::from_iter(levels.iter().zip(errors).map(gain)), units);
        curved.coefficients[0] -= mean(levels.iter().map(|&level| curved.factor(level))).ln();
        if gain.mean > gain.half_width() { curved } else { Self::default() }
    }

    /// Fisher scoring on the first `terms` coefficients.
    fn fisher_scoring(mut self, terms: usize, levels: &[f64], errors: &[f64]) -> Self {
        let design =
            Mat::from_fn(levels.len(), terms, |row, power| self.normalised_level(levels[row]).powi(power as i32));
        let products = design.transpose() * &design + Mat::<f64>::identity(terms, terms);
        let factored = products.llt(Side::Lower).expect("the identity makes it positive definite");
        for _ in 0..ITERATIONS {
            let excess = |row: usize| (errors[row].abs() / self.factor(levels[row])).min(LARGEST_RATIO) - 1.0;
            let steps = factored.solve(design.transpose() * Col::from_fn(levels.len(), excess));
            self.coefficients.iter_mut().zip(steps.iter()).for_each(|(coefficient, step)| *coefficient += step);
        }
        self
    }

    fn normalised_level(&self, level: f64) -> f64 {
        ((level - self.middle) * self.scale).clamp(-1.0, 1.0)
    }

    pub fn factor(&self, level: f64) -> f64 {
        let ([constant, linear, quadratic], normalised_level) = (self.coefficients, self.normalised_level(level));
        (constant + normalised_level * (linear + normalised_level * quadratic)).exp()
    }

    /// [`Self::factor`] as ONNX.
    pub fn onnx<'g>(&self, levels: Value<'g>) -> Value<'g> {
        let [constant, linear, quadratic] = self.coefficients;
        let normalised_level = ((levels - self.middle) * self.scale).max(-1.0).min(1.0);
        (normalised_level * (normalised_level * quadratic + linear) + constant).map("Exp")
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn fitted(size: fn(f64) -> f64) -> WidthByLevel {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let levels = Vec::from_iter((0..1000).map(|_| random.random_range(100.0..300.0)));
        let errors = Vec::from_iter(levels.iter().map(|&level| size(level) * random.random_range(-1.0..1.0)));
        WidthByLevel::fit(&levels, &errors, &Vec::from_iter((0..1000).map(|row| row / 100)))
    }

    #[test]
    fn the_width_follows_errors_that_grow_with_the_level_and_is_flat_otherwise() {
        let width = fitted(|level| level / 50.0);
        assert!((width.factor(280.0) / width.factor(140.0) - 2.0).abs() < 0.2, "{width:?}");
        assert_eq!(fitted(|_| 4.0), WidthByLevel::default());
    }
}
