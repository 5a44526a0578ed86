//! 3×3 convolution by Winograd's method: transform tiles, multiply one matrix for each point, transform back.
//! The backward pass is the transpose of each of those steps, so it saves as much.

use crate::{
    Form, Operands, Output, Wanted,
    matrix::{Left, PANEL, Right, Write, multiply, transpose},
    padding::Padding,
    transform::{self, Back, Filter, Input, Scheme, Transform, transform, unrolled},
    vector::{LANES, Vector, load, store},
};

/// The floats of transformed tiles that are in flight at once, to stay in the second-level cache.
const CACHE_FLOATS: usize = 64 * 1024;
/// The fewest tiles that repay a pass over the transformed filter.
const MIN_BLOCK: usize = 32;

/// Tiles within images whose channels are whole vectors.
struct Tiles {
    frame: Padding,
    starts: Vec<usize>,
    side: usize,
}

impl Tiles {
    fn new(shape: [usize; 4], margin: [usize; 2], grid: [usize; 2], step: usize, side: usize) -> Self {
        let mut frame = Padding::around(shape, margin).vectors();
        for (length, tiles) in frame.outer[1..].iter_mut().zip(grid) {
            *length = ((tiles - 1) * step + side).max(*length);
        }
        Self { starts: frame.windows(grid, step), frame, side }
    }

    fn channels(&self) -> usize {
        self.frame.outer[3]
    }

    /// Visits each vector of channels of the tiles from `first` on, with where it starts in the images and in
    /// `planes`. Both places are checked to leave room for a whole tile.
    #[inline(always)]
    fn each(&self, first: usize, images: usize, planes: &Planes, mut visit: impl FnMut(Grid, Grid)) {
        let (channels, row) = (self.channels(), self.frame.offset(0, 1, 0));
        assert!(images == self.frame.outer.iter().product() && planes.channels == channels);
        for (index, &start) in self.starts[first..].iter().take(planes.rows).enumerate() {
            assert!(start + (self.side - 1) * row + self.side * channels <= images);
            for channel in (0..channels).step_by(LANES) {
                visit(Grid { start: start + channel, row, column: channels }, planes.grid(index * channels + channel));
            }
        }
    }
}

/// A square of vectors within a slice.
#[derive(Clone, Copy)]
struct Grid {
    start: usize,
    row: usize,
    column: usize,
}

impl Grid {
    /// # Safety
    /// The vector must lie inside the allocation that starts at `values`.
    #[inline(always)]
    unsafe fn read(self, values: *const f32, row: usize, column: usize) -> Vector {
        // SAFETY: the caller vouches for it.
        unsafe { load(values.add(self.start + row * self.row + column * self.column)) }
    }

    /// # Safety
    /// The vector must lie inside the allocation that starts at `values`.
    #[inline(always)]
    unsafe fn write(self, values: *mut f32, row: usize, column: usize, vector: Vector) {
        // SAFETY: the caller vouches for it.
        unsafe { store(values.add(self.start + row * self.row + column * self.column), vector) }
    }
}

/// One `rows` × `channels` matrix for each of `side` × `side` points.
#[derive(Clone, Copy)]
struct Planes {
    side: usize,
    rows: usize,
    channels: usize,
}

impl Planes {
    /// A cache line more than a matrix, or a tile's points would all compete for one cache set.
    fn stride(&self) -> usize {
        self.rows * self.channels + 16
    }

    fn length(&self) -> usize {
        self.side * self.side * self.stride()
    }

    fn zeros(&self) -> Vec<f32> {
        vec![0.0; self.length()]
    }

    fn grid(&self, start: usize) -> Grid {
        Grid { start, row: self.side * self.stride(), column: self.stride() }
    }
}

/// The geometry of one convolution.
struct Geometry {
    input: Tiles,
    output: Tiles,
    /// The filter, with whole vectors of inputs and of outputs.
    filter: Padding,
    /// A block of transformed input tiles, and one of their products with the filter.
    points: Planes,
    products: Planes,
    max_pooled: bool,
}

impl Geometry {
    fn new<S: Scheme>(operands: &Operands) -> Self {
        let (form, shape) = (operands.convolution.form, operands.output_shape());
        let max_pooled = form == Form::MaxPooled;
        let side = if max_pooled { 2 } else { S::OUTPUT.rows };
        let grid = [shape[1].div_ceil(side), shape[2].div_ceil(side)];
        let input = Tiles::new(operands.shape, form.window().1, grid, S::STEP, S::INPUT.columns);
        let output = Tiles::new(shape, [0, 0], grid, side, side);
        let (inputs, outputs) = (input.channels(), output.channels());
        let fitting = CACHE_FLOATS / (S::POINTS * S::POINTS * (inputs + outputs));
        let blocks = (input.starts.len() / fitting.max(MIN_BLOCK)).max(1);
        let rows = input.starts.len().div_ceil(blocks).next_multiple_of(4);
        Self {
            input,
            output,
            filter: Padding { inner: operands.filter_shape, outer: [3, 3, inputs, outputs], margin: [0, 0] },
            points: Planes { side: S::POINTS, rows, channels: inputs },
            products: Planes { side: S::POINTS, rows, channels: outputs },
            max_pooled,
        }
    }

    /// Each block's first tile and number of tiles.
    fn blocks(&self) -> impl Iterator<Item = (usize, usize)> {
        let (tiles, rows) = (self.input.starts.len(), self.points.rows);
        (0..tiles).step_by(rows).map(move |first| (first, rows.min(tiles - first)))
    }
}

pub fn forward<S: Scheme>(operands: &Operands, training: bool) -> Output {
    let geometry = Geometry::new::<S>(operands);
    let [.., inputs, outputs] = geometry.filter.outer;
    let filter =
        operands.packings.forward.get_or_init(|| pack::<S>(&geometry.filter.pad(operands.filter), inputs, outputs));
    let (images, mut sums) = (geometry.input.frame.pad(operands.images), geometry.output.frame.zeros());
    let mut choices = if geometry.max_pooled && training { geometry.output.frame.zeros() } else { Vec::new() };
    let (mut points, mut products) = (geometry.points.zeros(), geometry.products.zeros());
    for (first, tiles) in geometry.blocks() {
        transform_tiles::<Input<S>>(&geometry.input, first, &images, &geometry.points, &mut points);
        multiply_planes(tiles, (&geometry.points, &points), filter, (&geometry.products, &mut products));
        if geometry.max_pooled {
            inverse_transform_and_pool(&geometry, first, &products, &mut sums, &mut choices);
        } else {
            inverse_transform::<transform::Output<S>, false>(
                &geometry.output,
                first,
                &geometry.products,
                &products,
                &mut sums,
            );
        }
    }
    Output { values: geometry.output.frame.crop(sums), choices }
}

/// The gradients of the images and of the filter.
pub fn backward<S: Scheme>(
    operands: &Operands,
    gradient: &[f32],
    choices: &[f32],
    wanted: Wanted,
) -> (Option<Vec<f32>>, Option<Vec<f32>>) {
    let geometry = Geometry::new::<S>(operands);
    let [.., inputs, outputs] = geometry.filter.outer;
    let transposed =
        || pack::<S>(&transpose(&geometry.filter.pad(operands.filter), [inputs, outputs]), outputs, inputs);
    let matrices = Planes { side: S::POINTS, rows: inputs, channels: outputs };
    let mut to_images =
        wanted.images.then(|| (operands.packings.backward.get_or_init(transposed), geometry.input.frame.zeros()));
    let mut to_filter = wanted.weights.then(|| (geometry.input.frame.pad(operands.images), matrices.zeros()));
    let (gradient, mut points, mut products) =
        (geometry.output.frame.pad(gradient), geometry.points.zeros(), geometry.products.zeros());
    for (first, tiles) in geometry.blocks() {
        if geometry.max_pooled {
            unpool_and_transform(&geometry, first, &gradient, choices, &mut products);
        } else {
            transform_tiles::<Back<transform::Output<S>>>(
                &geometry.output,
                first,
                &gradient,
                &geometry.products,
                &mut products,
            );
        }
        if let Some((images, totals)) = &mut to_filter {
            transform_tiles::<Input<S>>(&geometry.input, first, images, &geometry.points, &mut points);
            let factors = points.chunks(geometry.points.stride()).zip(products.chunks(geometry.products.stride()));
            for ((points, products), total) in factors.zip(totals.chunks_mut(matrices.stride())) {
                let (left, right) = (Left::transposed(points, inputs), Right::rows(products, outputs));
                multiply([inputs, tiles, outputs], left, right, total, Write::from(first));
            }
        }
        if let Some((filter, totals)) = &mut to_images {
            multiply_planes(tiles, (&geometry.products, &products), filter, (&geometry.points, &mut points));
            inverse_transform::<Back<Input<S>>, true>(&geometry.input, first, &geometry.points, &points, totals);
        }
    }
    (
        to_images.map(|(_, totals)| geometry.input.frame.crop(totals)),
        to_filter.map(|(_, totals)| geometry.filter.crop(unpack::<S>(&matrices, &totals))),
    )
}

/// Multiplies each point's tiles by that point's packed filter.
fn multiply_planes(
    tiles: usize,
    (from, source): (&Planes, &[f32]),
    filter: &[f32],
    (to, target): (&Planes, &mut [f32]),
) {
    let factors = source.chunks(from.stride()).zip(filter.chunks(filter.len() / (from.side * from.side)));
    for ((source, filter), target) in factors.zip(target.chunks_mut(to.stride())) {
        let (left, right) = (Left::rows(source, from.channels), Right::packed(filter, from.channels));
        multiply([tiles, from.channels, to.channels], left, right, target, Write::Replace);
    }
}

/// Transforms a filter into one packed matrix for each point.
fn pack<S: Scheme>(filter: &[f32], inputs: usize, outputs: usize) -> Vec<f32> {
    let size = inputs * outputs;
    assert!(filter.len() == 9 * size && outputs.is_multiple_of(LANES));
    let planes = Planes { side: S::POINTS, rows: inputs, channels: outputs.next_multiple_of(PANEL) };
    let mut packed = planes.zeros();
    let (source, target) = (filter.as_ptr(), packed.as_mut_ptr());
    for panel in (0..outputs).step_by(PANEL) {
        for input in 0..inputs {
            for lane in (0..PANEL.min(outputs - panel)).step_by(LANES) {
                let from = Grid { start: input * outputs + panel + lane, row: 3 * size, column: size };
                let to = planes.grid(panel * inputs + input * PANEL + lane);
                // SAFETY: both grids start inside the first matrix of a slice that has one for each of their places.
                unsafe {
                    transform::<Filter<S>>(|y, x| from.read(source, y, x), |y, x, value| to.write(target, y, x, value))
                }
            }
        }
    }
    packed
}

/// Carries the gradient of each point's matrix back to the filter.
fn unpack<S: Scheme>(planes: &Planes, matrices: &[f32]) -> Vec<f32> {
    let size = planes.rows * planes.channels;
    assert!(planes.side == S::POINTS && matrices.len() == planes.length() && size.is_multiple_of(LANES));
    let mut filter = vec![0.0; 9 * size];
    let (source, target) = (matrices.as_ptr(), filter.as_mut_ptr());
    for start in (0..size).step_by(LANES) {
        let (from, to) = (planes.grid(start), Grid { start, row: 3 * size, column: size });
        // SAFETY: both grids start inside the first matrix of a slice that has one for each of their places.
        unsafe {
            transform::<Back<Filter<S>>>(|y, x| from.read(source, y, x), |y, x, value| to.write(target, y, x, value))
        }
    }
    filter
}

/// Transforms a block of tiles into planes.
#[inline(never)]
fn transform_tiles<T: Transform>(tiles: &Tiles, first: usize, images: &[f32], planes: &Planes, points: &mut [f32]) {
    assert!([T::MATRIX.columns, T::MATRIX.rows, points.len()] == [tiles.side, planes.side, planes.length()]);
    let (source, target) = (images.as_ptr(), points.as_mut_ptr());
    tiles.each(first, images.len(), planes, |from, to| {
        // SAFETY: `each` leaves room for a tile and for the points, and the transform has their sizes.
        unsafe { transform::<T>(|y, x| from.read(source, y, x), |y, x, value| to.write(target, y, x, value)) }
    });
}

/// Transforms planes into a block of tiles, which are added to the images if they `OVERLAP`.
#[inline(never)]
fn inverse_transform<T: Transform, const OVERLAP: bool>(
    tiles: &Tiles,
    first: usize,
    planes: &Planes,
    points: &[f32],
    images: &mut [f32],
) {
    assert!([T::MATRIX.rows, T::MATRIX.columns, points.len()] == [tiles.side, planes.side, planes.length()]);
    let (length, source, target) = (images.len(), points.as_ptr(), images.as_mut_ptr());
    tiles.each(first, length, planes, |to, from| {
        // SAFETY: `each` leaves room for a tile and for the points, and the transform has their sizes.
        unsafe {
            let write =
                |y, x, value| to.write(target, y, x, if OVERLAP { value + to.read(target, y, x) } else { value });
            transform::<T>(|y, x| from.read(source, y, x), write);
        }
    });
}

type Unpooled = transform::Output<transform::Same>;

/// [`inverse_transform`] with max pooling. Notes which pixel won, unless `choices` is empty.
#[inline(never)]
fn inverse_transform_and_pool(
    geometry: &Geometry,
    first: usize,
    products: &[f32],
    images: &mut [f32],
    choices: &mut [f32],
) {
    let (length, training) = (images.len(), !choices.is_empty());
    assert!([geometry.output.side, geometry.products.side, products.len()] == [2, 6, geometry.products.length()]);
    assert!(!training || choices.len() == length);
    let (source, target, choices) = (products.as_ptr(), images.as_mut_ptr(), choices.as_mut_ptr());
    geometry.output.each(first, length, &geometry.products, |to, from| {
        let mut tile = [[Vector::ZERO; 4]; 4];
        // SAFETY: `each` leaves room for the 6×6 points, and for 2×2 pixels in the images and so in the choices.
        unsafe {
            transform::<Unpooled>(|y, x| from.read(source, y, x), |y, x, value| tile[y][x] = value);
            unrolled!(pixel < 4 => {
                let (y, x) = (pixel / 2, pixel % 2);
                let (mut largest, mut choice) = (tile[2 * y][2 * x], Vector::ZERO);
                unrolled!(other < 3 => {
                    let value = tile[2 * y + other.div_ceil(2)][2 * x + (other + 1) % 2];
                    choice = choice.fast_max(value.simd_gt(largest) & Vector::splat(other as f32 + 1.0));
                    largest = largest.fast_max(value);
                });
                to.write(target, y, x, largest);
                if training {
                    to.write(choices, y, x, choice);
                }
            });
        }
    });
}

/// [`transform_tiles`] of a gradient through max pooling: it reaches only the pixel that won.
#[inline(never)]
fn unpool_and_transform(geometry: &Geometry, first: usize, gradient: &[f32], choices: &[f32], products: &mut [f32]) {
    assert!([geometry.output.side, geometry.products.side, products.len()] == [2, 6, geometry.products.length()]);
    assert!(choices.len() == gradient.len(), "the forward pass was not for training");
    let (source, choices, target) = (gradient.as_ptr(), choices.as_ptr(), products.as_mut_ptr());
    geometry.output.each(first, gradient.len(), &geometry.products, |from, to| {
        // SAFETY: `each` leaves room for the 6×6 points, and for 2×2 pixels in the gradient and so in the choices.
        unsafe {
            let read = |y: usize, x: usize| {
                let won = from.read(choices, y / 2, x / 2).simd_eq(Vector::splat((y % 2 * 2 + x % 2) as f32));
                won & from.read(source, y / 2, x / 2)
            };
            transform::<Back<Unpooled>>(read, |y, x, value| to.write(target, y, x, value));
        }
    });
}
