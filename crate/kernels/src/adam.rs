//! Adam's whole update in one pass.

use crate::Adam;

impl Adam {
    /// Updates `[values, first moments, second moments]`.
    pub fn update(self, [values, first, second]: [&mut [f32]; 3], gradient: &[f32]) {
        assert!([values.len(), first.len(), second.len()] == [gradient.len(); 3]);
        let Self { rate, decays, epsilon } = self;
        // The moments of a dead unit decay towards subnormal numbers, which some processors are very slow at.
        let flush = |moment: f32| if moment.abs() < 1e-30 { 0.0 } else { moment };
        for ((value, gradient), (first, second)) in values.iter_mut().zip(gradient).zip(first.iter_mut().zip(second)) {
            *first = flush(*first * decays[0] + gradient * (1.0 - decays[0]));
            *second = flush(*second * decays[1] + gradient * gradient * (1.0 - decays[1]));
            *value -= *first * rate / (second.sqrt() + epsilon);
        }
    }
}
