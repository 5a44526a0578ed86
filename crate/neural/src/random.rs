//! Randomness keyed by seed, step and sample, so that it depends on neither the backend nor the number of workers.

use rand::{Rng, RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

pub type Random = ChaCha8Rng;

/// Keeps the streams of one key apart.
#[derive(Clone, Copy)]
pub enum Purpose {
    Weights,
    Spectral,
    Order,
    Augment,
    Dropout,
    Noise,
    Class,
    Generate,
    Components,
}

pub fn keyed(seed: u64, purpose: Purpose, step: u64, sample: u64) -> Random {
    Random::from_seed(bytemuck::cast([seed, purpose as u64, step, sample]))
}

pub fn normals(random: &mut Random, count: usize) -> impl Iterator<Item = f32> {
    (0..count).map(|_| random.sample(StandardNormal))
}

/// Uniform values between −1 and 1, a byte each: whole images of them are drawn at every step.
pub fn uniform_noise(random: &mut Random, count: usize) -> impl Iterator<Item = f32> + use<> {
    let mut bytes = vec![0; count];
    random.fill_bytes(&mut bytes);
    bytes.into_iter().map(|byte| f32::from(byte) / 127.5 - 1.0)
}

/// Factors that drop a share of `count` values and keep their expected sum.
pub fn dropout(random: &mut Random, count: usize, share: f32) -> impl Iterator<Item = f32> {
    (0..count).map(move |_| if random.random::<f32>() < share { 0.0 } else { 1.0 / (1.0 - share) })
}
