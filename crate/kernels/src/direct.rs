//! Any convolution as a matrix product (im2col): each window of the input is one row.

use crate::{
    Operands, Wanted,
    matrix::{Left, Right, Write, multiply, pack, transpose},
    padding::Padding,
    vector::{LANES, add},
};

/// How many windows are processed at a time, so that their rows stay in the L2 cache.
const BLOCK: usize = 96;

struct Windows {
    input: Padding,
    output: Padding,
    starts: Vec<usize>,
    /// A window is `height` runs of `run` values.
    height: usize,
    run: usize,
    /// Whether the windows are the input's pixels, which then need no copying.
    pointwise: bool,
}

impl Windows {
    fn new(operands: &Operands) -> Self {
        let ((stride, padding), [height, width, inputs, _]) =
            (operands.convolution.form.window(), operands.filter_shape);
        let (input, shape) = (Padding::around(operands.shape, padding), operands.output_shape());
        Self {
            input,
            output: Padding::around(shape, [0, 0]).vectors(),
            starts: input.windows([shape[1], shape[2]], stride),
            height,
            run: width * inputs,
            pointwise: [height, width, stride] == [1; 3],
        }
    }

    fn depth(&self) -> usize {
        self.height * self.run
    }

    /// Each block's first window, and where its windows start.
    fn blocks(&self) -> impl Iterator<Item = (usize, &[usize])> {
        (0..).step_by(BLOCK).zip(self.starts.chunks(BLOCK))
    }

    fn runs(&self, start: usize) -> impl Iterator<Item = usize> {
        (start..).step_by(self.input.offset(0, 1, 0)).take(self.height)
    }

    fn gather<'a>(&self, images: &'a [f32], starts: &[usize], rows: &'a mut Vec<f32>) -> &'a [f32] {
        if self.pointwise {
            return &images[starts[0]..];
        }
        rows.clear();
        for run in starts.iter().flat_map(|&start| self.runs(start)) {
            rows.extend_from_slice(&images[run..][..self.run]);
        }
        rows
    }
}

pub fn forward(operands: &Operands) -> Vec<f32> {
    let windows = Windows::new(operands);
    let (depth, columns) = (windows.depth(), windows.output.outer[3]);
    let filter = operands.packings.forward.get_or_init(|| pack(operands.filter, [depth, operands.filter_shape[3]]));
    let (images, mut rows, mut sums) = (windows.input.pad(operands.images), Vec::new(), windows.output.zeros());
    for (first, starts) in windows.blocks() {
        let (left, right) =
            (Left::rows(windows.gather(&images, starts, &mut rows), depth), Right::packed(filter, depth));
        multiply([starts.len(), depth, columns], left, right, &mut sums[first * columns..], Write::Replace);
    }
    windows.output.crop(sums)
}

/// The gradients of the images and of the filter.
pub fn backward(operands: &Operands, gradient: &[f32], wanted: Wanted) -> (Option<Vec<f32>>, Option<Vec<f32>>) {
    let windows = Windows::new(operands);
    let images = wanted.images.then(|| images_gradient(operands, &windows, gradient));
    (images, wanted.weights.then(|| filter_gradient(operands, &windows, gradient)))
}

fn images_gradient(operands: &Operands, windows: &Windows, gradient: &[f32]) -> Vec<f32> {
    let (depth, outputs) = (windows.depth(), operands.filter_shape[3]);
    let transposed = || pack(&transpose(operands.filter, [depth, outputs]), [outputs, depth]);
    let filter = Right::packed(operands.packings.backward.get_or_init(transposed), outputs);
    let columns = depth.next_multiple_of(LANES);
    let (mut images, mut rows) = (windows.input.zeros(), vec![0.0; BLOCK.min(windows.starts.len()) * columns]);
    for (first, starts) in windows.blocks() {
        let left = Left::rows(&gradient[first * outputs..], outputs);
        multiply([starts.len(), outputs, columns], left, filter, &mut rows, Write::Replace);
        for (&start, row) in starts.iter().zip(rows.chunks_exact(columns)) {
            windows
                .runs(start)
                .zip(row.chunks_exact(windows.run))
                .for_each(|(run, values)| add(&mut images[run..], values));
        }
    }
    windows.input.crop(images)
}

fn filter_gradient(operands: &Operands, windows: &Windows, gradient: &[f32]) -> Vec<f32> {
    let (depth, columns) = (windows.depth(), windows.output.outer[3]);
    let (images, gradient) = (windows.input.pad(operands.images), windows.output.pad(gradient));
    let frame = Padding::around(operands.filter_shape, [0, 0]).vectors();
    let (mut filter, mut rows) = (frame.zeros(), Vec::new());
    for (first, starts) in windows.blocks() {
        let left = Left::transposed(windows.gather(&images, starts, &mut rows), depth);
        let right = Right::rows(&gradient[first * columns..], columns);
        multiply([depth, starts.len(), columns], left, right, &mut filter, Write::from(first));
    }
    frame.crop(filter)
}
