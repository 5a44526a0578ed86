//! MMD, FID and KID: distances between two sets of feature rows. Each set needs at least two rows.

use faer::Mat;

use crate::Matrix;

pub fn squared_distance(first: &[f32], second: &[f32]) -> f32 {
    first.iter().zip(second).map(|(first, second)| (first - second).powi(2)).sum()
}

/// The maximum mean discrepancy (MMD) from a fixed set of rows. The kernel is Gaussian, with its width from the median
/// heuristic. It is 0 between rows of different classes, so the MMD is small only if every class is matched.
pub struct Mmd {
    rows: Matrix,
    classes: Vec<u32>,
    /// The kernel is `exp(-gamma × squared distance)`.
    pub gamma: f64,
    self_kernel: f64,
}

fn squared_distances(first: &Matrix, second: &Matrix) -> Matrix {
    let lengths = |rows: &Matrix| rows.rows().map(|row| row.iter().map(|value| value * value).sum()).collect();
    let (first_lengths, second_lengths): (Vec<f32>, Vec<f32>) = (lengths(first), lengths(second));
    let mut products = first.plain().times(second.transposed());
    for (row, first) in products.rows_mut().zip(first_lengths) {
        row.iter_mut()
            .zip(&second_lengths)
            .for_each(|(value, second)| *value = (first + second - 2.0 * *value).max(0.0));
    }
    products
}

impl Mmd {
    pub fn new(rows: Matrix, classes: Vec<u32>) -> Self {
        let distances = squared_distances(&rows, &rows);
        let pairs = distances.rows().enumerate().flat_map(|(own, row)| &row[..own]).map(|&value| f64::from(value));
        let nonzero: Vec<f64> = pairs.filter(|&value| value > 0.0).collect();
        let gamma = if nonzero.is_empty() { 1.0 } else { 0.5 / emberlens_ordering::median(nonzero) };
        let mut mmd = Self { rows, classes, gamma, self_kernel: 0.0 };
        mmd.self_kernel = mmd.mean_kernel((&mmd.rows, &mmd.classes), (&mmd.rows, &mmd.classes));
        mmd
    }

    fn mean_kernel(&self, first: (&Matrix, &[u32]), second: (&Matrix, &[u32])) -> f64 {
        let distances = squared_distances(first.0, second.0);
        let pairs = distances.rows().zip(first.1).flat_map(|(row, class)| {
            row.iter().zip(second.1).filter(move |(_, other)| *other == class).map(|(&distance, _)| f64::from(distance))
        });
        pairs.map(|distance| (-self.gamma * distance).exp()).sum::<f64>() / distances.values.len() as f64
    }

    /// The biased estimate, which is never negative.
    pub fn to(&self, rows: &Matrix, classes: &[u32]) -> f64 {
        let (own, other) = ((&self.rows, &self.classes[..]), (rows, classes));
        (self.self_kernel + self.mean_kernel(other, other) - 2.0 * self.mean_kernel(own, other)).max(0.0).sqrt()
    }
}

/// A matrix `R` whose `RᵀR` is the covariance. It has no more rows than columns.
fn covariance_root(rows: &Matrix, means: &[f64]) -> Mat<f64> {
    let scale = ((rows.height() - 1) as f64).sqrt();
    let centred = Mat::from_fn(rows.height(), rows.columns, |row, column| {
        (f64::from(rows.row(row)[column]) - means[column]) / scale
    });
    if rows.height() > rows.columns { centred.qr().thin_R().to_owned() } else { centred }
}

/// The Fréchet distance. The trace of the root of the covariances' product is the sum of the singular values of the
/// centred cross-product, which is exact however few the samples.
pub fn fid(first: &Matrix, second: &Matrix) -> f64 {
    let (first_means, second_means) = (first.column_means(), second.column_means());
    let mean_distance: f64 =
        first_means.iter().zip(&second_means).map(|(first, second)| (first - second).powi(2)).sum();
    let (first, second) = (covariance_root(first, &first_means), covariance_root(second, &second_means));
    let trace_of_root: f64 = (&first * second.transpose()).singular_values().expect("features are finite").iter().sum();
    (mean_distance + first.squared_norm_l2() + second.squared_norm_l2() - 2.0 * trace_of_root).max(0.0)
}

/// The unbiased squared MMD under the cubic kernel. It may be slightly negative.
pub fn kid(first: &Matrix, second: &Matrix) -> f64 {
    const BLOCK_ROWS: usize = 512;
    let (first, second) = (first.to_faer(), second.to_faer());
    let kernel = |product: f64| (product / first.ncols() as f64 + 1.0).powi(3);
    let total = |left: &Mat<f64>, right: &Mat<f64>| -> f64 {
        let block = |start: usize| left.subrows(start, BLOCK_ROWS.min(left.nrows() - start)) * right.transpose();
        let sum =
            |products: Mat<f64>| products.col_iter().flat_map(|column| column.iter().copied()).map(kernel).sum::<f64>();
        (0..left.nrows()).step_by(BLOCK_ROWS).map(block).map(sum).sum()
    };
    let self_kernel = |rows: &Mat<f64>| {
        let with_itself: f64 = rows.row_iter().map(|row| kernel(row.squared_norm_l2())).sum();
        (total(rows, rows) - with_itself) / (rows.nrows() as f64 * (rows.nrows() - 1) as f64)
    };
    self_kernel(&first) + self_kernel(&second)
        - 2.0 * total(&first, &second) / (first.nrows() as f64 * second.nrows() as f64)
}
