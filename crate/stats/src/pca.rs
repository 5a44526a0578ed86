//! Principal components by randomised subspace iteration.

use emberlens_onnx::Value;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::{Matrix, Scaler};

/// Extra dimensions of the sketch, which help the last components converge.
const OVERSAMPLING: usize = 10;
const POWER_ITERATIONS: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pca {
    centring: Scaler,
    /// One column a component, the strongest first.
    directions: Matrix,
}

fn from_faer(matrix: faer::MatRef<f64>) -> Matrix {
    let values =
        (0..matrix.nrows()).flat_map(|row| (0..matrix.ncols()).map(move |column| matrix[(row, column)] as f32));
    Matrix { columns: matrix.ncols(), values: values.collect() }
}

impl Pca {
    /// Gives fewer components where the rows span fewer.
    pub fn fit(rows: Matrix, components: usize) -> Self {
        let centring = Scaler::centring(&rows);
        let rows = centring.apply(rows);
        let rank = rows.columns.min(rows.height() - 1).max(1);
        let sketch_size = (components + OVERSAMPLING).min(rank);
        let mut random = ChaCha8Rng::seed_from_u64(0);
        let values = (0..rows.height() * sketch_size).map(|_| random.random_range(-1.0..1.0)).collect();
        // An orthonormal basis in the space of the samples, which are far fewer than the pixels.
        let mut range_basis = Matrix { columns: sketch_size, values };
        for _ in 0..POWER_ITERATIONS {
            let directions = rows.transposed().times(range_basis.plain());
            range_basis = from_faer(rows.plain().times(directions.plain()).to_faer().qr().compute_thin_Q().as_ref());
        }
        let directions =
            rows.transposed().times(range_basis.plain()).to_faer().thin_svd().expect("the rows are finite");
        Self { centring, directions: from_faer(directions.U().subcols(0, components.min(rank))) }
    }

    pub fn project(&self, rows: Matrix) -> Matrix {
        self.centring.apply(rows).plain().times(self.directions.plain())
    }

    pub fn onnx<'g>(&self, rows: Value<'g>) -> Value<'g> {
        self.centring.onnx(rows).matmul(self.directions.constant(rows.graph))
    }

    pub fn components(&self) -> usize {
        self.directions.columns
    }

    /// Whether its parts fit rows of this width, which a file need not guarantee.
    pub fn is_valid_for(&self, columns: usize) -> bool {
        self.centring.is_valid_for(columns) && self.directions.has_shape(columns, self.components())
    }
}
