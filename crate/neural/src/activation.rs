//! Activations that need more care than burn gives them.

use burn::tensor::Tensor;

/// In single precision, `tanh` has reached 1 well before this.
const TANH_LIMIT: f32 = 15.0;

/// Metal computes `tanh` from exponentials, which overflow to NaN above 44.
#[expect(clippy::disallowed_methods, reason = "this is the guarded call")]
pub fn tanh<const D: usize>(values: Tensor<D>) -> Tensor<D> {
    values.clamp(-TANH_LIMIT, TANH_LIMIT).tanh()
}

#[cfg(test)]
mod tests {
    use burn::tensor::Device;
    use futures::executor::block_on;

    use super::*;
    use crate::floats::{download, upload};

    #[test]
    fn the_limit_changes_no_value() {
        let values = vec![-1e30, -50.0, -15.5, -3.0, 0.0, 0.5, 9.0, 44.5, f32::MAX];
        let found = block_on(download(tanh(upload(values.clone(), [values.len()], &Device::flex()))));
        assert!(found.iter().zip(values).all(|(found, value)| (found - value.tanh()).abs() < 1e-6), "{found:?}");
    }
}
