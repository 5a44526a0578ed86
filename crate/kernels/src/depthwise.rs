//! Convolution of each channel by itself.

use crate::{
    Operands, Wanted,
    padding::Padding,
    vector::{LANES, Vector, load, store},
};

/// Output pixels that share each load of the filter.
const GROUP: usize = 4;

struct Windows {
    input: Padding,
    filter: Padding,
    output: Padding,
    starts: Vec<usize>,
    /// Where each of the filter's pixels lies from a window's start.
    taps: Vec<usize>,
}

impl Windows {
    fn new(operands: &Operands) -> Self {
        let ((stride, padding), [height, width, ..]) = (operands.convolution.form.window(), operands.filter_shape);
        let (input, shape) = (Padding::around(operands.shape, padding).vectors(), operands.output_shape());
        Self {
            input,
            filter: Padding::around(operands.filter_shape, [0, 0]).vectors(),
            output: Padding::around(shape, [0, 0]).vectors(),
            starts: input.windows([shape[1], shape[2]], stride),
            taps: (0..height * width).map(|tap| input.offset(0, tap / width, tap % width)).collect(),
        }
    }
}

pub fn forward(operands: &Operands) -> Vec<f32> {
    let Windows { input, filter, output, starts, taps } = Windows::new(operands);
    let (images, filter, channels) = (input.pad(operands.images), filter.pad(operands.filter), input.outer[3]);
    assert!(starts[starts.len() - 1] + taps[taps.len() - 1] + channels <= images.len());
    let mut sums = output.zeros();
    for (starts, sums) in starts.chunks(GROUP).zip(sums.chunks_mut(GROUP * channels)) {
        // A short last group repeats its last pixel.
        let pixels: [usize; GROUP] = std::array::from_fn(|pixel| pixel.min(starts.len() - 1));
        let starts = pixels.map(|pixel| starts[pixel]);
        for channel in (0..channels).step_by(LANES) {
            let mut totals = [Vector::ZERO; GROUP];
            // SAFETY: starts and taps ascend and the last of both is checked above. The filter has `channels` values
            // for each tap, and `sums` as many for each pixel of the group.
            unsafe {
                for (index, &tap) in taps.iter().enumerate() {
                    let weight = load(filter.as_ptr().add(index * channels + channel));
                    let source = images.as_ptr().add(tap + channel);
                    totals.iter_mut().zip(starts).for_each(|(total, start)| *total += load(source.add(start)) * weight);
                }
                for (pixel, total) in pixels.into_iter().zip(totals) {
                    store(sums.as_mut_ptr().add(pixel * channels + channel), total);
                }
            }
        }
    }
    output.crop(sums)
}

/// The gradients of the images and of the filter.
pub fn backward(operands: &Operands, gradient: &[f32], wanted: Wanted) -> (Option<Vec<f32>>, Option<Vec<f32>>) {
    let windows = Windows::new(operands);
    let (gradient, channels) = (windows.output.pad(gradient), windows.input.outer[3]);
    // `places` turns an offset into the images and one into the filter into the target's and the other factor's.
    let accumulate = |target: Padding, factor: &[f32], places: fn(usize, usize) -> (usize, usize)| {
        let mut totals = target.zeros();
        for (start, gradient) in windows.starts.iter().zip(gradient.chunks_exact(channels)) {
            for (index, tap) in windows.taps.iter().enumerate() {
                let (to, from) = places(start + tap, index * channels);
                let products = gradient.iter().zip(&factor[from..]).map(|(gradient, factor)| gradient * factor);
                totals[to..].iter_mut().zip(products).for_each(|(total, product)| *total += product);
            }
        }
        target.crop(totals)
    };
    let images = || accumulate(windows.input, &windows.filter.pad(operands.filter), |image, filter| (image, filter));
    let filter = || accumulate(windows.filter, &windows.input.pad(operands.images), |image, filter| (filter, image));
    (wanted.images.then(images), wanted.weights.then(filter))
}
