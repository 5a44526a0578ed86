//! Trains one network, and runs one over whole clips.

use emberlens_neural::crnn::{Design, StreamState, Weights, apply_gradients};
use emberlens_neural::{AdamConfig, Objective, TrainState, Trainer};
use emberlens_protocol::{Event, Result, Stage, spot};
use futures::future::join_all;
use futures::{StreamExt, stream};
use serde_bytes::ByteBuf;

use super::clip::Clip;
use super::preset::SpotPreset;
use super::sampler::{Anchor, Sampler};
use super::tasks::{PatchGradient, PredictHeat};
use super::{Study, pictures};
use crate::Host;
use crate::job::submit;
use crate::progress::Work;
use crate::training::Training;

/// Patches in one job.
const SHARD: u32 = 4;
/// Each reading of the loss also draws the kernels.
const LOSS_READINGS: u32 = 40;
const MAX_GRADIENT_NORM: f32 = 2.0;

/// Each cell's probability, for each shot of a clip.
pub type Heat = Vec<Vec<f32>>;

#[derive(Clone)]
pub struct Plan {
    pub preset: &'static SpotPreset,
    pub design: Design,
    /// The weights to go on from.
    pub start: Option<Weights>,
    pub steps: u32,
    pub batch: u32,
    pub optimiser: AdamConfig,
}

impl Plan {
    pub fn work(&self) -> Work {
        Work { stage: Stage::Fit, count: self.steps, cost: f64::from(self.batch) * self.preset.patch_cost }
    }

    /// Of running the network over frames.
    pub fn watching(&self, frames: usize) -> Work {
        Work { stage: Stage::Select, count: frames as u32, cost: self.preset.frame_cost }
    }

    /// The steps before which hard negatives are sought.
    pub fn minings(&self) -> Vec<u32> {
        let rounds = (0..self.preset.mining_rounds).map(|round| round + u32::from(self.start.is_none()));
        rounds.filter(|_| self.steps >= 20).map(|round| round * self.steps / (self.preset.mining_rounds + 1)).collect()
    }
}

/// Weighted cross-entropy on sampled patches, with hard-negative mining.
struct PatchObjective<'a, H> {
    study: &'a Study<'a, H>,
    plan: &'a Plan,
    clips: &'a [Clip],
    usable: &'a [Vec<bool>],
    sampler: Sampler<'a>,
    seed: u64,
}

impl<H: Host> Objective for PatchObjective<'_, H> {
    /// The hard negatives found so far.
    type Saved = Vec<Anchor>;

    async fn train_step(&mut self, state: &mut TrainState) -> Result<()> {
        let Self { study, plan, clips, usable, seed, .. } = *self;
        let (step, weights) = (state.step(), Weights::from_state(plan.design, state).await);
        if plan.minings().contains(&step) {
            self.sampler.mined.extend(study.mine(plan, &weights, clips, usable).await);
        }
        let sampler = &self.sampler;
        let draw = |sample: u32| {
            sampler.draw(seed, step, step.wrapping_mul(plan.batch).wrapping_add(sample), 1.0 / plan.batch as f32)
        };
        let shards = (0..plan.batch).step_by(SHARD as usize).map(async |first| {
            let patches = (first..plan.batch.min(first + SHARD)).map(draw).collect();
            submit(study.run.host, PatchGradient { weights: weights.clone(), patches, side: sampler.side() }).await
        });
        apply_gradients(state, &join_all(shards).await, MAX_GRADIENT_NORM, plan.steps)
    }

    async fn save(&self) -> Self::Saved {
        self.sampler.mined.clone()
    }

    fn restore(&mut self, mined: Self::Saved) {
        self.sampler.mined = mined;
    }
}

impl<H: Host> Study<'_, H> {
    /// From the start of each clip up to its last wanted shot, in order. A clip with none gives nothing.
    pub(super) async fn predict(
        &self,
        plan: &Plan,
        weights: &Weights,
        clips: &[Clip],
        wanted: &[Vec<bool>],
    ) -> Vec<Heat> {
        let one = async |(clip, wanted): (&Clip, &Vec<bool>)| {
            let mut heat = Heat::new();
            for stretch in clip.shots[..reach(wanted)].chunk_by(|_, next| !next.is_first) {
                let mut memory = StreamState::default();
                for shots in stretch.chunks(plan.preset.frames_a_job) {
                    let frames = shots.iter().map(|shot| ByteBuf::from(shot.inputs.clone())).collect();
                    let job = PredictHeat { weights: weights.clone(), memory, frames, width: clip.size[0] };
                    let (more, later) = submit(self.run.host, job).await;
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
        for (number, heat) in self.predict(plan, weights, clips, usable).await.iter().enumerate() {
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
        let sampler = Sampler::new(clips, usable, plan.design, plan.preset.patches);
        let trainer = Trainer {
            objective: PatchObjective { study: self, plan, clips, usable, sampler, seed },
            state: plan.start.clone().unwrap_or_else(|| Weights::random(plan.design, seed)).train_state(plan.optimiser),
        };
        let mut training = Training::start(run, name.into(), trainer, plan.work()).with_loss_readings(LOSS_READINGS);
        let minings_done = plan.minings().iter().filter(|&&step| step < training.trainer.state.step()).count();
        run.skipped(plan.watching(reaches(usable) * minings_done));
        let show = async |Trainer { state, .. }: &Trainer<_>, losses: Option<Vec<f32>>| {
            if name != "final" {
                return;
            }
            host.emit(Event::MainStep { step: state.step(), steps: plan.steps });
            if let Some(losses) = losses {
                let kernels = pictures::kernels(&Weights::from_state(plan.design, state).await);
                host.emit(Event::Spot(spot::Event::Loss { step: state.step(), loss: losses[0] }));
                host.emit(Event::Spot(spot::Event::Kernels(kernels)));
            }
        };
        training.train_to(plan.steps, show).await?;
        Ok(Weights::from_state(plan.design, &training.trainer.state).await)
    }
}

/// How many shots must be watched to reach the last wanted one.
fn reach(wanted: &[bool]) -> usize {
    wanted.iter().rposition(|&wanted| wanted).map_or(0, |last| last + 1)
}

pub fn reaches(wanted: &[Vec<bool>]) -> usize {
    wanted.iter().map(|wanted| reach(wanted)).sum()
}
