//! One value for each pixel, row by row.

use emberlens_protocol::spot::Rectangle;

/// Width and height.
pub type Size = [usize; 2];

/// A high-pass filter: each value minus its box blur of this `radius`.
pub fn high_pass(plane: &[f32], [width, height]: Size, radius: usize) -> Vec<f32> {
    let span = |at: usize, length: usize| (at.saturating_sub(radius), length.min(at + radius + 1));
    let (mut columns, mut totals) = (vec![0.0; width], vec![0.0; width + 1]);
    let add = |row: usize, sign: f32, columns: &mut [f32]| {
        columns.iter_mut().zip(&plane[row * width..]).for_each(|(sum, value)| *sum += sign * value);
    };
    (0..radius.min(height)).for_each(|row| add(row, 1.0, &mut columns));
    let mut detail = Vec::with_capacity(plane.len());
    for (row, values) in plane.chunks_exact(width).enumerate() {
        (row + radius < height).then(|| add(row + radius, 1.0, &mut columns));
        (row > radius).then(|| add(row - radius - 1, -1.0, &mut columns));
        (0..width).for_each(|column| totals[column + 1] = totals[column] + columns[column]);
        let (top, bottom) = span(row, height);
        detail.extend(values.iter().enumerate().map(|(column, value)| {
            let (left, right) = span(column, width);
            value - (totals[right] - totals[left]) / ((right - left) * (bottom - top)) as f32
        }));
    }
    detail
}

/// The mean and the standard deviation.
pub fn moments(plane: &[f32]) -> [f32; 2] {
    let mean = dot(plane, plane, |value, _| value) / plane.len() as f32;
    [mean, (dot(plane, plane, |value, _| (value - mean) * (value - mean)) / plane.len() as f32).sqrt()]
}

/// The sum of `term` over pairs, in eight lanes so that it vectorises.
pub fn dot(first: &[f32], second: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let length = first.len().min(second.len());
    let ((first, first_rest), (second, second_rest)) =
        (first[..length].as_chunks::<8>(), second[..length].as_chunks::<8>());
    let mut lanes = [0.0; 8];
    for (first, second) in first.iter().zip(second) {
        lanes = std::array::from_fn(|lane| lanes[lane] + term(first[lane], second[lane]));
    }
    lanes.into_iter().chain(first_rest.iter().zip(second_rest).map(|(&first, &second)| term(first, second))).sum()
}

/// The higher of the two middle values, where their number is even.
pub fn median(values: &mut [f32]) -> f32 {
    emberlens_ordering::nearest_quantile(values, 0.5).expect("there is a pixel")
}

/// The pixels that a rectangle touches.
pub fn pixels_in(bounds: Rectangle, [width, height]: Size) -> impl Iterator<Item = usize> + Clone {
    let span = |start: f32, length: f32, limit: usize| start as usize..limit.min((start + length).ceil() as usize);
    let columns = span(bounds.x, bounds.width, width);
    span(bounds.y, bounds.height, height).flat_map(move |row| columns.clone().map(move |column| row * width + column))
}

/// The smallest rectangle around some pixels.
pub fn bounding(pixels: &[usize], width: usize) -> Rectangle {
    let span = |place: &dyn Fn(&usize) -> usize| {
        let first = pixels.iter().map(place).min().unwrap_or(0);
        (first as f32, pixels.iter().map(place).max().map_or(0, |last| last + 1 - first) as f32)
    };
    let ((x, across), (y, down)) = (span(&|pixel| pixel % width), span(&|pixel| pixel / width));
    Rectangle { x, y, width: across, height: down }
}

/// The connected components of the set pixels, with 8-connectivity.
pub fn connected(mut set: Vec<bool>, size: Size) -> Vec<Vec<usize>> {
    let mut groups = Vec::new();
    for start in 0..set.len() {
        if !std::mem::take(&mut set[start]) {
            continue;
        }
        let (mut group, mut visited) = (vec![start], 0);
        while let Some(&pixel) = group.get(visited) {
            let around = pixels_in(bounding(&[pixel], size[0]).grown(1.0), size);
            group.extend(around.filter(|&neighbour| std::mem::take(&mut set[neighbour])));
            visited += 1;
        }
        groups.push(group);
    }
    groups
}
