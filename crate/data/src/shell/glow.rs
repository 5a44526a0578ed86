//! Finds what already glows in a reference, where the residual would subtract it away.

use emberlens_protocol::spot::{CELL, Rectangle};

use super::plane::median;
use super::{Lab, Size, bounding, connected, pixels_in};

/// How far around a cell its background is sought: further than a young spot reaches.
const REACH: f32 = 16.0;
/// In L* and in a*. The colour of a single frame is noisier, by this much.
const LEAST_LIFT: f32 = 4.0;
const LEAST_REDDENING: f32 = 4.5;
const FRAME_NOISE: f32 = 4.0;
const LEAST_PIXELS: usize = 3;
/// A pale patch stands this far above the shell, in L* with a share of its a*.
const LEAST_PALENESS: f32 = 6.0;
const REDNESS_SHARE: f32 = 0.7;
/// The pixels inside a pale patch's rim, and its evenness, from which it is doubted and from which it counts as glow.
const DOUBTED: (usize, f32) = (12, 0.58);
const GLOWING: (usize, f32) = (20, 0.72);

/// A reference picture, with the shell's usual colour around each cell.
pub struct Search<'a> {
    picture: &'a mut Lab,
    size: Size,
    background: Vec<[f32; 3]>,
}

impl<'a> Search<'a> {
    pub fn new(picture: &'a mut Lab, size @ [width, height]: Size) -> Self {
        let columns = width / CELL;
        let usual = |cell: usize| {
            let centre = CELL * (cell / columns * width + cell % columns) + CELL / 2 * (width + 1);
            let around = pixels_in(bounding(&[centre], width).grown(REACH), size).step_by(7);
            picture.0.each_ref().map(|plane| median(&mut around.clone().map(|pixel| plane[pixel]).collect::<Vec<_>>()))
        };
        let background = (0..columns * (height / CELL)).map(usual).collect();
        Self { picture, size, background }
    }

    fn usual(&self, pixel: usize) -> [f32; 3] {
        let width = self.size[0];
        self.background[pixel / width / CELL * (width / CELL) + pixel % width / CELL]
    }

    fn around(&self, pixel: usize, reach: f32) -> impl Iterator<Item = usize> + use<> {
        pixels_in(bounding(&[pixel], self.size[0]).grown(reach), self.size)
    }

    fn patches(&self, holds: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
        connected((0..self.size[0] * self.size[1]).map(holds).collect(), self.size)
    }

    /// Paints patches over with the shell around them, so that they show in the residual.
    fn remove(&mut self, patches: &[Rectangle]) {
        for pixel in patches.iter().flat_map(|patch| pixels_in(patch.grown(2.0), self.size)).collect::<Vec<_>>() {
            let usual = self.usual(pixel);
            self.picture.0.iter_mut().zip(usual).for_each(|(plane, usual)| plane[pixel] = usual);
        }
    }

    /// A stain reflects more of the same light, which scales L* + 16 and a* alike, or is whiter still. Only what gives
    /// off its own light is both lighter and redder than that.
    pub fn remove_red(&mut self, frames: usize) -> Vec<Rectangle> {
        let ([lightness, redness, _], least) =
            (&self.picture.0, LEAST_REDDENING + FRAME_NOISE / (frames as f32).sqrt());
        let patches = self.patches(|pixel| {
            let [usual_lightness, usual_redness, _] = self.usual(pixel);
            let reflected = usual_redness * (lightness[pixel] + 16.0) / (usual_lightness + 16.0);
            lightness[pixel] - usual_lightness > LEAST_LIFT && redness[pixel] - reflected.max(0.0) > least
        });
        let large = patches.iter().filter(|patch| patch.len() >= LEAST_PIXELS);
        let glowing: Vec<_> = large.map(|patch| bounding(patch, self.size[0])).collect();
        self.remove(&glowing);
        glowing
    }

    /// Colour cannot tell a white or yellow glow from a stain. But a glow outshines the shell evenly up to its edge,
    /// where a deposit or mist thins out. Returns the patches that glow, and those that may.
    pub fn remove_pale(&mut self) -> [Vec<Rectangle>; 2] {
        let [lightness, redness, _] = &self.picture.0;
        let paleness = |pixel: usize| {
            let [usual_lightness, usual_redness, _] = self.usual(pixel);
            lightness[pixel] - usual_lightness + REDNESS_SHARE * (redness[pixel] - usual_redness).max(0.0)
        };
        let (mut glowing, mut doubted) = (Vec::new(), Vec::new());
        for inside in self.patches(|pixel| self.around(pixel, 1.0).all(|near| paleness(near) > LEAST_PALENESS)) {
            let level = median(&mut inside.iter().copied().map(paleness).collect::<Vec<_>>());
            let near: std::collections::BTreeSet<_> =
                inside.iter().flat_map(|&pixel| self.around(pixel, 3.0)).collect();
            let above = |share: f32| near.iter().filter(|&&pixel| paleness(pixel) > share * level).count() as f32;
            let reaches = |(pixels, evenness)| inside.len() >= pixels && above(0.75) >= evenness * above(0.3);
            let bounds = bounding(&inside, self.size[0]).grown(1.0);
            if reaches(GLOWING) {
                glowing.push(bounds);
            } else if reaches(DOUBTED) {
                doubted.push(bounds);
            }
        }
        self.remove(&glowing);
        [glowing, doubted]
    }
}
