//! The matrix product (GEMM) under every convolution.

use crate::vector::{LANES, Vector, load, store};

/// The columns of the product's register tile. With four rows, its sums and operands fit sixteen registers.
pub const PANEL: usize = 2 * LANES;
const ROWS: usize = 4;
/// The depth at which a panel still fits the first-level cache.
const DEPTH: usize = 512;

/// The left factor: element `(row, depth)` is at `row · strides[0] + depth · strides[1]`.
#[derive(Clone, Copy)]
pub struct Left<'a> {
    values: &'a [f32],
    strides: [usize; 2],
}

impl<'a> Left<'a> {
    pub fn rows(values: &'a [f32], row: usize) -> Self {
        Self { values, strides: [row, 1] }
    }

    /// The transpose of a matrix whose rows are `row` long.
    pub fn transposed(values: &'a [f32], row: usize) -> Self {
        Self { values, strides: [1, row] }
    }
}

/// The right factor: element `(depth, column)` is at `depth · row + column / PANEL · panel + column % PANEL`.
#[derive(Clone, Copy)]
pub struct Right<'a> {
    values: &'a [f32],
    row: usize,
    panel: usize,
}

impl<'a> Right<'a> {
    pub fn rows(values: &'a [f32], row: usize) -> Self {
        Self { values, row, panel: PANEL }
    }

    /// What [`pack`] made of a matrix of `depth` rows.
    pub fn packed(values: &'a [f32], depth: usize) -> Self {
        Self { values, row: PANEL, panel: depth * PANEL }
    }
}

/// Cuts a matrix into panels of columns, each of which is then read straight through. The last is filled with zeros.
pub fn pack(values: &[f32], [depth, columns]: [usize; 2]) -> Vec<f32> {
    let mut packed = vec![0.0; depth * columns.next_multiple_of(PANEL)];
    for (index, row) in values.chunks_exact(columns).enumerate() {
        let (whole, rest) = row.as_chunks::<PANEL>();
        let mut targets = packed.as_chunks_mut::<PANEL>().0[index..].iter_mut().step_by(depth);
        whole.iter().zip(&mut targets).for_each(|(source, target)| *target = *source);
        if let Some(target) = targets.next() {
            target.iter_mut().zip(rest).for_each(|(target, source)| *target = *source);
        }
    }
    packed
}

/// Transposes each of the `rows` × `columns` matrices that lie end to end in `values`.
pub fn transpose(values: &[f32], [rows, columns]: [usize; 2]) -> Vec<f32> {
    let mut transposed = Vec::with_capacity(values.len());
    for matrix in values.chunks_exact(rows * columns) {
        for column in 0..columns {
            transposed.extend((0..rows).map(|row| matrix[row * columns + column]));
        }
    }
    transposed
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Write {
    Replace,
    Add,
}

impl Write {
    /// For a sum over blocks that starts at `start`.
    pub fn from(start: usize) -> Self {
        if start == 0 { Self::Replace } else { Self::Add }
    }
}

/// Writes `left · right` to `product`, which is `rows` × `columns`. `columns` is a multiple of four.
pub fn multiply([rows, depth, columns]: [usize; 3], left: Left, right: Right, product: &mut [f32], write: Write) {
    assert!(rows > 0 && depth > 0 && columns > 0 && columns.is_multiple_of(LANES) && right.panel >= PANEL);
    assert!((rows - 1) * left.strides[0] + (depth - 1) * left.strides[1] < left.values.len());
    assert!((depth - 1) * right.row + (columns - 1) / PANEL * right.panel + (columns - 1) % PANEL < right.values.len());
    assert!(rows * columns <= product.len());
    for start in (0..depth).step_by(DEPTH) {
        for column in (0..columns).step_by(PANEL) {
            let strip = Strip {
                left: left.values[start * left.strides[1]..].as_ptr(),
                left_strides: left.strides,
                right: right.values[start * right.row + column / PANEL * right.panel..].as_ptr(),
                right_row: right.row,
                product: product[column..].as_mut_ptr(),
                product_row: columns,
                depth: DEPTH.min(depth - start),
                write: if start == 0 { write } else { Write::Add },
            };
            // SAFETY: the strip lies inside the three matrices, whose last elements are checked above.
            unsafe { if columns - column >= PANEL { strip.run::<2>(rows) } else { strip.run::<1>(rows) } }
        }
    }
}

/// One panel of the product.
struct Strip {
    left: *const f32,
    left_strides: [usize; 2],
    right: *const f32,
    right_row: usize,
    product: *mut f32,
    product_row: usize,
    depth: usize,
    write: Write,
}

impl Strip {
    /// # Safety
    /// `rows` rows and `VECTORS` vectors of columns must lie inside the matrices.
    #[inline(never)]
    unsafe fn run<const VECTORS: usize>(&self, rows: usize) {
        let whole = rows - rows % ROWS;
        // SAFETY: every tile ends at or before `rows`.
        unsafe {
            (0..whole).step_by(ROWS).for_each(|row| self.tile::<ROWS, VECTORS>(row));
            (whole..rows).for_each(|row| self.tile::<1, VECTORS>(row));
        }
    }

    /// # Safety
    /// `HEIGHT` rows from `first` on, and `VECTORS` vectors of columns, must lie inside the matrices.
    #[inline(always)]
    unsafe fn tile<const HEIGHT: usize, const VECTORS: usize>(&self, first: usize) {
        // SAFETY: only the tile's own elements are touched; the pointers that step past them wrap and are not read.
        unsafe {
            let target =
                |row: usize, vector: usize| self.product.add((first + row) * self.product_row + vector * LANES);
            let mut sums = [[Vector::ZERO; VECTORS]; HEIGHT];
            if self.write == Write::Add {
                sums = std::array::from_fn(|row| std::array::from_fn(|vector| load(target(row, vector))));
            }
            let (mut left, mut right) = (self.left.add(first * self.left_strides[0]), self.right);
            for _ in 0..self.depth {
                let weights: [Vector; VECTORS] = std::array::from_fn(|vector| load(right.add(vector * LANES)));
                for (row, sums) in sums.iter_mut().enumerate() {
                    let value = Vector::splat(*left.add(row * self.left_strides[0]));
                    sums.iter_mut().zip(weights).for_each(|(sum, weight)| *sum += value * weight);
                }
                (left, right) = (left.wrapping_add(self.left_strides[1]), right.wrapping_add(self.right_row));
            }
            for (row, sums) in sums.into_iter().enumerate() {
                sums.into_iter().enumerate().for_each(|(vector, sum)| store(target(row, vector), sum));
            }
        }
    }
}
