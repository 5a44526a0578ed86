//! Pooling by itself, as the pretrained networks have it.

use crate::{
    Pool,
    convolution::sum_pixels,
    padding::Padding,
    vector::{add, at_least},
};

impl Pool {
    /// The pooled images and their shape.
    pub fn apply(self, images: &[f32], shape @ [count, height, width, channels]: [usize; 4]) -> (Vec<f32>, [usize; 4]) {
        let scaled = |mut sums: Vec<f32>, pixels: usize| {
            sums.iter_mut().for_each(|sum| *sum /= pixels as f32);
            sums
        };
        match self {
            Self::Max => {
                let grid @ [rows, columns] = [height, width].map(|side| (side - 3) / 2 + 1);
                let largest = |largest: &mut [f32], pixel: &[f32]| {
                    largest.iter_mut().zip(pixel).for_each(|(largest, &value)| *largest = at_least(*largest, value));
                };
                (fold(images, Padding::around(shape, [0, 0]), grid, 2, largest), [count, rows, columns, channels])
            }
            Self::Mean => (scaled(fold(images, Padding::around(shape, [1, 1]), [height, width], 1, add), 9), shape),
            Self::Global => {
                let sums = images.chunks_exact(height * width * channels).flat_map(|image| sum_pixels(image, channels));
                (scaled(sums.collect(), height * width), [count, 1, 1, channels])
            }
        }
    }
}

/// Merges the pixels of each 3×3 window into its first.
fn fold(
    images: &[f32],
    frame: Padding,
    grid: [usize; 2],
    stride: usize,
    merge: impl Fn(&mut [f32], &[f32]),
) -> Vec<f32> {
    let (images, starts, channels) = (frame.pad(images), frame.windows(grid, stride), frame.outer[3]);
    let mut pooled = Vec::with_capacity(starts.len() * channels);
    for (index, start) in starts.into_iter().enumerate() {
        let pixel = |tap: usize| &images[start + frame.offset(0, tap / 3, tap % 3)..][..channels];
        pooled.extend_from_slice(pixel(0));
        (1..9).for_each(|tap| merge(&mut pooled[index * channels..], pixel(tap)));
    }
    pooled
}
