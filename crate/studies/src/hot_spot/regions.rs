//! From warm cells to spots, and from one frame's spots to the next's.

use emberlens_data::shell::{Method, Size, bounding, connected, pixels_in};
use emberlens_protocol::spot::{CELL, Rectangle, Spot};

use super::clip::cell_bounds;

/// A spot's edge lies where its glow has fallen to this share of its peak.
const EDGE: f32 = 0.4;
/// A spot that was out of sight for longer than this is a new one.
const MEMORY_SECONDS: f64 = 10.0;
pub(super) const EDGE_DOUBT: i32 = 8;

/// At the picture's edge the fringe of a passing puff seems to stand still, so a cell there needs far more certainty.
pub fn doubting_edges(mut heat: Vec<f32>, size: Size) -> Vec<f32> {
    let [columns, rows] = size.map(|side| side / CELL);
    let is_edge =
        |cell: usize| [0, columns - 1].contains(&(cell % columns)) || [0, rows - 1].contains(&(cell / columns));
    heat.iter_mut().enumerate().filter(|(cell, _)| is_edge(*cell)).for_each(|(_, heat)| *heat = heat.powi(EDGE_DOUBT));
    heat
}

pub fn score(heat: &[f32]) -> f32 {
    heat.iter().copied().fold(0.0, f32::max)
}

/// The network says where a spot is, to the cell, and the residual gives its outline. All is in working pixels.
/// Each spot comes with its own score.
pub fn spots(heat: &[f32], inputs: &[u8], size @ [width, height]: Size, method: Method) -> Vec<(f32, Spot)> {
    let least = score(heat) / 2.0;
    let outline = |cells: Vec<usize>| {
        let around = |margin: f32| {
            let mut pixels: Vec<_> =
                cells.iter().flat_map(|&cell| pixels_in(cell_bounds(cell, width).grown(margin), size)).collect();
            pixels.sort_unstable();
            pixels.dedup();
            pixels
        };
        let glow = |pixel: usize| method.glow(inputs, pixel)[1];
        let (inner, mut pixels) = (around(0.0), around(CELL as f32 / 2.0));
        let peak = inner.iter().copied().map(glow).fold(0.0, f32::max);
        pixels.retain(|&pixel| glow(pixel) > EDGE * peak);
        let pixels = if pixels.is_empty() { inner } else { pixels };
        let brightness = pixels.iter().map(|&pixel| method.glow(inputs, pixel)[0]).sum::<f32>() / pixels.len() as f32;
        let own = cells.iter().map(|&cell| heat[cell]).fold(0.0, f32::max);
        (own, Spot { number: 0, bounds: bounding(&pixels, width), area: pixels.len() as f32, brightness })
    };
    connected(heat.iter().map(|&heat| heat > least).collect(), [width / CELL, height / CELL])
        .into_iter()
        .map(outline)
        .collect()
}

/// Intersection over union of the pixels in two sets of boxes.
pub fn overlap(sets: [Vec<Rectangle>; 2], size: Size) -> f64 {
    let pixels = |boxes: Vec<Rectangle>| boxes.into_iter().flat_map(|bounds| pixels_in(bounds, size)).collect();
    let [first, second]: [std::collections::BTreeSet<usize>; 2] = sets.map(pixels);
    first.intersection(&second).count() as f64 / first.union(&second).count().max(1) as f64
}

/// Spots do not move, so they are tracked by position.
#[derive(Default)]
pub struct Tracker {
    seen: Vec<(f64, Spot)>,
    count: u32,
}

impl Tracker {
    pub fn knows(&self, spot: &Spot) -> bool {
        self.seen.iter().any(|(_, known)| known.bounds.shared_area(spot.bounds) > 0.0)
    }

    /// Pieces of one known spot are joined, and spots that have grown together keep the older number.
    pub fn number(&mut self, time: f64, found: Vec<Spot>) -> Vec<Spot> {
        self.seen.retain(|(last, _)| time - last < MEMORY_SECONDS);
        let mut spots: Vec<Spot> = Vec::new();
        for mut spot in found {
            let near = self.seen.iter().filter(|(_, known)| known.bounds.grown(1.0).shared_area(spot.bounds) > 0.0);
            let holds = |(_, known): &&(f64, Spot)| (!spot.bounds.holds(known.bounds.centre()), known.number);
            spot.number = near.min_by_key(holds).map_or(self.count + 1, |(_, known)| known.number);
            self.count = self.count.max(spot.number);
            match spots.iter_mut().find(|other| other.number == spot.number) {
                Some(other) => *other = joined(*other, spot),
                None => spots.push(spot),
            }
        }
        self.seen.retain(|(_, known)| spots.iter().all(|spot| spot.number != known.number));
        self.seen.extend(spots.iter().map(|&spot| (time, spot)));
        spots
    }
}

fn joined(first: Spot, second: Spot) -> Spot {
    let (one, other, area) = (first.bounds, second.bounds, first.area + second.area);
    let (x, y) = (one.x.min(other.x), one.y.min(other.y));
    let (right, bottom) =
        ((one.x + one.width).max(other.x + other.width), (one.y + one.height).max(other.y + other.height));
    let brightness = (first.brightness * first.area + second.brightness * second.area) / area;
    Spot { bounds: Rectangle { x, y, width: right - x, height: bottom - y }, area, brightness, ..first }
}
