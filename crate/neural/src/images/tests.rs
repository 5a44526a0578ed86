//! Whole networks' gradients: with and without kernels, whole and in shards, and against finite differences.

use emberlens_protocol::Picture;
use futures::executor::block_on;

use super::{
    SHARD, ShardGradient, ShardJob, TrainingSet,
    config::{GanLoss, Phase, Task},
    loss::Pass,
    objective::Start,
};
use crate::{
    ComputeDevice,
    network::GanArchitecture,
    random::{Purpose, keyed, uniform_noise},
};

const CNN: Task = Task::Classify { classes: 2, augment: true };

fn gan(architecture: GanArchitecture, loss: GanLoss) -> Task {
    Task::Generate { architecture, loss, classes: 2 }
}

/// A whole batch as one job, without codes.
fn job(task: Task, phase: Phase, batch: u32) -> ShardJob {
    let picture = |number: u64| {
        let values = uniform_noise(&mut keyed(0, Purpose::Noise, 0, number), Picture::BYTES);
        Picture::new(&values.map(|value| (128.0 + 100.0 * value) as u8).collect::<Vec<_>>())
    };
    let set = TrainingSet { pictures: (0..12).map(picture).collect(), classes: [0, 1].repeat(6), real: 12 };
    let start = Start::random(task, &set, 1);
    ShardJob {
        pass: Pass { task, phase, seed: 1, step: 0, global_step: 1000, batch },
        first: 0,
        pictures: set.pictures[..batch as usize].to_vec(),
        classes: set.classes[..batch as usize].to_vec(),
        codes: Vec::new(),
        statistics: start.statistics,
        values: task.networks().iter().map(|network| network.initial(1).into()).collect(),
        singular_vectors: start.singular_vectors,
    }
}

fn run(job: &ShardJob) -> ShardGradient {
    block_on(ComputeDevice::cpu().gradient(job.clone()))
}

fn length(values: impl Iterator<Item = f32>) -> f32 {
    values.map(|value| f64::from(value).powi(2)).sum::<f64>().sqrt() as f32
}

/// Asserts that the parts add up to the whole. Rounding tips a few ReLUs and maxima, so they cannot agree closely.
#[track_caller]
fn assert_sum(parts: &[ShardGradient], whole: &ShardGradient) {
    for (network, whole) in whole.gradients.iter().enumerate() {
        let sum = |index: usize| parts.iter().map(|part| part.gradients[network][index]).sum::<f32>();
        let error = length(whole.iter().enumerate().map(|(index, value)| value - sum(index)));
        assert!(error < 0.02 * length(whole.iter().copied()), "network {network} is off by {error}");
    }
}

#[test]
fn kernels_agree_with_plain_operations() {
    for task in [CNN, gan(GanArchitecture::Narrow, GanLoss::Hinge), gan(GanArchitecture::Paper, GanLoss::CrossEntropy)]
    {
        let job = job(task, Phase::All, 2);
        assert_sum(&[run(&job)], &block_on(ComputeDevice::cpu().without_kernels().gradient(job)));
    }
}

/// WebGPU runs a batch whole, and must learn what the CPU's shards do.
#[test]
fn shards_add_up_to_the_whole_batch() {
    for task in [CNN, gan(GanArchitecture::Narrow, GanLoss::Hinge), gan(GanArchitecture::Paper, GanLoss::CrossEntropy)]
    {
        let whole = job(task, Phase::All, SHARD as u32 + 1);
        let shard = |range: std::ops::Range<usize>| ShardJob {
            first: range.start as u32,
            pictures: whole.pictures[range.clone()].to_vec(),
            classes: whole.classes[range].to_vec(),
            ..whole.clone()
        };
        assert_sum(&[run(&shard(0..SHARD)), run(&shard(SHARD..SHARD + 1))], &run(&whole));
    }
}

#[test]
fn one_backward_pass_gives_both_networks_their_gradients() {
    for loss in [GanLoss::Hinge, GanLoss::CrossEntropy, GanLoss::LeastSquares] {
        let mut job = job(gan(GanArchitecture::Narrow, loss), Phase::All, 2);
        // The spectral norm's gradient holds its directions fixed, which is exact once they have converged.
        for _ in 0..30 {
            job.singular_vectors = run(&job).singular_vectors;
        }
        for (network, gradient) in run(&job).gradients.iter().enumerate() {
            let slope = length(gradient.iter().copied());
            let step = 0.0002 / slope;
            let loss_at = |step: f32| {
                let mut job = job.clone();
                let moved = job.values[network]
                    .iter()
                    .zip(gradient.iter())
                    .map(|(value, gradient)| value + step * gradient / slope);
                job.values[network] = moved.collect::<Vec<_>>().into();
                run(&job).losses[network]
            };
            let measured = (loss_at(step) - loss_at(-step)) / (2.0 * step);
            assert!((measured / slope - 1.0).abs() < 0.05, "{loss:?} {network}: {slope} against {measured}");
        }
    }
}
