//! Adam's settings and learning-rate schedules. Only basic arithmetic is used, which every platform rounds alike.

use emberlens_kernels::Adam;
use serde::{Deserialize, Serialize};

/// As in Kingma and Ba's Algorithm 1 and in PyTorch, `epsilon` is added to the root of the bias-corrected second moment.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct AdamConfig {
    /// The highest that the schedule reaches.
    pub learning_rate: f32,
    pub schedule: Schedule,
    pub betas: [f32; 2],
    pub epsilon: f32,
}

/// How the learning rate changes from the start of a training to its end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Schedule {
    Constant,
    /// Falls linearly to zero.
    LinearDecay,
    /// Rises linearly over this share of the training, then falls linearly to zero.
    WarmUpAndDecay(f32),
    /// The training is cut into `stages` equal parts, and the rate is multiplied by `factor` after each.
    StepDecay {
        factor: f32,
        stages: u32,
    },
}

impl AdamConfig {
    /// With the usual epsilon.
    pub const fn new(learning_rate: f32, schedule: Schedule, betas: [f32; 2]) -> Self {
        Self { learning_rate, schedule, betas, epsilon: 1e-8 }
    }

    /// `progress` runs from 0 to 1.
    fn learning_rate_at(self, progress: f32) -> f32 {
        let peak = self.learning_rate;
        match self.schedule {
            Schedule::Constant => peak,
            Schedule::LinearDecay => peak * (1.0 - progress),
            Schedule::WarmUpAndDecay(share) => peak * (progress / share).min((1.0 - progress) / (1.0 - share)),
            Schedule::StepDecay { factor, stages } => {
                (0..(stages as f32 * progress) as u32).fold(peak, |rate, _| rate * factor)
            }
        }
    }

    /// The kernel's arguments after `updates` earlier updates, with the bias correction folded in.
    pub(super) fn kernel(self, progress: f32, updates: u32) -> Adam {
        let [first, second] = self.betas.map(|beta| 1.0 - power(beta, updates + 1));
        Adam {
            rate: self.learning_rate_at(progress) * second.sqrt() / first,
            decays: self.betas,
            epsilon: self.epsilon * second.sqrt(),
        }
    }
}

fn power(base: f32, exponent: u32) -> f32 {
    let bits = (0..u32::BITS).rev().map(|bit| exponent >> bit & 1 == 1);
    bits.fold(1.0, |power, set| power * power * if set { base } else { 1.0 })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The gradients are as small as epsilon, so that adding it before the bias correction would show.
    #[test]
    fn updates_follow_the_published_algorithm() {
        let config = AdamConfig { epsilon: 1e-3, ..AdamConfig::new(0.1, Schedule::Constant, [0.9, 0.999]) };
        let mut state = [[1.0_f32], [0.0], [0.0]];
        let (mut value, mut first, mut second) = (1.0, 0.0, 0.0);
        for (updates, gradient) in (0..).zip([2e-3, -1e-3, 5e-4, 3e-3, 0.0]) {
            config.kernel(0.5, updates as u32).update(state.each_mut().map(|part| &mut part[..]), &[gradient as f32]);
            first = 0.9 * first + 0.1 * gradient;
            second = 0.999 * second + 0.001 * gradient * gradient;
            let corrected = |moment: f64, beta: f64| moment / (1.0 - beta.powi(updates + 1));
            value -= 0.1 * corrected(first, 0.9) / (corrected(second, 0.999).sqrt() + 1e-3);
            assert!((f64::from(state[0][0]) - value).abs() < 1e-5, "{state:?} against {value}");
        }
    }

    #[test]
    fn schedules_have_their_shapes() {
        for (schedule, expected) in [
            (Schedule::Constant, [2.0; 4]),
            (Schedule::LinearDecay, [1.75, 1.5, 0.75, 0.0]),
            (Schedule::WarmUpAndDecay(0.25), [1.0, 2.0, 1.0, 0.0]),
            (Schedule::StepDecay { factor: 0.5, stages: 4 }, [2.0, 1.0, 0.5, 0.125]),
        ] {
            let config = AdamConfig::new(2.0, schedule, [0.9, 0.999]);
            assert_eq!([0.125, 0.25, 0.625, 1.0].map(|progress| config.learning_rate_at(progress)), expected);
        }
    }
}
