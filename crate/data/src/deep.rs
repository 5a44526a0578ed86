//! Reduces a 16-bit image to 8 bits, and keeps its depth by dithering. All sums are of integers, so that an exported
//! model can repeat them exactly: dithering would spread one rounding difference over the whole picture.

use emberlens_protocol::{Picture, SIDE};

/// The fixed-point scale of the filter's weights.
pub const UNIT: f64 = (1 << 24) as f64;

fn catmull_rom(distance: f64) -> f64 {
    match distance.abs().min(2.0) {
        distance @ ..1.0 => (distance * 1.5 - 2.5) * distance * distance + 1.0,
        distance => (((distance - 5.0) * distance + 8.0) * distance - 4.0) * -0.5,
    }
}

/// Resizes `length` rows, from `first` on, to `SIDE` rows, and transposes the result.
fn transposed(rgb: &[u16], width: usize, first: f64, length: f64) -> Vec<u16> {
    let (scale, height) = (length / SIDE as f64, rgb.len() / 3 / width);
    let mut transposed = vec![0; 3 * SIDE * width];
    for line in 0..SIDE {
        let (centre, stretch) = (first + (line as f64 + 0.5) * scale - 0.5, scale.max(1.0));
        let rows = (centre - 2.0 * stretch) as usize..height.min((centre + 2.0 * stretch) as usize + 1);
        let weight = |row: usize| catmull_rom((row as f64 - centre) / stretch);
        let (total, mut sums) = (rows.clone().map(weight).sum::<f64>(), vec![0.0; 3 * width]);
        for row in rows {
            let weight = (weight(row) / total * UNIT).round();
            sums.iter_mut().zip(&rgb[3 * width * row..]).for_each(|(sum, &value)| *sum += weight * f64::from(value));
        }
        for (place, sum) in sums.into_iter().enumerate() {
            transposed[3 * (place / 3 * SIDE + line) + place % 3] = (sum / UNIT).round() as u16;
        }
    }
    transposed
}

/// A picture's pixels in Z order.
pub fn z_order() -> impl Iterator<Item = usize> {
    let every_other_bit = |code: usize| (0..SIDE.ilog2()).map(|bit| (code >> (2 * bit) & 1) << bit).sum::<usize>();
    (0..SIDE * SIDE).map(move |code| every_other_bit(code >> 1) * SIDE + every_other_bit(code))
}

/// Error diffusion along the [`z_order`] curve, so that the mean of every aligned square of pixels keeps the depth that
/// one byte loses. A grey image's three channels share their errors too, and 4×4 pixels then hold over 13 bits.
fn dithered(deep: &[u16], white: u16) -> Picture {
    let is_grey = deep.as_chunks().0.iter().all(|[red, green, blue]| red == green && green == blue);
    let (mut rgb, mut error, level) = (vec![0; Picture::BYTES], [0; 3], i32::from(white));
    for pixel in z_order() {
        for (channel, byte) in (3 * pixel..3 * pixel + 3).enumerate() {
            let error = &mut error[if is_grey { 0 } else { channel }];
            *error += i32::from(deep[byte].min(white)) * 255;
            rgb[byte] = ((2 * *error + level) / (2 * level)) as u8;
            *error -= i32::from(rgb[byte]) * level;
        }
    }
    Picture::new(&rgb)
}

/// `region` is the left, top, width and height of the crop.
pub fn picture(rgb: &[u16], width: usize, [left, top, across, down]: [f64; 4], white: u16) -> Picture {
    dithered(&transposed(&transposed(rgb, width, top, down), SIDE, left, across), white)
}
