//! Estimates the failed columns of a row from the others, as the conditional mean of a multivariate normal.

use emberlens_onnx::{Kind, Value};
use faer::linalg::solvers::{DenseSolveCore, Solve};
use faer::{Col, Mat, Side};
use serde::{Deserialize, Serialize};

use crate::Matrix;
use crate::scores::mean;
use emberlens_ordering::quantile;

const FOLDS: usize = 4;
/// Candidates for shrinkage, chosen by cross-validation. Each covariance off the diagonal is divided by `1 +
/// shrinkage`.
const SHRINKAGES: [f64; 5] = [0.001, 0.01, 0.1, 1.0, 10.0];
/// With fewer rows, correlations are mostly chance.
const MIN_ROWS: usize = 12;
/// ONNX has no linear solver, so the graph takes at most this many steps of conjugate gradients. They are exact for
/// about as many failed columns.
const MAX_ITERATIONS: usize = 24;

/// A Gaussian imputer for standardised columns.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Imputer {
    /// The inverse of the covariance. `None` takes the columns as independent.
    precision: Option<Matrix>,
    pub errors: Vec<HeldOutError>,
}

/// The held-out error of estimating one column from all the others.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct HeldOutError {
    pub variance: f64,
    /// The 99.9th percentile of the absolute error.
    pub extreme: f64,
}

impl HeldOutError {
    const UNRELATED: Self = Self { variance: 1.0, extreme: 3.3 };
}

/// A column that never varies counts as independent of the others, with unit variance.
fn precision(sums: &Mat<f64>, rows: usize, shrinkage: f64) -> Mat<f64> {
    let covariance = Mat::from_fn(sums.nrows(), sums.ncols(), |row, column| match sums[(row, column)] / rows as f64 {
        covariance if row != column => covariance / (1.0 + shrinkage),
        0.0 => 1.0,
        variance => variance,
    });
    covariance.llt(Side::Lower).expect("shrinkage makes it positive definite").inverse()
}

impl Imputer {
    pub fn independent(columns: usize) -> Self {
        Self { precision: None, errors: vec![HeldOutError::UNRELATED; columns] }
    }

    /// NaN is a missing cell. Rows in time order are validated in blocks.
    pub fn fit(rows: &Matrix, is_ordered: bool) -> Self {
        let is_complete = |&row: &usize| rows.row(row).iter().all(|value| value.is_finite());
        let complete = Vec::from_iter((0..rows.height()).filter(is_complete));
        // A missing cell taken as the mean weakens every correlation, so such rows are used only where they are needed.
        let rows = if 4 * complete.len() >= rows.height() { rows.select(complete) } else { rows.clone() };
        let (count, columns) = (rows.height(), rows.columns);
        if count < MIN_ROWS || columns < 2 {
            return Self::independent(columns);
        }
        let fold_of = |row: usize| if is_ordered { row * FOLDS / count } else { row % FOLDS };
        let folds = Vec::from_iter((0..FOLDS).map(|fold| {
            let cells = rows.select((0..count).filter(|&row| fold_of(row) == fold));
            let filled = Mat::from_fn(cells.height(), columns, |row, column| {
                Some(f64::from(cells.row(row)[column])).filter(|value| value.is_finite()).unwrap_or(0.0)
            });
            (filled.transpose() * &filled, filled, cells)
        }));
        let sums_without = |left_out: usize| {
            let others = folds.iter().enumerate().filter(|(fold, _)| *fold != left_out);
            others.fold(Mat::zeros(columns, columns), |sums, (_, (own, ..))| sums + own)
        };
        let validate = |shrinkage: f64| {
            let mut residuals = vec![Vec::new(); columns];
            for (fold, (_, filled, cells)) in folds.iter().enumerate() {
                let precision = precision(&sums_without(fold), count - cells.height(), shrinkage);
                let pulls = filled * &precision;
                for (column, residuals) in residuals.iter_mut().enumerate() {
                    let known = (0..cells.height()).filter(|&row| cells.row(row)[column].is_finite());
                    residuals.extend(known.map(|row| pulls[(row, column)] / precision[(column, column)]));
                }
            }
            (shrinkage, Vec::from_iter(residuals.into_iter().map(held_out_error)))
        };
        // Logarithms, so that the columns which can be estimated well are not outvoted by those which cannot.
        let total = |errors: &[HeldOutError]| errors.iter().map(|error| (error.variance + 0.01).ln()).sum::<f64>();
        let best = SHRINKAGES.map(validate).into_iter().min_by(|a, b| total(&a.1).total_cmp(&total(&b.1)));
        let (shrinkage, errors) = best.expect("there are shrinkages");
        let precision = precision(&sums_without(FOLDS), count, shrinkage);
        let entry =
            |index: usize| precision[((index / columns).max(index % columns), (index / columns).min(index % columns))];
        let values = (0..columns * columns).map(|index| entry(index) as f32).collect();
        Self { precision: Some(Matrix { columns, values }), errors }
    }

    fn entry(&self, row: usize, column: usize) -> f64 {
        self.precision.as_ref().map_or(f64::from(row == column), |precision| precision.row(row)[column].into())
    }

    /// The variance of a column given all the others, as the model itself has it.
    pub fn conditional_variance(&self, column: usize) -> f64 {
        1.0 / self.entry(column, column)
    }

    fn times_precision(&self, row: &[f64]) -> Vec<f64> {
        let Some(precision) = &self.precision else { return row.to_vec() };
        let mut sums = vec![0.0; row.len()];
        for (value, entries) in row.iter().zip(precision.rows()) {
            sums.iter_mut().zip(entries).for_each(|(sum, &entry)| *sum += value * f64::from(entry));
        }
        sums
    }

    /// Each value less its estimate from the others.
    pub fn residuals(&self, row: &[f64]) -> Vec<f64> {
        let mut residuals = self.times_precision(row);
        residuals.iter_mut().enumerate().for_each(|(column, value)| *value *= self.conditional_variance(column));
        residuals
    }

    /// The covariance of the failed columns, given the others, times a vector with a value for each of them.
    pub fn times_covariance(&self, failed: &[usize], vector: Vec<f64>) -> Vec<f64> {
        if self.precision.is_none() || failed.is_empty() {
            return vector;
        }
        let block = Mat::from_fn(failed.len(), failed.len(), |row, column| self.entry(failed[row], failed[column]));
        match block.llt(Side::Lower) {
            Ok(factored) => factored.solve(Col::from_iter(vector)).iter().copied().collect(),
            Err(_) => vector,
        }
    }

    /// Replaces the failed columns by their estimates.
    pub fn fill(&self, row: &mut [f64], failed: &[usize]) {
        failed.iter().for_each(|&column| row[column] = 0.0);
        if self.precision.is_some() {
            let pull =
                |&column: &usize| -(0..row.len()).map(|other| self.entry(column, other) * row[other]).sum::<f64>();
            let estimates = self.times_covariance(failed, failed.iter().map(pull).collect());
            failed.iter().zip(estimates).for_each(|(&column, estimate)| row[column] = estimate);
        }
    }

    /// Whether its parts fit rows of this width, which a file need not guarantee.
    pub fn is_valid_for(&self, columns: usize) -> bool {
        self.errors.len() == columns
            && self.precision.iter().all(|precision| precision.has_shape(columns, columns))
            && (0..columns).all(|column| self.entry(column, column) > 0.0 && self.errors[column].variance >= 0.0)
    }

    pub fn onnx<'g>(&'g self, graph: &'g emberlens_onnx::Graph) -> OnnxImputer<'g> {
        let precision = self.precision.as_ref().map(|precision| precision.constant(graph).cast(Kind::F64));
        let variances = Vec::from_iter((0..self.errors.len()).map(|column| self.conditional_variance(column)));
        OnnxImputer { precision, conditional_variances: graph.doubles(&variances), columns: self.errors.len() }
    }
}

fn held_out_error(errors: Vec<f64>) -> HeldOutError {
    match mean(errors.iter().map(|error| error * error)) {
        0.0 => HeldOutError::UNRELATED,
        variance => HeldOutError { variance, extreme: quantile(errors.into_iter().map(f64::abs).collect(), 0.999) },
    }
}

/// An [`Imputer`] in a graph. Values are `[rows, columns]` of doubles, and `failed` is 1 in a failed cell, else 0.
#[derive(Clone, Copy)]
pub struct OnnxImputer<'g> {
    precision: Option<Value<'g>>,
    pub conditional_variances: Value<'g>,
    columns: usize,
}

impl<'g> OnnxImputer<'g> {
    fn times_precision(self, rows: Value<'g>) -> Value<'g> {
        self.precision.map_or(rows, |precision| rows.matmul(precision))
    }

    pub fn residuals(self, rows: Value<'g>) -> Value<'g> {
        self.times_precision(rows) * self.conditional_variances
    }

    /// By conjugate gradients, with the diagonal as the preconditioner.
    pub fn times_covariance(self, failed: Value<'g>, vectors: Value<'g>) -> Value<'g> {
        let dot = |first: Value<'g>, second: Value<'g>| (first * second).reduce("ReduceSum", &[1]);
        // A row that has converged, or has no failed cell, would divide 0 by 0.
        let ratio = |above: Value<'g>, below: Value<'g>| above / below.max(1e-200);
        let (mut residual, mut solution) = (vectors * failed, vectors * 0.0);
        let mut direction = residual * self.conditional_variances;
        let mut size = dot(residual, direction);
        for _ in 0..if self.precision.is_some() { (self.columns + 2).min(MAX_ITERATIONS) } else { 1 } {
            let image = self.times_precision(direction) * failed;
            let step = ratio(size, dot(direction, image));
            (solution, residual) = (solution + direction * step, residual - image * step);
            let preconditioned = residual * self.conditional_variances;
            let next = dot(residual, preconditioned);
            (direction, size) = (preconditioned + direction * ratio(next, size), next);
        }
        solution
    }

    pub fn fill(self, rows: Value<'g>, failed: Value<'g>) -> Value<'g> {
        let known = rows - rows * failed;
        known - self.times_covariance(failed, self.times_precision(known))
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    /// Two columns with a correlation of 0.8, and one that is independent of both.
    fn imputer() -> Imputer {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let rows = (0..20_000).map(|_| {
            let [shared, own, alone] = [(); 3].map(|()| random.random_range(-1.0..1.0) * 3f32.sqrt());
            [shared, 0.8 * shared + 0.6 * own, alone]
        });
        Imputer::fit(&Matrix::from_rows(3, rows), false)
    }

    #[test]
    fn estimates_and_errors_are_those_of_the_conditional_normal() {
        let (imputer, mut row) = (imputer(), [1.5, 9.0, 9.0]);
        imputer.fill(&mut row, &[1, 2]);
        assert!((row[1] - 0.8 * 1.5).abs() < 0.03 && row[2].abs() < 0.03, "{row:?}");
        let errors = Vec::from_iter(imputer.errors.iter().map(|error| error.variance));
        assert!(errors.iter().zip([0.36, 0.36, 1.0]).all(|(found, exact)| (found - exact).abs() < 0.03), "{errors:?}");
    }

    #[test]
    fn columns_that_fail_together_cannot_stand_in_for_each_other() {
        // The variance of their sum is 1 + 1 + 2 · 0.8.
        let variance: f64 = imputer().times_covariance(&[0, 1], vec![1.0, 1.0]).iter().sum();
        assert!((variance - 3.6).abs() < 0.1, "{variance}");
    }
}
