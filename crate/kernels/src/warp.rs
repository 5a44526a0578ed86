//! Affine resampling of RGB images.

use crate::{
    Fill,
    padding::Padding,
    vector::{LANES, Vector},
};

/// Where an output pixel `(x, y)` is read from: `(t[0]·x + t[1]·y + t[2], t[3]·x + t[4]·y + t[5])`, in pixels from the
/// image's centre.
pub type Transform = [f32; 6];

/// Resamples each RGB image of `size` rows and columns bilinearly, by its own transform.
pub fn warp(images: &[f32], size @ [height, width]: [usize; 2], transforms: &[Transform], fill: Fill) -> Vec<f32> {
    let length = height * width * 3;
    assert_eq!(images.len(), transforms.len() * length);
    let mut warped = vec![0.0; images.len()];
    for ((source, target), &transform) in
        images.chunks_exact(length).zip(warped.chunks_exact_mut(length)).zip(transforms)
    {
        match (transform, fill) {
            ([1.0, 0.0, x, 0.0, 1.0, y], Fill::Zero) if x.fract() == 0.0 && y.fract() == 0.0 => {
                shift(source, target, size, [y as isize, x as isize]);
            }
            _ => resample(source, target, size, transform, fill),
        }
    }
    warped
}

/// A shift by whole pixels only copies rows.
fn shift(source: &[f32], target: &mut [f32], [height, width]: [usize; 2], [down, across]: [isize; 2]) {
    let Some(kept) = width.checked_sub(across.unsigned_abs()) else { return };
    let (from, to) = (across.max(0).unsigned_abs(), across.min(0).unsigned_abs());
    for (row, target) in target.chunks_exact_mut(3 * width).enumerate() {
        if let Some(row) = row.checked_add_signed(down).filter(|&row| row < height) {
            target[3 * to..][..3 * kept].copy_from_slice(&source[3 * (row * width + from)..][..3 * kept]);
        }
    }
}

fn resample(source: &[f32], target: &mut [f32], [height, width]: [usize; 2], transform: Transform, fill: Fill) {
    let padded = Padding::around([1, height, width, 3], [0, 0]).vectors().pad(source);
    let pixels = padded.as_chunks::<LANES>().0;
    let [centre_y, centre_x] = [height, width].map(|side| (side - 1) as f32 / 2.0);
    for (row, target) in target.chunks_exact_mut(3 * width).enumerate() {
        for (column, target) in target.as_chunks_mut::<3>().0.iter_mut().enumerate() {
            let (x, y) = (column as f32 - centre_x, row as f32 - centre_y);
            let columns = neighbours(transform[0] * x + transform[1] * y + transform[2] + centre_x, width, fill);
            let rows = neighbours(transform[3] * x + transform[4] * y + transform[5] + centre_y, height, fill);
            let weighed =
                |(column, weight): (usize, f32), row: usize| Vector::from(pixels[row * width + column]) * weight;
            let line = |(row, weight): (usize, f32)| (weighed(columns[0], row) + weighed(columns[1], row)) * weight;
            let [red, green, blue, _] = (line(rows[0]) + line(rows[1])).to_array();
            *target = [red, green, blue];
        }
    }
}

/// The two pixels around a position on one axis, with their weights.
#[inline(always)]
fn neighbours(position: f32, length: usize, fill: Fill) -> [(usize, f32); 2] {
    let (truncated, length) = (position as i32, length as i32);
    let floor = truncated.saturating_sub(i32::from(position < truncated as f32));
    let place = |index: i32, weight: f32| match fill {
        _ if (0..length).contains(&index) => (index as usize, weight),
        Fill::Zero => (0, 0.0),
        Fill::Reflect => {
            let index = index.rem_euclid(2 * length);
            (index.min(2 * length - 1 - index) as usize, weight)
        }
    };
    let fraction = position - floor as f32;
    [place(floor, 1.0 - fraction), place(floor.saturating_add(1), fraction)]
}
