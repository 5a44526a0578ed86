use emberlens_onnx::{Graph, Value};
use serde::{Deserialize, Serialize};

/// Row-major, one row a sample.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    pub columns: usize,
    pub values: Vec<f32>,
}

/// A matrix or its transpose, as one side of a product.
#[derive(Clone, Copy)]
pub(crate) struct Operand<'a> {
    values: &'a [f32],
    shape: [usize; 2],
    strides: [isize; 2],
}

impl Matrix {
    pub fn from_rows(columns: usize, rows: impl IntoIterator<Item = impl AsRef<[f32]>>) -> Self {
        let mut values = Vec::new();
        rows.into_iter().for_each(|row| values.extend_from_slice(row.as_ref()));
        Self { columns, values }
    }

    pub fn height(&self) -> usize {
        self.values.len() / self.columns
    }

    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.columns..][..self.columns]
    }

    pub fn rows(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.columns)
    }

    pub fn rows_mut(&mut self) -> std::slice::ChunksExactMut<'_, f32> {
        self.values.chunks_exact_mut(self.columns)
    }

    pub fn select(&self, rows: impl IntoIterator<Item = usize>) -> Self {
        Self::from_rows(self.columns, rows.into_iter().map(|index| self.row(index)))
    }

    /// Concatenates the columns of both matrices.
    pub fn beside(&self, other: &Self) -> Self {
        let values = self.rows().zip(other.rows()).flat_map(|(left, right)| left.iter().chain(right)).copied();
        Self { columns: self.columns + other.columns, values: values.collect() }
    }

    pub fn has_shape(&self, height: usize, columns: usize) -> bool {
        columns > 0 && self.columns == columns && height.checked_mul(columns) == Some(self.values.len())
    }

    pub fn column_means(&self) -> Vec<f64> {
        let mut sums = vec![0.0; self.columns];
        self.rows().for_each(|row| sums.iter_mut().zip(row).for_each(|(sum, &value)| *sum += f64::from(value)));
        sums.into_iter().map(|sum| sum / self.height().max(1) as f64).collect()
    }

    pub fn column_variances(&self) -> Vec<f64> {
        let means = self.column_means();
        let mut sums = vec![0.0; self.columns];
        for row in self.rows() {
            sums.iter_mut()
                .zip(row)
                .zip(&means)
                .for_each(|((sum, &value), mean)| *sum += (f64::from(value) - mean).powi(2));
        }
        sums.into_iter().map(|sum| sum / self.height().max(1) as f64).collect()
    }

    pub(crate) fn constant<'g>(&self, graph: &'g Graph) -> Value<'g> {
        graph.tensor(&self.values, &[self.height(), self.columns])
    }

    pub(crate) fn plain(&self) -> Operand<'_> {
        Operand { values: &self.values, shape: [self.height(), self.columns], strides: [self.columns as isize, 1] }
    }

    pub(crate) fn transposed(&self) -> Operand<'_> {
        Operand { values: &self.values, shape: [self.columns, self.height()], strides: [1, self.columns as isize] }
    }

    pub(crate) fn to_faer(&self) -> faer::Mat<f64> {
        faer::Mat::from_fn(self.height(), self.columns, |row, column| self.row(row)[column].into())
    }
}

impl Operand<'_> {
    pub fn times(self, right: Operand) -> Matrix {
        let ([height, inner], [right_height, columns]) = (self.shape, right.shape);
        assert_eq!(inner, right_height);
        let mut values = vec![0.0; height * columns];
        // SAFETY: each operand's shape and strides come from a Matrix, so they stay inside its values, and the result
        // has `height` rows of `columns`.
        unsafe {
            gemm::gemm(
                height,
                columns,
                inner,
                values.as_mut_ptr(),
                1,
                columns as isize,
                false,
                self.values.as_ptr(),
                self.strides[1],
                self.strides[0],
                right.values.as_ptr(),
                right.strides[1],
                right.strides[0],
                0.0,
                1.0,
                false,
                false,
                false,
                gemm::Parallelism::None,
            );
        }
        Matrix { columns, values }
    }
}

/// Subtracts each column's mean, and multiplies the column by a factor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scaler {
    pub means: Vec<f32>,
    pub factors: Vec<f32>,
}

impl Scaler {
    pub fn centring(rows: &Matrix) -> Self {
        Self {
            means: rows.column_means().into_iter().map(|mean| mean as f32).collect(),
            factors: vec![1.0; rows.columns],
        }
    }

    pub fn standardising(rows: &Matrix) -> Self {
        let factors = rows.column_variances().into_iter().map(|variance| (1.0 / (variance.sqrt() + 1e-6)) as f32);
        Self { factors: factors.collect(), ..Self::centring(rows) }
    }

    /// Pareto scaling, normalised to a mean variance of 1. Fully standardised principal components would give the
    /// weakest, which are mostly noise, as much weight as the strongest. Unscaled ones would hide all but the
    /// strongest.
    pub fn half_standardising(rows: &Matrix) -> Self {
        let deviations: Vec<f64> = rows.column_variances().into_iter().map(|variance| variance.sqrt() + 1e-6).collect();
        let typical = deviations.iter().sum::<f64>() / deviations.len() as f64;
        let factors = deviations.iter().map(|deviation| (deviation * typical).powf(-0.5) as f32).collect();
        Self { factors, ..Self::centring(rows) }
    }

    pub fn apply(&self, mut rows: Matrix) -> Matrix {
        for row in rows.rows_mut() {
            row.iter_mut()
                .zip(&self.means)
                .zip(&self.factors)
                .for_each(|((value, mean), factor)| *value = (*value - mean) * factor);
        }
        rows
    }

    pub fn onnx<'g>(&self, rows: Value<'g>) -> Value<'g> {
        (rows - rows.graph.floats(&self.means)) * rows.graph.floats(&self.factors)
    }

    pub fn is_valid_for(&self, columns: usize) -> bool {
        self.means.len() == columns && self.factors.len() == columns
    }
}
