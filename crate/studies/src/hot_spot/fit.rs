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
use super::{SpotStudy, pictures};
use crate::job::submit;
use crate::progress::Work;
use crate::training::Training;

/// Patches in one job.
const SHARD: u32 = 4;
/// Each reading of the loss also draws the kernels.
const LOSS_READINGS: u32 = 40;
const MAX_GRADIENT_NORM: f32 = 2.0;

/// Each cell's probability, for each frame of a clip.
pub type Heat = Vec<Vec<f32>>;

#[derive(Clone)]
pub struct FitConfig {
    pub preset: &'static SpotPreset,
    pub design: Design,
    /// The weights to go on from.
    pub start: Option<Weights>,
    pub steps: u32,
    pub batch: u32,
    pub optimiser: AdamConfig,
}

impl FitConfig {
    pub fn work(&self) -> Work {
        Work { stage: Stage::Fit, count: self.steps, cost: f64::from(self.batch) * self.preset.patch_cost }
    }

    /// Of running the network over frames.
    pub fn inference_work(&self, frames: usize) -> Work {
        Work { stage: Stage::Select, count: frames as u32, cost: self.preset.frame_cost }
    }

    /// The steps before which hard negatives are sought.
    pub fn mining_steps(&self) -> Vec<u32> {
        let rounds = (0..self.preset.mining_rounds).map(|round| round + u32::from(self.start.is_none()));
        rounds.filter(|_| self.steps >= 20).map(|round| round * self.steps / (self.preset.mining_rounds + 1)).collect()
    }
}

/// Weighted cross-entropy on sampled patches, with hard-negative mining.
struct PatchObjective<'a> {
    study: &'a SpotStudy<'a>,
    config: &'a FitConfig,
    clips: &'a [Clip],
    usable: &'a [Vec<bool>],
    sampler: Sampler<'a>,
    seed: u64,
}

impl Objective for PatchObjective<'_> {
    /// The hard negatives found so far.
    type Saved = Vec<Anchor>;

    async fn train_step(&mut self, state: &mut TrainState) -> Result<()> {
        let Self { study, config, clips, usable, seed, .. } = *self;
        let (step, weights) = (state.step(), Weights::from_state(config.design, state).await);
        if config.mining_steps().contains(&step) {
            self.sampler.hard_negatives.extend(study.mine_hard_negatives(config, &weights, clips, usable).await);
        }
        let sampler = &self.sampler;
        let draw = |sample: u32| {
            sampler.draw(seed, step, step.wrapping_mul(config.batch).wrapping_add(sample), 1.0 / config.batch as f32)
        };
        let shards = (0..config.batch).step_by(SHARD as usize).map(async |first| {
            let patches = (first..config.batch.min(first + SHARD)).map(draw).collect();
            submit(study.run.host, PatchGradient { weights: weights.clone(), patches, side: sampler.side() }).await
        });
        apply_gradients(state, &join_all(shards).await, MAX_GRADIENT_NORM, config.steps)
    }

    async fn save(&self) -> Self::Saved {
        self.sampler.hard_negatives.clone()
    }

    fn restore(&mut self, hard_negatives: Self::Saved) {
        self.sampler.hard_negatives = hard_negatives;
    }
}

impl SpotStudy<'_> {
    /// From the start of each clip up to its last wanted frame, in order. A clip with none gives nothing.
    pub(super) async fn predict(
        &self,
        config: &FitConfig,
        weights: &Weights,
        clips: &[Clip],
        wanted: &[Vec<bool>],
    ) -> Vec<Heat> {
        let one = async |(clip, wanted): (&Clip, &Vec<bool>)| {
            let mut heat = Heat::new();
            for stretch in clip.frames[..frames_to_last_wanted(wanted)].chunk_by(|_, next| !next.is_first) {
                let mut memory = StreamState::default();
                for frames in stretch.chunks(config.preset.frames_a_job) {
                    let inputs = frames.iter().map(|frame| ByteBuf::from(frame.inputs.clone())).collect();
                    let job = PredictHeat { weights: weights.clone(), memory, frames: inputs, width: clip.size[0] };
                    let (more, later) = submit(self.run.host, job).await;
                    heat.extend(more);
                    memory = later;
                    self.run.completed(config.inference_work(frames.len()));
                }
            }
            heat
        };
        stream::iter(clips.iter().zip(wanted)).map(one).buffered(2 * self.run.host.workers()).collect().await
    }

    /// The hottest healthy cell of the tenth of the frames in which that is hottest.
    async fn mine_hard_negatives(
        &self,
        config: &FitConfig,
        weights: &Weights,
        clips: &[Clip],
        usable: &[Vec<bool>],
    ) -> Vec<Anchor> {
        let mut found = Vec::new();
        for (number, heat) in self.predict(config, weights, clips, usable).await.iter().enumerate() {
            for (index, cells) in heat.iter().enumerate().filter(|(index, _)| usable[number][*index]) {
                let (frame, width) = (&clips[number].frames[index], clips[number].size[0]);
                let clear = (0..cells.len()).filter(|&cell| frame.is_clear(cell, width));
                let hottest = clear.max_by(|&first, &second| cells[first].total_cmp(&cells[second]));
                found.extend(hottest.map(|cell| (cells[cell], [number, index, cell])));
            }
        }
        found.sort_by(|first, second| second.0.total_cmp(&first.0));
        found.iter().take(found.len().div_ceil(10)).map(|&(_, anchor)| anchor).collect()
    }

    pub(super) fn plan_fit(&self, config: &FitConfig, usable: &[Vec<bool>]) {
        self.run.plan(config.work());
        self.run.plan(config.inference_work(frames_to_run(usable) * config.mining_steps().len()));
    }

    /// The network named "final" is the one on show.
    pub(super) async fn fit(
        &self,
        name: &str,
        config: &FitConfig,
        clips: &[Clip],
        usable: &[Vec<bool>],
    ) -> Result<Weights> {
        let (run, host, seed) = (self.run, self.run.host, self.run.seed(name));
        let sampler = Sampler::new(clips, usable, config.design, config.preset.patches);
        let trainer = Trainer {
            objective: PatchObjective { study: self, config, clips, usable, sampler, seed },
            state: config
                .start
                .clone()
                .unwrap_or_else(|| Weights::random(config.design, seed))
                .train_state(config.optimiser),
        };
        let mut training = Training::start(run, name.into(), trainer, config.work()).with_loss_readings(LOSS_READINGS);
        let minings_done = config.mining_steps().iter().filter(|&&step| step < training.trainer.state.step()).count();
        run.skipped(config.inference_work(frames_to_run(usable) * minings_done));
        let show = async |Trainer { state, .. }: &Trainer<_>, losses: Option<Vec<f32>>| {
            if name != "final" {
                return;
            }
            host.emit(Event::MainStep { step: state.step(), steps: config.steps });
            if let Some(losses) = losses {
                let kernels = pictures::kernels(&Weights::from_state(config.design, state).await);
                host.emit(Event::Spot(spot::Event::Loss { step: state.step(), loss: losses[0] }));
                host.emit(Event::Spot(spot::Event::Kernels(kernels)));
            }
        };
        training.train_to(config.steps, show).await?;
        Ok(Weights::from_state(config.design, &training.trainer.state).await)
    }
}

/// How many frames must be run to reach the last wanted one.
fn frames_to_last_wanted(wanted: &[bool]) -> usize {
    wanted.iter().rposition(|&wanted| wanted).map_or(0, |last| last + 1)
}

pub fn frames_to_run(wanted: &[Vec<bool>]) -> usize {
    wanted.iter().map(|wanted| frames_to_last_wanted(wanted)).sum()
}
