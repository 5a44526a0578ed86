//! The paper's labels: a rough box, refined by a weighted median of the residual.

use emberlens_protocol::spot::Rectangle;

use super::{Size, bounding, pixels_in};

const RANGE_SIGMA: f32 = 0.08;
const SPATIAL_SIGMA: f32 = 2.0;
/// Of the median's window, in pixels.
const RADIUS: f32 = 3.0;

/// The pixels around a box where the weighted median of "inside the box" is true.
pub fn weighted_median(residual: &[f32], size @ [width, _]: Size, bounds: Rectangle) -> Vec<usize> {
    let centre = |pixel: usize| [(pixel % width) as f32 + 0.5, (pixel / width) as f32 + 0.5];
    let is_kept = |&pixel: &usize| {
        let [x, y] = centre(pixel);
        let vote = |other: usize| {
            let [across, down] = centre(other);
            let unlike = ((residual[pixel] - residual[other]) / RANGE_SIGMA).powi(2);
            let far = ((across - x).powi(2) + (down - y).powi(2)) / SPATIAL_SIGMA.powi(2);
            (-(unlike + far) / 2.0).exp() * if bounds.holds([across, down]) { 1.0 } else { -1.0 }
        };
        pixels_in(bounding(&[pixel], width).grown(RADIUS), size).map(vote).sum::<f32>() > 0.0
    };
    pixels_in(bounds.grown(RADIUS), size).filter(is_kept).collect()
}

/// A spot's pixels. The median wipes out a spot that is small and faint, so the middle of its box then stands in.
pub fn mask(residual: &[f32], size: Size, bounds: Rectangle) -> Vec<usize> {
    let refined = weighted_median(residual, size, bounds);
    if refined.is_empty() {
        pixels_in(bounds.grown(-bounds.width.min(bounds.height) / 3.0), size).collect()
    } else {
        refined
    }
}
