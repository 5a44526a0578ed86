//! The preprocessing of [`crate::frame`] as ONNX, byte for byte.
//!
//! ONNX's own `Resize` rounds differently, and one grey level can move a probability by more than a thousandth.

use emberlens_onnx::Length::{Any, Fixed};
use emberlens_onnx::{Graph, Kind, Value};
use emberlens_protocol::{Crop, SIDE, Sampling};

use crate::deep::{self, UNIT};

/// A graph's frames, of any size.
#[derive(Clone, Copy)]
pub struct Images<'g> {
    pixels: Value<'g>,
    crop: Crop,
    white: u16,
}

/// The weights `[outputs, pixels]` of a Catmull-Rom filter over the cropped part of one axis.
fn filter<'g>(pixels: Value<'g>, [start, length]: [f64; 2], outputs: Value<'g>) -> Value<'g> {
    let [pixels, outputs] = [pixels, outputs].map(|count| count.cast(Kind::F64));
    let first = (pixels * start).round().max(0.0).min(pixels - 1.0);
    let scale = (pixels * length).round().max(1.0).min(pixels - first) / outputs;
    let centres = (first + (outputs.count_up() + 0.5) * scale - 0.5).reshape(&[-1, 1]);
    let distance = ((pixels.count_up() - centres) / scale.max(1.0)).map("Abs").min(2.0);
    let near = (distance * 1.5 - 2.5) * distance * distance + 1.0;
    let far = (((distance - 5.0) * distance + 8.0) * distance - 4.0) * -0.5;
    let weights = near.only_if(distance.is_below(1.0), far);
    weights / weights.reduce("ReduceSum", &[1])
}

/// As `fast_image_resize` does it: in 16-bit weights, at the finest scale that holds the largest.
fn convolve_u8<'g>(weights: Value<'g>, bytes: Value<'g>) -> Value<'g> {
    let graph = bytes.graph;
    let units = graph.doubles(&Vec::from_iter((0..22).map(|bits| f64::from(1 << bits))));
    let has_room = (weights.reduce("ReduceMax", &[0, 1]).reshape(&[1]) * 2.0 * units).round().is_below(32768.0);
    let unit = graph.scalar(f64::from(1 << 21), Kind::F64).only_if(has_room, units).reduce("ReduceMin", &[0]);
    let weights = (weights * unit).round();
    // Products of bytes are exact and quick, and spare a copy of every frame as floats.
    let high = (weights / 256.0).map("Floor");
    let product = |part: Value<'g>, zero: f64| {
        let inputs = [(part + zero).cast(Kind::U8), bytes, graph.scalar(zero, Kind::U8)];
        graph.node("MatMulInteger", &inputs, &[], Kind::I32)
    };
    let (sums, unit) = (product(high, 128.0) * 256.0 + product(weights - high * 256.0, 0.0), unit.cast(Kind::I32));
    ((sums + unit / 2.0) / unit).max(0.0).min(255.0).cast(Kind::U8)
}

fn convolve_u16<'g>(weights: Value<'g>, values: Value<'g>) -> Value<'g> {
    ((weights * UNIT).round().matmul(values.cast(Kind::F64)) / UNIT).round().max(0.0).min(f64::from(u16::MAX))
}

impl<'g> Images<'g> {
    /// Adds the input `images`: bytes, or 16-bit values for a model that learned from such.
    pub fn input(graph: &'g Graph, Sampling { crop, white, .. }: Sampling, meaning: &str) -> Self {
        let shape = [Any("images"), Any("height"), Any("width"), Fixed(3)];
        Self {
            pixels: graph.input("images", if white == 0 { Kind::U8 } else { Kind::U16 }, &shape, meaning),
            crop,
            white,
        }
    }

    /// The width and the height.
    pub fn size(self) -> [Value<'g>; 2] {
        [2, 1].map(|axis| self.pixels.length(axis))
    }

    /// Down and then across, to `[images, 3, height, width]`.
    fn filtered(
        self,
        pixels: Value<'g>,
        [width, height]: [Value<'g>; 2],
        convolve: fn(Value<'g>, Value<'g>) -> Value<'g>,
    ) -> Value<'g> {
        let ([columns, rows], crop) = (self.size(), self.crop);
        let passes = [(rows, [crop.y, crop.height], height), (columns, [crop.x, crop.width], width)];
        let resized = passes.into_iter().fold(pixels, |pixels, (count, span, outputs)| {
            let convolved = convolve(filter(count, span, outputs), pixels.reshape(&[0, 0, -1]));
            convolved.reshape(&[0, 0, -1, 3]).transpose(&[0, 2, 1, 3])
        });
        resized.transpose(&[0, 3, 1, 2])
    }

    /// Floats from 0 to 255, as `[images, 3, height, width]`.
    pub fn resized(self, size: [Value<'g>; 2]) -> Value<'g> {
        let bytes = match self.white {
            0 => self.pixels,
            white => (self.pixels.cast(Kind::F32) * 255.0 / f64::from(white)).round().min(255.0).cast(Kind::U8),
        };
        self.filtered(bytes, size, convolve_u8).cast(Kind::F32)
    }

    pub fn square(self, side: usize) -> Value<'g> {
        self.resized([self.pixels.graph.integers(&[side as i64]); 2])
    }

    pub fn picture(self) -> Value<'g> {
        if self.white == 0 {
            return self.square(SIDE);
        }
        let (graph, white, side) = (self.pixels.graph, f64::from(self.white), SIDE as i64);
        let values = self.filtered(self.pixels, [graph.integers(&[side]); 2], convolve_u16);
        let colourfulness = (values - values.slice(1, 0, 1)).map("Abs").reduce("ReduceMax", &[1, 2, 3]);
        let z_order = Vec::from_iter(deep::z_order());
        let along = values.min(white).reshape(&[0, 3, -1]).gather(2, graph.indices(&z_order)).transpose(&[0, 2, 1]);
        // Carrying each error on is the same as rounding the running sum.
        let dithered = |runs: Value<'g>| {
            let sums = (runs.running_sum(1) * 255.0 / white).round();
            (sums - sums.pad(1, 1, 0).slice(1, 0, -1)).reshape(&[0, -1, 3])
        };
        let is_grey = colourfulness.reshape(&[0, 1, 1]).is_below(0.5);
        let bytes = dithered(along.reshape(&[0, -1])).only_if(is_grey, dithered(along));
        let mut places = vec![0; z_order.len()];
        z_order.iter().enumerate().for_each(|(place, &pixel)| places[pixel] = place);
        bytes.gather(1, graph.indices(&places)).transpose(&[0, 2, 1]).reshape(&[0, 3, side, side]).cast(Kind::F32)
    }
}
