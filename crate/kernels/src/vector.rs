//! Four floats at once: SIMD128 in the browser, SSE or NEON natively.

pub use wide::f32x4 as Vector;

use crate::Activation;

pub const LANES: usize = 4;

/// # Safety
/// Four floats from `source` on must be readable.
#[inline(always)]
pub unsafe fn load(source: *const f32) -> Vector {
    // SAFETY: the caller vouches for the range, and any bits are a valid vector.
    unsafe { source.cast::<Vector>().read_unaligned() }
}

/// # Safety
/// Four floats from `target` on must be writable.
#[inline(always)]
pub unsafe fn store(target: *mut f32, vector: Vector) {
    // SAFETY: the caller vouches for the range.
    unsafe { target.cast::<Vector>().write_unaligned(vector) }
}

/// The larger of two values, in one instruction when vectorised. A `value` that is not a number stays so.
#[inline(always)]
pub fn at_least(value: f32, floor: f32) -> f32 {
    if value < floor { floor } else { value }
}

pub fn add(totals: &mut [f32], values: &[f32]) {
    totals.iter_mut().zip(values).for_each(|(total, value)| *total += value);
}

impl Activation {
    /// Adds `bias`, which is one pixel long, to every pixel and activates it.
    pub(crate) fn apply(self, pixels: &mut [f32], bias: &[f32]) {
        #[inline(always)]
        fn each(pixels: &mut [f32], bias: &[f32], activate: impl Fn(f32) -> f32) {
            for run in pixels.chunks_mut(bias.len()) {
                run.iter_mut().zip(bias).for_each(|(value, bias)| *value = activate(*value + bias));
            }
        }
        // Runs of a few channels would not vectorise.
        let bias = &bias.repeat(128_usize.div_ceil(bias.len()));
        let gate = |value: f32| {
            let gate = at_least(value * (1.0 / 6.0) + 0.5, 0.0);
            if 1.0 < gate { 1.0 } else { gate }
        };
        match self {
            Self::Linear => each(pixels, bias, |value| value),
            Self::Relu => each(pixels, bias, |value| at_least(value, 0.0)),
            Self::Leaky => each(pixels, bias, |value| at_least(value, value * Self::LEAK)),
            Self::HardSwish => each(pixels, bias, |value| value * gate(value)),
            Self::HardSigmoid => each(pixels, bias, gate),
        }
    }
}
