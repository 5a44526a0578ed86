//! Trains the GAN until its MMD is stable, keeps generators after that, and picks the closest set of virtual rows.

use emberlens_data::random::derive_seed;
use emberlens_neural::row_gan::{Generator, RowGan, RowGanConfig};
use emberlens_neural::{ComputeDevice, Objective, TrainState, Trainer};
use emberlens_protocol::risk::Candidate;
use emberlens_protocol::{Recipe, Result};
use emberlens_stats::distance::Mmd;
use emberlens_tables::Preparation;
use serde::{Deserialize, Serialize};

use super::preset::RiskPreset;
use super::strategy::Rows;
use crate::thinned;

const STEPS_PER_READING: u32 = 20;
/// The MMD must have kept still over this many readings.
const PLATEAU_READINGS: usize = 5;
const GENERATORS: usize = 4;
const SETS_PER_GENERATOR: u32 = 3;
/// On each side of an MMD.
const MAX_COMPARED: usize = 240;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct GanSchedule {
    pub gan: RowGanConfig,
    pub seed: u64,
    pub max_steps: u32,
    /// `None` trains for all the steps.
    stability: Option<f64>,
}

impl GanSchedule {
    pub fn new(recipe: &Recipe, seed: u64) -> Self {
        let preset = RiskPreset::of(recipe);
        Self {
            gan: RowGanConfig {
                batch: recipe.batch.map_or(preset.gan.batch, |batch| batch as usize),
                learning_rate: recipe.risk.learning_rate.map_or(preset.gan.learning_rate, |rate| rate as f32),
                ..preset.gan
            },
            seed,
            max_steps: recipe.steps.unwrap_or(preset.max_gan_steps),
            stability: recipe.risk.stability.or(recipe.steps.is_none().then_some(preset.stability)),
        }
    }
}

/// The GAN, validated by the MMD between its rows and the real ones, and stopped early once that is stable.
pub struct ValidatedGan<'a> {
    gan: RowGan<'a>,
    device: &'a ComputeDevice,
    real: &'a Rows,
    preparation: &'a Preparation,
    schedule: GanSchedule,
    /// Of the rows that are drawn for each reading.
    classes: Vec<u32>,
    mmd: Mmd,
    pub history: History,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct History {
    /// Each reading's step and MMD.
    pub curve: Vec<(u32, f64)>,
    pub stable_at: Option<u32>,
    /// Those of the last readings, with their steps.
    generators: Vec<(u32, Generator)>,
}

impl History {
    pub fn is_stable_at(&self, step: u32) -> bool {
        self.stable_at.is_some_and(|first| first <= step)
    }
}

pub struct Screened {
    pub rows: Rows,
    pub generator: Generator,
    /// The chosen one first.
    pub candidates: Vec<Candidate>,
}

/// The MMD from real rows, repeated as needed to match the classes of what they are compared with.
fn mmd_reference(real: &Rows, classes: &[u32]) -> Mmd {
    let mut rows = Vec::new();
    for run in classes.chunk_by(u32::eq) {
        let own: Vec<usize> = (0..real.classes.len()).filter(|&row| real.classes[row] == run[0]).collect();
        rows.extend((0..run.len()).map(|rank| own[rank * own.len() / run.len()]));
    }
    let Rows { features, classes, .. } = real.select(&rows);
    Mmd::new(features, classes)
}

impl Objective for ValidatedGan<'_> {
    type Saved = History;

    const STEPS_BETWEEN_SYNCS: u32 = RowGan::STEPS_BETWEEN_SYNCS;

    async fn train_step(&mut self, state: &mut TrainState) -> Result<()> {
        self.gan.train_step(state).await
    }

    async fn validate(&mut self, state: &TrainState) -> Result<()> {
        let (step, schedule) = (state.step(), self.schedule);
        if step > 1 && !step.is_multiple_of(STEPS_PER_READING) && step < schedule.max_steps {
            return Ok(());
        }
        // The same noise each time, so that the curve moves only as the generator does.
        let generator = self.gan.generator(state).await?;
        let drawn = self.draw(&generator, &self.classes, schedule.seed).await;
        self.history.curve.push((step, self.mmd.to(&drawn.features, &self.classes)));
        if self.history.stable_at.is_none() && schedule.stability.is_some_and(|share| self.has_plateaued(share)) {
            self.history.stable_at = Some(step);
        }
        let generators = &mut self.history.generators;
        generators.push((step, generator));
        generators.drain(..generators.len().saturating_sub(GENERATORS));
        Ok(())
    }

    /// Once every generator that is kept dates from after the MMD became stable.
    fn stops_early(&self) -> bool {
        let generators = &self.history.generators;
        generators.len() == GENERATORS && self.history.is_stable_at(generators[0].0)
    }

    async fn save(&self) -> History {
        self.history.clone()
    }

    fn restore(&mut self, history: History) {
        self.history = history;
    }
}

impl<'a> ValidatedGan<'a> {
    pub fn trainer(
        device: &'a ComputeDevice,
        real: &'a Rows,
        preparation: &'a Preparation,
        schedule: GanSchedule,
    ) -> Trainer<Self> {
        let Trainer { objective: gan, state } = RowGan::trainer(
            device,
            &real.features.values,
            &real.classes,
            real.class_count,
            schedule.gan,
            schedule.seed,
        );
        let mut classes = real.classes.repeat(MAX_COMPARED.div_ceil(2 * real.classes.len()));
        classes.sort_unstable();
        let classes = thinned(&classes, MAX_COMPARED);
        let (mmd, history) = (mmd_reference(real, &classes), History::default());
        Trainer { objective: Self { gan, device, real, preparation, schedule, classes, mmd, history }, state }
    }

    /// An MMD that has merely stalled far above its best is not stable.
    fn has_plateaued(&self, share: f64) -> bool {
        let bounds = |curve: &[(u32, f64)]| {
            curve.iter().fold((f64::MAX, 0.0), |(low, high), point| (point.1.min(low), point.1.max(high)))
        };
        let curve = &self.history.curve;
        let Some(first) = curve.len().checked_sub(PLATEAU_READINGS) else { return false };
        let ((best, worst), (_, recent_worst)) = (bounds(curve), bounds(&curve[first..]));
        recent_worst - best <= share * worst
    }

    async fn draw(&self, generator: &Generator, classes: &[u32], seed: u64) -> Rows {
        self.real.snapped(generator.draw(self.device, classes, seed).await, classes.to_vec(), self.preparation)
    }

    /// `classes` are those of the rows wanted, in order.
    pub async fn screen(&self, classes: &[u32], seed: u64) -> Screened {
        let compared = thinned(&Vec::from_iter(0..classes.len()), MAX_COMPARED);
        let mmd = mmd_reference(self.real, &thinned(classes, MAX_COMPARED));
        let mut sets = Vec::new();
        for (step, generator) in &self.history.generators {
            for set in 0..SETS_PER_GENERATOR {
                let rows = self.draw(generator, classes, derive_seed(seed, &format!("{step}/{set}"))).await;
                let sample = rows.select(&compared);
                sets.push((
                    Candidate { step: *step, set, mmd: mmd.to(&sample.features, &sample.classes) },
                    rows,
                    generator,
                ));
            }
        }
        sets.sort_by(|first, second| first.0.mmd.total_cmp(&second.0.mmd));
        let candidates = sets.iter().map(|set| set.0).collect();
        let (_, rows, generator) = sets.swap_remove(0);
        Screened { rows, generator: generator.clone(), candidates }
    }
}
