//! Finds what already glows in a reference, where the residual would subtract it away.

use emberlens_protocol::spot::{CELL, Rectangle};

use super::plane::median;
use super::{Lab, Size, bounding, connected, pixels_in};

/// The radius around a cell from which its background is estimated. It is larger than a young spot.
const BACKGROUND_RADIUS: f32 = 16.0;
/// The least rise in L* and in a* that counts as glow. `FRAME_NOISE` is added to the latter for a single frame.
const MIN_LIFT: f32 = 4.0;
const MIN_REDDENING: f32 = 4.5;
const FRAME_NOISE: f32 = 4.0;
const MIN_PIXELS: usize = 3;
/// A pale patch stands this far above the shell, in L* with a share of its a*.
const MIN_PALENESS: f32 = 6.0;
const REDNESS_SHARE: f32 = 0.7;
/// Thresholds on a pale patch's inner area and evenness: the first makes it doubtful, and the second makes it glow.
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
        let background_at = |cell: usize| {
            let centre = CELL * (cell / columns * width + cell % columns) + CELL / 2 * (width + 1);
            let around = pixels_in(bounding(&[centre], width).grown(BACKGROUND_RADIUS), size).step_by(7);
            picture.0.each_ref().map(|plane| median(&mut around.clone().map(|pixel| plane[pixel]).collect::<Vec<_>>()))
        };
        let background = (0..columns * (height / CELL)).map(background_at).collect();
        Self { picture, size, background }
    }

    fn background_at(&self, pixel: usize) -> [f32; 3] {
        let width = self.size[0];
        self.background[pixel / width / CELL * (width / CELL) + pixel % width / CELL]
    }

    fn around(&self, pixel: usize, radius: f32) -> impl Iterator<Item = usize> + use<> {
        pixels_in(bounding(&[pixel], self.size[0]).grown(radius), self.size)
    }

    fn patches(&self, holds: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
        connected((0..self.size[0] * self.size[1]).map(holds).collect(), self.size)
    }

    /// Paints patches over with the shell around them, so that they show in the residual.
    fn remove(&mut self, patches: &[Rectangle]) {
        for pixel in patches.iter().flat_map(|patch| pixels_in(patch.grown(2.0), self.size)).collect::<Vec<_>>() {
            let background_at = self.background_at(pixel);
            self.picture
                .0
                .iter_mut()
                .zip(background_at)
                .for_each(|(plane, background_at)| plane[pixel] = background_at);
        }
    }

    /// A stain reflects more of the same light, which scales L* + 16 and a* alike, or is whiter still. Only what gives
    /// off its own light is both lighter and redder than that.
    pub fn remove_red(&mut self, frames: usize) -> Vec<Rectangle> {
        let ([lightness, redness, _], least) = (&self.picture.0, MIN_REDDENING + FRAME_NOISE / (frames as f32).sqrt());
        let patches = self.patches(|pixel| {
            let [background_lightness, background_redness, _] = self.background_at(pixel);
            let reflected = background_redness * (lightness[pixel] + 16.0) / (background_lightness + 16.0);
            lightness[pixel] - background_lightness > MIN_LIFT && redness[pixel] - reflected.max(0.0) > least
        });
        let large = patches.iter().filter(|patch| patch.len() >= MIN_PIXELS);
        let glowing: Vec<_> = large.map(|patch| bounding(patch, self.size[0])).collect();
        self.remove(&glowing);
        glowing
    }

    /// Colour cannot tell a white or yellow glow from a stain. But a glow outshines the shell evenly up to its edge,
    /// where a deposit or mist thins out. Returns the patches that glow, and those that may.
    pub fn remove_pale(&mut self) -> [Vec<Rectangle>; 2] {
        let [lightness, redness, _] = &self.picture.0;
        let paleness = |pixel: usize| {
            let [background_lightness, background_redness, _] = self.background_at(pixel);
            lightness[pixel] - background_lightness + REDNESS_SHARE * (redness[pixel] - background_redness).max(0.0)
        };
        let (mut glowing, mut doubted) = (Vec::new(), Vec::new());
        for inside in self.patches(|pixel| self.around(pixel, 1.0).all(|near| paleness(near) > MIN_PALENESS)) {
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
