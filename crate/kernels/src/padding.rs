//! Margins of zeros and whole vectors of channels, which spare the inner loops every edge case.

use std::borrow::Cow;

use crate::vector::LANES;

/// Zero padding: images of shape `inner` are placed in larger ones of shape `outer`, `margin` rows and columns from the
/// corner.
#[derive(Clone, Copy)]
pub struct Padding {
    pub inner: [usize; 4],
    pub outer: [usize; 4],
    pub margin: [usize; 2],
}

impl Padding {
    /// With the same margin on both sides.
    pub fn around(inner @ [count, height, width, channels]: [usize; 4], margin: [usize; 2]) -> Self {
        Self { inner, outer: [count, height + 2 * margin[0], width + 2 * margin[1], channels], margin }
    }

    /// With the channels rounded up to whole vectors.
    pub fn vectors(mut self) -> Self {
        self.outer[3] = self.outer[3].next_multiple_of(LANES);
        self
    }

    pub fn zeros(&self) -> Vec<f32> {
        vec![0.0; self.outer.iter().product()]
    }

    pub fn pad<'a>(&self, inner: &'a [f32]) -> Cow<'a, [f32]> {
        assert_eq!(inner.len(), self.inner.iter().product());
        if self.inner == self.outer {
            return inner.into();
        }
        let mut outer = self.zeros();
        for (row, start) in inner.chunks_exact(self.inner[2] * self.inner[3]).zip(self.row_starts()) {
            let target = &mut outer[start..][..self.inner[2] * self.outer[3]];
            copy_pixels(row, self.inner[3], target, self.outer[3]);
        }
        outer.into()
    }

    pub fn crop(&self, outer: Vec<f32>) -> Vec<f32> {
        if self.inner == self.outer {
            return outer;
        }
        let mut inner = vec![0.0; self.inner.iter().product()];
        for (row, start) in inner.chunks_exact_mut(self.inner[2] * self.inner[3]).zip(self.row_starts()) {
            copy_pixels(&outer[start..][..self.inner[2] * self.outer[3]], self.outer[3], row, self.inner[3]);
        }
        inner
    }

    /// Where a pixel of the outer images starts.
    pub fn offset(&self, image: usize, row: usize, column: usize) -> usize {
        ((image * self.outer[1] + row) * self.outer[2] + column) * self.outer[3]
    }

    /// Where each of a grid of windows, `step` pixels apart, starts in the outer images.
    pub fn windows(&self, [rows, columns]: [usize; 2], step: usize) -> Vec<usize> {
        let mut starts = Vec::with_capacity(self.outer[0] * rows * columns);
        for image in 0..self.outer[0] {
            for row in 0..rows {
                starts.extend((0..columns).map(|column| self.offset(image, row * step, column * step)));
            }
        }
        starts
    }

    fn row_starts(&self) -> impl Iterator<Item = usize> {
        let rows =
            move |image| (0..self.inner[1]).map(move |row| self.offset(image, row + self.margin[0], self.margin[1]));
        (0..self.inner[0]).flat_map(rows)
    }
}

/// Copies the channels that both sides have.
fn copy_pixels(source: &[f32], source_channels: usize, target: &mut [f32], target_channels: usize) {
    #[inline(always)]
    fn each(source: &[f32], from: usize, target: &mut [f32], to: usize) {
        for (source, target) in source.chunks_exact(from).zip(target.chunks_exact_mut(to)) {
            target[..from.min(to)].copy_from_slice(&source[..from.min(to)]);
        }
    }
    match (source_channels, target_channels) {
        (from, to) if from == to => target.copy_from_slice(source),
        // With constant lengths, RGB pixels are moved without a call each.
        (3, 4) => each(source, 3, target, 4),
        (4, 3) => each(source, 4, target, 3),
        (from, to) => each(source, from, target, to),
    }
}
