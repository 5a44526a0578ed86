//! What the page shows of the frames and the network.

use emberlens_data::frame::{Frame, rgb_png};
use emberlens_data::shell::{Geometry, Reference, mask};
use emberlens_neural::crnn::Weights;
use emberlens_protocol::spot::{View, boxes_at};
use emberlens_protocol::{Crop, Png, SourceInfo};

const PLAYER_SIDE: u32 = 480;
/// The residual that is drawn in full colour.
const FULL_RESIDUAL: f32 = 0.25;
const DARK: [f32; 3] = [22.0, 20.0, 24.0];

/// Dark at 0, towards orange and white at 1, and towards blue at −1.
fn colour(value: f32) -> [u8; 3] {
    let (share, full) = (value.abs().min(1.0), if value < 0.0 { [70.0, 150.0, 230.0] } else { [420.0, 225.0, 150.0] });
    [0, 1, 2].map(|channel| (DARK[channel] + share * (full[channel] - DARK[channel])) as u8)
}

/// A column for each kernel and a row for each of its inputs.
pub fn kernels(weights: &Weights) -> Png {
    let (filter, [side, _, inputs, outputs]) = weights.first_filter();
    let largest = 2.5 * (filter.iter().map(|value| value * value).sum::<f32>() / filter.len() as f32).sqrt();
    let width = outputs * (side + 1) - 1;
    let pixel = |pixel: usize| {
        let [(output, x), (input, y)] = [pixel % width, pixel / width].map(|at| (at / (side + 1), at % (side + 1)));
        let is_gap = x == side || y == side;
        if is_gap { [128; 3] } else { colour(filter[((y * side + x) * inputs + input) * outputs + output] / largest) }
    };
    rgb_png(&(0..width * (inputs * (side + 1) - 1)).flat_map(pixel).collect::<Vec<_>>(), width as u32)
}

pub fn slice(columns: &[Option<Vec<f32>>], height: usize) -> Png {
    let shade = |column: &Option<Vec<f32>>, row: usize| {
        column.as_ref().map_or([70; 3], |column| colour(column[row] / FULL_RESIDUAL))
    };
    let rgb = (0..height).flat_map(|row| columns.iter().flat_map(move |column| shade(column, row)));
    rgb_png(&rgb.collect::<Vec<_>>(), columns.len() as u32)
}

/// Without a reference, only the raw picture is drawn.
pub fn view(
    frame: &Frame,
    number: u32,
    source: &SourceInfo,
    geometry: Geometry,
    reference: Option<&Reference>,
) -> View {
    let longest = source.width.max(source.height).max(PLAYER_SIDE);
    let [width, height] = [source.width, source.height].map(|side| (side * PLAYER_SIDE / longest).max(1));
    let mut view = View { raw: frame.resized(Crop::WHOLE, width, height).into(), raw_width: width, ..View::default() };
    if let Some(reference) = reference.filter(|reference| reference.size == geometry.size) {
        let corrected = reference.correct(&geometry.reduce(frame));
        let residual = reference.residual(&corrected);
        let masks = boxes_at(&source.labels.keys, number)
            .into_iter()
            .map(|(_, bounds)| mask(&residual, geometry.size, geometry.to_working(bounds)));
        view.mask = masks.flatten().map(|pixel| pixel as u32).collect();
        view.corrected = corrected.to_rgb().into();
        view.residual = residual.iter().flat_map(|value| colour(value / FULL_RESIDUAL)).collect::<Vec<_>>().into();
    }
    view
}
