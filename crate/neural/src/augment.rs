//! Random warps of training pictures.

use emberlens_kernels::Transform;
use emberlens_protocol::SIDE;
use rand::RngExt;

use crate::random::Random;

/// The paper's augmentation: rotate by up to 5°, shift sideways by up to 0.3 of the width, and flip half the time.
/// There is no vertical shift, since the flame's height in the picture is its class.
pub fn classic(random: &mut Random) -> Transform {
    let angle = random.random_range(-5.0..=5.0_f32).to_radians();
    let shift = random.random_range(-0.3..=0.3) * SIDE as f32;
    let flip = if random.random() { -1.0 } else { 1.0 };
    // Series, exact at these angles, because the platforms' own functions round differently.
    let square = angle * angle;
    let (sine, cosine) = (angle * (1.0 - square / 6.0), 1.0 - square / 2.0 * (1.0 - square / 12.0));
    [flip * cosine, -sine, shift, flip * sine, cosine, 0.0]
}

/// A shift by whole pixels, which keeps a discriminator from memorising a small set. With zero fill, the
/// opposite shift carries a gradient back through it.
pub fn shift(random: &mut Random) -> [f32; 2] {
    let max_shift = SIDE as i32 / 8;
    [(); 2].map(|()| random.random_range(-max_shift..=max_shift) as f32)
}

pub fn translation([x, y]: [f32; 2]) -> Transform {
    [1.0, 0.0, x, 0.0, 1.0, y]
}
