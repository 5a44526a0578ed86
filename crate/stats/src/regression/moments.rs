//! Penalised least squares on any features. One pass over the rows gives every fold's normal equations, after which
//! a penalty costs nothing more for more rows.

use std::collections::BTreeMap;

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::linalg::solvers::Solve;
use faer::{Accum, Col, Mat, Par, Side};

use super::{CrossValidated, Problem, spread};
use crate::Matrix;

/// Features are made for this many rows at a time, so that memory does not grow with the rows.
pub const CHUNK: usize = 512;
/// As a share of the trace: just enough to keep rounding from making the equations indefinite.
const JITTER: f64 = 1e-14;
/// Just enough to settle the level of a knot whose rows are all hidden.
const KNOT_PENALTY: f64 = 1.0;

pub struct Solution {
    pub factors: Vec<f64>,
    pub bias: f64,
}

/// The lower triangle of the weighted sums of products of: the features less their rough means, the knots' hat
/// functions, 1, and the target.
#[derive(Clone)]
struct Moments(Mat<f64>);

impl Moments {
    /// The bias carries no penalty, so it is eliminated by centring.
    fn solve(&self, centre: &[f64], penalty_matrix: &Mat<f64>, penalty: f64) -> Solution {
        let (sums, width, features) = (&self.0, self.0.ncols() - 2, centre.len());
        let total = sums[(width, width)].max(1e-12);
        let means: Vec<f64> = (0..width).map(|feature| sums[(width, feature)] / total).collect();
        let level = sums[(width + 1, width)] / total;
        let jitter = JITTER * (0..features).map(|feature| sums[(feature, feature)]).sum::<f64>() + 1e-12 * penalty;
        let mut system = Mat::zeros(width, width);
        for column in 0..width {
            let (sums, column_sum) = (sums.col_as_slice(column), total * means[column]);
            let system = system.col_as_slice_mut(column);
            (column..width).for_each(|row| system[row] = sums[row] - column_sum * means[row]);
            if column < features {
                let penalty_matrix = &penalty_matrix.col_as_slice(column)[column..];
                system[column..].iter_mut().zip(penalty_matrix).for_each(|(sum, entry)| *sum += penalty * entry);
            }
            system[column] += if column < features { jitter } else { KNOT_PENALTY };
        }
        let right_side = Col::from_fn(width, |feature| sums[(width + 1, feature)] - total * level * means[feature]);
        let factors: Vec<f64> = match system.llt(Side::Lower) {
            Ok(factored) => factored.solve(right_side).iter().copied().take(features).collect(),
            Err(_) => vec![0.0; features],
        };
        let at_mean: f64 = (0..features).map(|feature| factors[feature] * (centre[feature] + means[feature])).sum();
        Solution { factors, bias: level - at_mean }
    }
}

/// Minimises the weighted squared error plus `penalty · factorsᵀ penalty_matrix factors`, at the best of the penalties.
///
/// With two `knots` or more, a piecewise-linear trend in time is fitted too. It absorbs slow drift, which would
/// otherwise distort the features' coefficients. Predictions hold the trend at its mean.
pub fn validate(
    problem: &Problem,
    features: impl Fn(&Matrix) -> Mat<f64>,
    penalty_matrix: &Mat<f64>,
    penalties: &[f64],
    knots: usize,
) -> CrossValidated<Solution> {
    let (count, width, folds) = (problem.target.len(), penalty_matrix.ncols(), problem.folds());
    let of = |rows: &[usize]| features(&problem.rows.select(rows.iter().copied()));
    let sample = of(&Vec::from_iter(spread(count, 32)));
    let centre: Vec<f64> = sample.col_iter().map(|column| column.sum() / sample.nrows() as f64).collect();

    let size = width + knots + 2;
    let mut by_mask: BTreeMap<u8, Vec<usize>> = BTreeMap::new();
    (0..count).for_each(|row| by_mask.entry(problem.roles[row].hidden).or_default().push(row));
    // The last entry is for the final model, which trains on every row.
    let mut moments = vec![Moments(Mat::zeros(size, size)); folds + 1];
    for rows in by_mask.values() {
        let mut sums = Mat::zeros(size, size);
        for rows in rows.chunks(CHUNK) {
            let roots: Vec<f64> = rows.iter().map(|&row| f64::from(problem.weights[row]).sqrt()).collect();
            let mut block = of(rows);
            block.resize_with(rows.len(), size, |row, column| match column - width {
                knot if knot < knots => {
                    (1.0 - (rows[row] as f64 * (knots - 1) as f64 / count as f64 - knot as f64).abs()).max(0.0)
                }
                one if one == knots => 1.0,
                _ => problem.target[rows[row]].into(),
            });
            for (column, centre) in (0..size).zip(centre.iter().chain(std::iter::repeat(&0.0))) {
                let values = block.col_as_slice_mut(column).iter_mut();
                values.zip(&roots).for_each(|(value, root)| *value = (*value - centre) * root);
            }
            let (lower, whole) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
            matmul(&mut sums, lower, Accum::Add, block.transpose(), whole, &block, whole, 1.0, Par::Seq);
        }
        for (fold, moments) in moments.iter_mut().enumerate() {
            if fold == folds || !problem.roles[rows[0]].is_hidden_from(fold) {
                moments.0 += &sums;
            }
        }
    }

    let mut held_out = vec![vec![0.0; count]; penalties.len()];
    for (fold, moments) in moments[..folds].iter().enumerate() {
        let path: Vec<Solution> =
            penalties.iter().map(|&penalty| moments.solve(&centre, penalty_matrix, penalty)).collect();
        let factors = Mat::from_fn(width, path.len(), |feature, penalty| path[penalty].factors[feature]);
        let tested: Vec<usize> = (0..count).filter(|&row| usize::from(problem.roles[row].fold) == fold).collect();
        for rows in tested.chunks(CHUNK) {
            let sums = of(rows) * &factors;
            for ((held_out, sums), solution) in held_out.iter_mut().zip(sums.col_iter()).zip(&path) {
                rows.iter().zip(sums.iter()).for_each(|(&row, sum)| held_out[row] = (sum + solution.bias) as f32);
            }
        }
    }
    problem.choose(penalties, held_out, |penalty| moments[folds].solve(&centre, penalty_matrix, penalty))
}
