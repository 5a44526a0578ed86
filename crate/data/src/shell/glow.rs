//! Finds what already glows in a reference, where the residual would subtract it away.

use emberlens_protocol::spot::CELL;

use super::plane::median;
use super::{Lab, Size, bounding, connected, pixels_in};

/// How far around a cell its background is sought: further than a young spot reaches.
const REACH: f32 = 16.0;
/// In L* and in a*. The colour of a single frame is noisier, by this much.
const LEAST_LIFT: f32 = 4.0;
const LEAST_REDDENING: f32 = 4.5;
const FRAME_NOISE: f32 = 4.0;
const LEAST_PIXELS: usize = 3;

/// A stain reflects more of the same light, which scales L* + 16 and a* alike, or is whiter still. Only what gives off
/// its own light is both lighter and redder than that. Returns each such patch's pixels, and paints it over with the
/// shell around it, so that it shows in the residual.
pub fn remove(picture: &mut Lab, size @ [width, height]: Size, frames: usize) -> Vec<Vec<usize>> {
    let grid = [width / CELL, height / CELL];
    let cell_of = |pixel: usize| pixel / width / CELL * grid[0] + pixel % width / CELL;
    let background: Vec<[f32; 3]> = (0..grid[0] * grid[1])
        .map(|cell| {
            let centre = CELL * (cell / grid[0] * width + cell % grid[0]) + CELL / 2 * (width + 1);
            let around = pixels_in(bounding(&[centre], width).grown(REACH), size).step_by(7);
            picture.0.each_ref().map(|plane| median(&mut around.clone().map(|pixel| plane[pixel]).collect::<Vec<_>>()))
        })
        .collect();
    let ([lightness, redness, _], least) = (&picture.0, LEAST_REDDENING + FRAME_NOISE / (frames as f32).sqrt());
    let glows = |pixel: usize| {
        let [usual_lightness, usual_redness, _] = background[cell_of(pixel)];
        let reflected = usual_redness * (lightness[pixel] + 16.0) / (usual_lightness + 16.0);
        lightness[pixel] - usual_lightness > LEAST_LIFT && redness[pixel] - reflected.max(0.0) > least
    };
    let mut patches = connected((0..width * height).map(glows).collect(), size);
    patches.retain(|patch| patch.len() >= LEAST_PIXELS);
    for pixel in patches.iter().flat_map(|patch| pixels_in(bounding(patch, width).grown(2.0), size)) {
        picture.0.iter_mut().zip(background[cell_of(pixel)]).for_each(|(plane, usual)| plane[pixel] = usual);
    }
    patches
}
