//! The transforms of Winograd's F(4×4, 3×3), and of its two variants with resampling folded in.
//!
//! Along one axis, six inputs and three weights are each turned into six values, at the points 0, 1, 2, −2, ∞ and −1.
//! Their six products give four outputs, where a plain convolution needs twelve. An upsampled input is zero at −1, and
//! the sum of two neighbouring outputs does not depend on that point, so both variants need only the first five.

use std::marker::PhantomData;

use crate::vector::Vector;

/// Runs a block for each index below a constant of at most six, without leaving it to the optimiser to unroll.
macro_rules! unrolled {
    ($index:ident < $bound:expr => $body:block) => {
        unrolled!(@ $index, $bound, $body, 0 1 2 3 4 5)
    };
    (@ $index:ident, $bound:expr, $body:block, $($value:literal)*) => {
        $(if const { $value < $bound } {
            let $index: usize = $value;
            $body
        })*
    };
}
pub(crate) use unrolled;

/// A matrix in the corner of a 6×6 array.
pub struct Matrix {
    pub rows: usize,
    pub columns: usize,
    values: [[f32; 6]; 6],
}

impl Matrix {
    const fn new<const ROWS: usize, const COLUMNS: usize>(given: [[f32; COLUMNS]; ROWS]) -> Self {
        let (mut values, mut index) = ([[0.0; 6]; 6], 0);
        while index < ROWS * COLUMNS {
            values[index / COLUMNS][index % COLUMNS] = given[index / COLUMNS][index % COLUMNS];
            index += 1;
        }
        Self { rows: ROWS, columns: COLUMNS, values }
    }

    const fn transposed(self) -> Self {
        let (mut values, mut index) = ([[0.0; 6]; 6], 0);
        while index < 36 {
            values[index % 6][index / 6] = self.values[index / 6][index % 6];
            index += 1;
        }
        Self { rows: self.columns, columns: self.rows, values }
    }

    const fn times(self, right: Self) -> Self {
        let (mut values, mut index) = ([[0.0; 6]; 6], 0);
        while index < 216 {
            let (row, column, inner) = (index / 36, index / 6 % 6, index % 6);
            values[row][column] += self.values[row][inner] * right.values[inner][column];
            index += 1;
        }
        Self { rows: self.rows, columns: right.columns, values }
    }
}

const INPUT: Matrix = Matrix::new([
    [4.0, 0.0, -5.0, 0.0, 1.0, 0.0],
    [0.0, -4.0, -4.0, 1.0, 1.0, 0.0],
    [0.0, -2.0, -1.0, 2.0, 1.0, 0.0],
    [0.0, 2.0, -1.0, -2.0, 1.0, 0.0],
    [0.0, 4.0, 0.0, -5.0, 0.0, 1.0],
    [0.0, 4.0, -4.0, -1.0, 1.0, 0.0],
]);
const FILTER: Matrix = Matrix::new([
    [1.0 / 4.0, 0.0, 0.0],
    [-1.0 / 6.0, -1.0 / 6.0, -1.0 / 6.0],
    [1.0 / 24.0, 1.0 / 12.0, 1.0 / 6.0],
    [1.0 / 24.0, -1.0 / 12.0, 1.0 / 6.0],
    [0.0, 0.0, 1.0],
    [-1.0 / 6.0, 1.0 / 6.0, -1.0 / 6.0],
]);
const OUTPUT: Matrix = Matrix::new([
    [1.0, 1.0, 1.0, 1.0, 0.0, 1.0],
    [0.0, 1.0, 2.0, -2.0, 0.0, -1.0],
    [0.0, 1.0, 4.0, 4.0, 0.0, 1.0],
    [0.0, 1.0, 8.0, -8.0, 1.0, -1.0],
]);

/// How a tile of inputs becomes a tile of outputs, along one axis.
pub trait Scheme {
    const POINTS: usize;
    /// Input pixels from one tile to the next.
    const STEP: usize;
    const INPUT: Matrix = INPUT;
    const OUTPUT: Matrix = OUTPUT;
}

pub struct Same;
pub struct Upsampling;
pub struct Downsampling;

impl Scheme for Same {
    const POINTS: usize = 6;
    const STEP: usize = 4;
}

impl Scheme for Upsampling {
    const POINTS: usize = 5;
    const STEP: usize = 2;
    const INPUT: Matrix = INPUT.times(Matrix::new([
        [1.0, 0.0, 0.0, 0.0],
        [0.0, 1.0, 0.0, 0.0],
        [0.0, 1.0, 0.0, 0.0],
        [0.0, 0.0, 1.0, 0.0],
        [0.0, 0.0, 1.0, 0.0],
        [0.0, 0.0, 0.0, 1.0],
    ]));
}

impl Scheme for Downsampling {
    const POINTS: usize = 5;
    const STEP: usize = 4;
    const OUTPUT: Matrix = Matrix::new([[0.5, 0.5, 0.0, 0.0], [0.0, 0.0, 0.5, 0.5]]).times(OUTPUT);
}

/// A matrix that is known when compiling, so that its zeros and ones cost nothing.
pub trait Transform {
    const MATRIX: Matrix;
}

pub struct Input<S>(PhantomData<S>);
pub struct Filter<S>(PhantomData<S>);
pub struct Output<S>(PhantomData<S>);
/// Carries a gradient back through `T`.
pub struct Back<T>(PhantomData<T>);

impl<S: Scheme> Transform for Input<S> {
    const MATRIX: Matrix = Matrix { rows: S::POINTS, ..S::INPUT };
}

impl<S: Scheme> Transform for Filter<S> {
    const MATRIX: Matrix = Matrix { rows: S::POINTS, ..FILTER };
}

impl<S: Scheme> Transform for Output<S> {
    const MATRIX: Matrix = Matrix { columns: S::POINTS, ..S::OUTPUT };
}

impl<T: Transform> Transform for Back<T> {
    const MATRIX: Matrix = T::MATRIX.transposed();
}

/// Applies `T` along both axes of a tile of vectors, which is read and written by row and column.
#[inline(always)]
pub fn transform<T: Transform>(read: impl Fn(usize, usize) -> Vector, mut write: impl FnMut(usize, usize, Vector)) {
    let mut halfway = [[Vector::ZERO; 6]; 6];
    unrolled!(row < T::MATRIX.columns => {
        let mut values = [Vector::ZERO; 6];
        unrolled!(column < T::MATRIX.columns => { values[column] = read(row, column) });
        let values = mix::<T>(values);
        unrolled!(column < T::MATRIX.rows => { halfway[column][row] = values[column] });
    });
    unrolled!(column < T::MATRIX.rows => {
        let values = mix::<T>(halfway[column]);
        unrolled!(row < T::MATRIX.rows => { write(row, column, values[row]) });
    });
}

#[inline(always)]
fn mix<T: Transform>(values: [Vector; 6]) -> [Vector; 6] {
    // Adding to a negative zero is exact, so the optimiser drops it.
    let mut sums = [Vector::splat(-0.0); 6];
    unrolled!(row < T::MATRIX.rows => {
        unrolled!(column < T::MATRIX.columns => {
            let factor = T::MATRIX.values[row][column];
            // Without their signs, products repeat between rows and are computed once.
            if factor > 0.0 {
                sums[row] += values[column] * Vector::splat(factor);
            } else if factor < 0.0 {
                sums[row] -= values[column] * Vector::splat(-factor);
            }
        });
    });
    sums
}
