//! The exact LSSVR. One eigendecomposition of the kernel gives every fold's errors at every penalty.
//!
//! With `C` the top left block of the inverse of the LSSVR's bordered system, the factors are `C y`, and the errors on
//! rows `B` of the model that never saw them are `C[B, B]⁻¹ (C y)[B]`.

use faer::linalg::solvers::Solve;
use faer::{Col, Mat, Side};

use super::moments::Solution;
use super::{CrossValidated, Problem};

struct Spectrum {
    /// The eigenvectors of the weighted kernel, weighted once more, so that `(K + penalty / W)⁻¹ = U D Uᵀ`.
    vectors: Mat<f64>,
    values: Vec<f64>,
}

impl Spectrum {
    fn invert(&self, penalty: f64, right: &Col<f64>) -> Col<f64> {
        let along = self.vectors.transpose() * right;
        &self.vectors * Col::from_fn(along.nrows(), |index| along[index] / (self.values[index] + penalty))
    }

    /// Also returns the solution for a target of all ones, which the bias is computed from.
    fn solve(&self, penalty: f64, target: &Col<f64>) -> (Solution, Col<f64>) {
        let (to_ones, to_target) = (self.invert(penalty, &Col::ones(target.nrows())), self.invert(penalty, target));
        let bias = to_target.sum() / to_ones.sum();
        let factors = to_target.iter().zip(to_ones.iter()).map(|(target, ones)| target - bias * ones).collect();
        (Solution { factors, bias }, to_ones)
    }
}

pub fn validate(problem: &Problem, kernel: &Mat<f64>, penalties: &[f64]) -> CrossValidated<Solution> {
    let count = problem.target.len();
    let roots: Vec<f64> = problem.weights.iter().map(|&weight| f64::from(weight).sqrt()).collect();
    let weighted = Mat::from_fn(count, count, |row, column| roots[row] * kernel[(row, column)] * roots[column]);
    let eigen = weighted.self_adjoint_eigen(Side::Lower).expect("the rows are finite");
    let spectrum = Spectrum {
        vectors: Mat::from_fn(count, count, |row, column| roots[row] * eigen.U()[(row, column)]),
        values: eigen.S().column_vector().iter().map(|value| value.max(0.0)).collect(),
    };
    let target = Col::from_fn(count, |row| f64::from(problem.target[row]));
    let fallback = problem.mean().held_out;
    let held_out = |&penalty: &f64| {
        let (solution, to_ones) = spectrum.solve(penalty, &target);
        let (total, mut predictions) = (to_ones.sum(), fallback.clone());
        let shrinkage: Vec<f64> = spectrum.values.iter().map(|value| (value + penalty).powf(-0.5)).collect();
        for fold in 0..problem.folds() {
            let hidden: Vec<usize> = (0..count).filter(|&row| problem.roles[row].is_hidden_from(fold)).collect();
            let half = Mat::from_fn(hidden.len(), count, |row, column| {
                spectrum.vectors[(hidden[row], column)] * shrinkage[column]
            });
            let bias_part = Mat::from_fn(hidden.len(), hidden.len(), |row, column| {
                to_ones[hidden[row]] * to_ones[hidden[column]] / total
            });
            let Ok(block) = (&half * half.transpose() - bias_part).llt(Side::Lower) else { continue };
            let errors = block.solve(Col::from_fn(hidden.len(), |row| solution.factors[hidden[row]]));
            for (&row, error) in hidden.iter().zip(errors.iter()) {
                if usize::from(problem.roles[row].fold) == fold {
                    predictions[row] = (target[row] - error) as f32;
                }
            }
        }
        predictions
    };
    problem.choose(penalties, penalties.iter().map(held_out).collect(), |penalty| spectrum.solve(penalty, &target).0)
}
