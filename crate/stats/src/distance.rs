//! Distances between two sets of feature rows, each of at least two.

use faer::Mat;

use crate::Matrix;

/// Rows whose cross-product with themselves is the covariance; never more of them than there are columns.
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
    let shift: f64 = first_means.iter().zip(&second_means).map(|(first, second)| (first - second).powi(2)).sum();
    let (first, second) = (covariance_root(first, &first_means), covariance_root(second, &second_means));
    let shared: f64 = (&first * second.transpose()).singular_values().expect("features are finite").iter().sum();
    (shift + first.squared_norm_l2() + second.squared_norm_l2() - 2.0 * shared).max(0.0)
}

/// The unbiased squared MMD under the cubic kernel. It may be slightly negative.
pub fn kid(first: &Matrix, second: &Matrix) -> f64 {
    const ROWS_AT_ONCE: usize = 512;
    let (first, second) = (first.to_faer(), second.to_faer());
    let kernel = |product: f64| (product / first.ncols() as f64 + 1.0).powi(3);
    let total = |left: &Mat<f64>, right: &Mat<f64>| -> f64 {
        let block = |start: usize| left.subrows(start, ROWS_AT_ONCE.min(left.nrows() - start)) * right.transpose();
        let sum =
            |products: Mat<f64>| products.col_iter().flat_map(|column| column.iter().copied()).map(kernel).sum::<f64>();
        (0..left.nrows()).step_by(ROWS_AT_ONCE).map(block).map(sum).sum()
    };
    let within = |rows: &Mat<f64>| {
        let with_itself: f64 = rows.row_iter().map(|row| kernel(row.squared_norm_l2())).sum();
        (total(rows, rows) - with_itself) / (rows.nrows() as f64 * (rows.nrows() - 1) as f64)
    };
    within(&first) + within(&second) - 2.0 * total(&first, &second) / (first.nrows() as f64 * second.nrows() as f64)
}
