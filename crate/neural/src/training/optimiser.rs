//! Learning rates and weight averaging. Only basic arithmetic is used, which every platform rounds alike.

use emberlens_kernels::Adam;

use super::{Schedule, plan::Task};
use crate::network::Design;

/// Adam's settings for one network at `step`, when `age` steps have already fed its moments.
pub fn adam(task: Task, network: usize, schedule: Schedule, step: u32, age: u32) -> Adam {
    let progress = (step as f32 + 0.5) / schedule.steps.max(step + 1) as f32;
    let (rate, decays) = match task {
        Task::Classify { .. } if schedule.paper => (0.001, [0.9, 0.999]),
        Task::Classify { .. } => (0.002 * (progress / 0.1).min((1.0 - progress) / 0.9), [0.9, 0.99]),
        Task::Generate { design: Design::Narrow, .. } => ([0.0015, 0.002][network], [0.5, 0.99]),
        Task::Generate { .. } => (0.0002, [0.5, 0.999]),
    };
    let [first, second] = decays.map(|decay| 1.0 - power(decay, age + 1));
    Adam { rate: rate * second.sqrt() / first, decays, epsilon: 1e-8 * second.sqrt() }
}

/// How far a generator's average moves towards its weights. It spans about the last tenth of the steps so far.
pub fn averaging(age: u32) -> f32 {
    (10.0 / (age as f32 + 10.0)).max(0.001)
}

fn power(base: f32, exponent: u32) -> f32 {
    let bits = (0..u32::BITS).rev().map(|bit| exponent >> bit & 1 == 1);
    bits.fold(1.0, |power, set| power * power * if set { base } else { 1.0 })
}
