//! Least-squares support vector regression: a Gaussian kernel, a bias, and one linear system.

use emberlens_onnx::{Kind, Value};
use faer::{ColRef, Mat};
use serde::{Deserialize, Serialize};

use super::moments::{self, CHUNK};
use super::{CrossValidated, Problem, spectrum, spread};
use crate::Matrix;

/// Added to the diagonal, so that a basis with repeated rows can be solved.
const JITTER: f64 = 1e-7;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lssvr {
    /// The kernel is `exp(−Σ (scale · difference)²)`.
    pub scales: Vec<f32>,
    pub basis: Matrix,
    /// One for each row of the basis.
    pub factors: Vec<f64>,
    pub bias: f64,
}

/// One kernel, to be validated at several penalties.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trial {
    pub problem: Problem,
    pub scales: Vec<f32>,
    /// The size of the Nyström basis. With no more rows than this, the model is exact.
    pub basis: usize,
    /// In rising order.
    pub penalties: Vec<f64>,
    /// Knots of a piecewise-linear trend, which absorbs slow drift during fitting. 0 fits no trend.
    pub knots: usize,
}

/// Scaled rows, with their squared norms.
struct Points {
    coordinates: Mat<f64>,
    squares: Vec<f64>,
}

impl Points {
    fn new(rows: &Matrix, scales: &[f32]) -> Self {
        let used: Vec<usize> = (0..scales.len()).filter(|&column| scales[column] > 0.0).collect();
        let place = |row: usize, index: usize| f64::from(rows.row(row)[used[index]]) * f64::from(scales[used[index]]);
        let squares = (0..rows.height()).map(|row| (0..used.len()).map(|index| place(row, index).powi(2)).sum());
        Self { coordinates: Mat::from_fn(rows.height(), used.len(), place), squares: squares.collect() }
    }

    fn kernel(&self, basis: &Self) -> Mat<f64> {
        let mut kernel = &self.coordinates * basis.coordinates.transpose();
        for (column, other) in basis.squares.iter().enumerate() {
            let products = kernel.col_as_slice_mut(column).iter_mut().zip(&self.squares);
            products.for_each(|(value, own)| *value = exp_negative(own + other - 2.0 * *value));
        }
        kernel
    }
}

/// `exp(−distance)` to 13 digits, in arithmetic that vectorises: WebAssembly's own `exp` took most of a fit's time.
/// It levels off at 10⁻²⁶, so that no product of kernels is subnormal.
#[inline(always)]
fn exp_negative(distance: f64) -> f64 {
    const TERMS: [f64; 11] = [3628800.0, 362880.0, 40320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0];
    let step = if distance < 60.0 { distance } else { 60.0 } / -256.0;
    let root = TERMS.iter().fold(0.0, |sum, factorial| sum * step + 1.0 / factorial);
    (0..8).fold(root, |power, _| power * power)
}

impl Trial {
    pub fn run(self) -> CrossValidated<Lssvr> {
        let Self { problem, scales, basis, penalties, knots } = self;
        let basis = problem.rows.select(spread(problem.target.len(), basis));
        let points = Points::new(&basis, &scales);
        let mut gram = points.kernel(&points);
        let validated = if basis.height() == problem.target.len() && knots == 0 {
            spectrum::validate(&problem, &gram, &penalties)
        } else {
            (0..basis.height()).for_each(|row| gram[(row, row)] += JITTER);
            moments::validate(&problem, |rows| Points::new(rows, &scales).kernel(&points), &gram, &penalties, knots)
        };
        validated.map(|solution| Lssvr { scales, basis, factors: solution.factors, bias: solution.bias })
    }
}

impl Lssvr {
    pub fn predict(&self, rows: &Matrix) -> Vec<f32> {
        let basis = Points::new(&self.basis, &self.scales);
        let chunks = rows.values.chunks(CHUNK * rows.columns).flat_map(|values| {
            let points = Points::new(&Matrix { columns: rows.columns, values: values.to_vec() }, &self.scales);
            let sums = points.kernel(&basis) * ColRef::from_slice(&self.factors);
            Vec::from_iter(sums.iter().map(|sum| (sum + self.bias) as f32))
        });
        chunks.collect()
    }

    /// In doubles, since large factors of opposite signs nearly cancel.
    pub fn onnx<'g>(&self, rows: Value<'g>) -> Value<'g> {
        let graph = rows.graph;
        let scales = graph.floats(&self.scales).cast(Kind::F64);
        let [points, basis] = [rows, self.basis.constant(graph)].map(|rows| rows.cast(Kind::F64) * scales);
        let basis = basis.transpose(&[1, 0]);
        let squares = points.squared().reduce("ReduceSum", &[1]) + basis.squared().reduce("ReduceSum", &[0]);
        let kernel = (points.matmul(basis + basis) - squares).map("Exp");
        (kernel.matmul(graph.doubles(&self.factors).reshape(&[-1, 1])) + self.bias).cast(Kind::F32)
    }

    /// The root mean square, over the rows, of the prediction's slope along each column.
    pub fn slopes(&self, rows: &Matrix) -> Vec<f64> {
        let kernel = Points::new(rows, &self.scales).kernel(&Points::new(&self.basis, &self.scales));
        let weighted = Mat::from_fn(self.factors.len(), rows.columns, |row, column| {
            self.factors[row] * f64::from(self.basis.row(row)[column])
        });
        let (weighted_sums, totals) = (&kernel * weighted, &kernel * ColRef::from_slice(&self.factors));
        let slope = |column: usize| {
            let offset = |row: usize| weighted_sums[(row, column)] - totals[row] * f64::from(rows.row(row)[column]);
            let squares: f64 = (0..rows.height()).map(|row| offset(row).powi(2)).sum();
            2.0 * f64::from(self.scales[column]).powi(2) * (squares / rows.height() as f64).sqrt()
        };
        (0..rows.columns).map(slope).collect()
    }

    /// Whether its parts fit rows of this width, which a file need not guarantee.
    pub fn is_valid_for(&self, columns: usize) -> bool {
        self.scales.len() == columns && self.basis.has_shape(self.factors.len(), columns)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn decay_is_the_exponential() {
        for distance in (0..600).map(|tenths| f64::from(tenths) / 10.0) {
            assert!((super::exp_negative(distance) - (-distance).exp()).abs() < 1e-13, "{distance}");
        }
    }
}
