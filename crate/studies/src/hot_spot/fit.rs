//! Trains one network, and runs one over whole clips.

use emberlens_neural::crnn::{Design, Learner, Memory, Weights};
use emberlens_protocol::{Event, Result, Stage, spot};
use futures::future::join_all;
use futures::{StreamExt, stream};
use serde_bytes::ByteBuf;

use super::clip::Clip;
use super::sampler::{Anchor, Sampler};
use super::{Job, Output, Study, pictures};
use crate::Host;
use crate::progress::Work;

/// Patches in one job.
const SHARD: u32 = 4;
const SECONDS_BETWEEN_CHECKPOINTS: f64 = 15.0;
/// Hard negatives are sought this many times in a training.
const MININGS: u32 = 3;
const GRADIENT_LIMIT: f32 = 2.0;

/// Each cell's probability, for each shot of a clip.
pub type Heat = Vec<Vec<f32>>;

#[derive(Clone)]
pub struct Plan {
    pub design: Design,
    /// The weights to go on from.
    pub start: Option<Weights>,
    pub steps: u32,
    pub batch: u32,
}

impl Plan {
    pub fn work(&self) -> Work {
        Work {
            stage: Stage::Fit,
            steps: self.steps,
            cost: f64::from(self.batch) * if self.design.paper { 300.0 } else { 4.0 },
        }
    }

    /// Of running the network over frames.
    pub fn watching(&self, frames: usize) -> Work {
        Work { stage: Stage::Select, steps: frames as u32, cost: if self.design.paper { 400.0 } else { 1.5 } }
    }

    /// The steps before which hard negatives are sought. The paper seeks none.
    pub fn minings(&self) -> Vec<u32> {
        let rounds = (0..MININGS).map(|round| round + u32::from(self.start.is_none()));
        rounds
            .filter(|_| !self.design.paper && self.steps >= 20)
            .map(|round| round * self.steps / (MININGS + 1))
            .collect()
    }

    fn rate(&self, step: u32) -> f32 {
        let progress = (step as f32 + 0.5) / self.steps as f32;
        match (self.design.paper, &self.start) {
            // The rate falls by a hundredth an epoch, and the shortened schedule counts as a hundred epochs.
            (true, _) => (0..(100.0 * progress) as u32).fold(0.001, |rate, _| rate * 0.99),
            (false, start) => {
                (progress / 0.05).min((1.0 - progress) / 0.95) * if start.is_some() { 0.0008 } else { 0.006 }
            }
        }
    }
}

impl<H: Host> Study<'_, H> {
    /// From the start of each clip up to its last wanted shot, in order. A clip with none gives nothing.
    pub(super) async fn watch(
        &self,
        plan: &Plan,
        weights: &Weights,
        clips: &[Clip],
        wanted: &[Vec<bool>],
    ) -> Vec<Heat> {
        let one = async |(clip, wanted): (&Clip, &Vec<bool>)| {
            let mut heat = Heat::new();
            for stretch in clip.shots[..reach(wanted)].chunk_by(|_, next| !next.is_first) {
                let mut memory = Memory::default();
                for shots in stretch.chunks(if plan.design.paper { 2 } else { 32 }) {
                    let frames = shots.iter().map(|shot| ByteBuf::from(shot.inputs.clone())).collect();
                    let job = Job::Watch { weights: weights.clone(), memory, frames, width: clip.size[0] };
                    let Output::Heat(more, later) = job.give_to(self.run.host).await else { unreachable!() };
                    heat.extend(more);
                    memory = later;
                    self.run.did(plan.watching(shots.len()));
                }
            }
            heat
        };
        stream::iter(clips.iter().zip(wanted)).map(one).buffered(2 * self.run.host.workers()).collect().await
    }

    /// The hottest healthy cell of the tenth of the frames in which that is hottest.
    async fn mine(&self, plan: &Plan, weights: &Weights, clips: &[Clip], usable: &[Vec<bool>]) -> Vec<Anchor> {
        let mut found = Vec::new();
        for (number, heat) in self.watch(plan, weights, clips, usable).await.iter().enumerate() {
            for (index, cells) in heat.iter().enumerate().filter(|(index, _)| usable[number][*index]) {
                let (shot, width) = (&clips[number].shots[index], clips[number].size[0]);
                let clear = (0..cells.len()).filter(|&cell| shot.is_clear(cell, width));
                let hottest = clear.max_by(|&first, &second| cells[first].total_cmp(&cells[second]));
                found.extend(hottest.map(|cell| (cells[cell], [number, index, cell])));
            }
        }
        found.sort_by(|first, second| second.0.total_cmp(&first.0));
        found.iter().take(found.len().div_ceil(10)).map(|&(_, anchor)| anchor).collect()
    }

    pub(super) fn plan_fit(&self, plan: &Plan, usable: &[Vec<bool>]) {
        self.run.plan(plan.work());
        self.run.plan(plan.watching(reaches(usable) * plan.minings().len()));
    }

    /// The network named "final" is the one on show.
    pub(super) async fn fit(&self, name: &str, plan: &Plan, clips: &[Clip], usable: &[Vec<bool>]) -> Result<Weights> {
        let (run, host, seed) = (self.run, self.run.host, self.run.seed(name));
        let mut sampler = Sampler::new(clips, usable, plan.design);
        let start =
            || (Learner::new(plan.start.clone().unwrap_or_else(|| Weights::random(plan.design, seed))), Vec::new());
        let mut learner;
        (learner, sampler.mined) = run.restore(name).unwrap_or_else(start);
        run.skipped(plan.work().with_steps(learner.done));
        run.skipped(
            plan.watching(reaches(usable) * plan.minings().iter().filter(|&&step| step < learner.done).count()),
        );
        let (mut saved_at, mut losses) = (host.seconds(), Vec::new());
        for step in learner.done..plan.steps {
            host.breathe().await;
            if plan.minings().contains(&step) {
                sampler.mined.extend(self.mine(plan, &learner.weights, clips, usable).await);
            }
            let shards = (0..plan.batch).step_by(SHARD as usize).map(async |first| {
                let draw = |sample| {
                    sampler.draw(
                        seed,
                        step,
                        step.wrapping_mul(plan.batch).wrapping_add(sample),
                        1.0 / plan.batch as f32,
                    )
                };
                let patches = (first..plan.batch.min(first + SHARD)).map(draw).collect();
                let job = Job::Gradient { weights: learner.weights.clone(), patches, side: sampler.side() };
                let Output::Gradient(gradient) = job.give_to(host).await else { unreachable!() };
                gradient
            });
            let shards = join_all(shards).await;
            learner.descend(&shards, plan.rate(step), GRADIENT_LIMIT)?;
            run.did(plan.work().with_steps(1));
            losses.push(shards.iter().map(|shard| shard.loss).sum::<f32>());
            let (step, is_last) = (learner.done, learner.done == plan.steps);
            if name == "final" {
                host.emit(Event::MainStep { step, steps: plan.steps });
                if is_last || step.is_multiple_of(plan.steps.div_ceil(40)) {
                    let loss = losses.iter().sum::<f32>() / std::mem::take(&mut losses).len() as f32;
                    host.emit(Event::Spot(spot::Event::Loss { step, loss }));
                    host.emit(Event::Spot(spot::Event::Kernels(pictures::kernels(&learner.weights))));
                }
            }
            if is_last || host.seconds() - saved_at > SECONDS_BETWEEN_CHECKPOINTS {
                run.save(name, &(&learner, &sampler.mined));
                saved_at = host.seconds();
            }
        }
        Ok(learner.weights)
    }
}

/// How many shots must be watched to reach the last wanted one.
fn reach(wanted: &[bool]) -> usize {
    wanted.iter().rposition(|&wanted| wanted).map_or(0, |last| last + 1)
}

pub fn reaches(wanted: &[Vec<bool>]) -> usize {
    wanted.iter().map(|wanted| reach(wanted)).sum()
}
