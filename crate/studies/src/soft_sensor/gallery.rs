//! Pictures of what a Boltzmann machine has learned.

use emberlens_data::frame::rgb_png;
use emberlens_neural::{Boltzmann, ComputeDevice};
use emberlens_protocol::Png;
use emberlens_stats::Matrix;
use emberlens_stats::regression::spread;

const FILTERS: usize = 12;
const RECONSTRUCTIONS: usize = 6;

/// How planes of pixels make a picture.
#[derive(Clone, Copy)]
pub struct Layout {
    /// Grey bands side by side; with none, three planes are red, green and blue.
    pub bands: usize,
}

impl Layout {
    fn planes(self) -> usize {
        if self.bands == 0 { 3 } else { self.bands }
    }

    /// `shade` takes a plane's number and one of its values, and gives 0 to 1.
    fn draw(self, values: &[f32], shade: impl Fn(usize, f32) -> f32) -> Png {
        let side = (values.len() / self.planes()).isqrt();
        let width = side * self.bands.max(1);
        let byte = |index: usize| {
            let (row, column) = (index / 3 / width, index / 3 % width);
            let plane = if self.bands == 0 { index % 3 } else { column / side };
            (255.0 * shade(plane, values[(plane * side + row) * side + column % side])).round() as u8
        };
        rgb_png(&Vec::from_iter((0..3 * width * side).map(byte)), width as u32)
    }

    /// The strongest, with mid grey for no weight.
    pub fn filters(self, stack: &Boltzmann) -> Vec<Png> {
        let strength = |filter: &[f32]| filter.iter().map(|weight| weight * weight).sum::<f32>();
        let mut filters: Vec<Vec<f32>> = stack.filters().collect();
        filters.sort_by(|a, b| strength(b).total_cmp(&strength(a)));
        let draw = |filter: &Vec<f32>| {
            let largest = filter.iter().fold(1e-9, |largest, weight| weight.abs().max(largest));
            self.draw(filter, |_, weight| 0.5 + 0.5 * weight / largest)
        };
        filters.iter().take(FILTERS).map(draw).collect()
    }

    /// Each band is brightened by one factor for all the pictures, so that a faint one shows.
    pub async fn reconstructions(self, device: &ComputeDevice, stack: &Boltzmann, pixels: &Matrix) -> Vec<(Png, Png)> {
        let shown = pixels.select(spread(pixels.height(), RECONSTRUCTIONS));
        let mut whites = vec![1e-6f32; self.planes()];
        for (number, plane) in shown.values.chunks(shown.columns / self.planes()).enumerate() {
            let white = &mut whites[number % self.planes()];
            *white = plane.iter().copied().fold(*white, f32::max);
        }
        let draw = |row| self.draw(row, |plane, value| if self.bands == 0 { value } else { value / whites[plane] });
        let remembered = stack.reconstruct(device, &shown.values).await;
        shown
            .rows()
            .zip(remembered.chunks(shown.columns))
            .map(|(seen, remembered)| (draw(seen), draw(remembered)))
            .collect()
    }
}
