//! Trains the GAN until its MMD is stable, keeps generators after that, and picks the closest set of virtual rows.

use emberlens_data::random::derive_seed;
use emberlens_neural::Machine;
use emberlens_neural::row_gan::{self, Generator, RowGan};
use emberlens_protocol::risk::Candidate;
use emberlens_protocol::{Preset, Recipe, Result};
use emberlens_stats::distance::Mmd;
use emberlens_tables::Preparation;
use serde::{Deserialize, Serialize};

use super::remedy::Rows;
use crate::thinned;

const STEPS_A_READING: u32 = 20;
/// The MMD must have kept still over this many readings.
const STILL_READINGS: usize = 5;
const GENERATORS: usize = 4;
const SETS_A_GENERATOR: u32 = 3;
/// On each side of an MMD.
const MOST_COMPARED: usize = 240;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Schedule {
    pub gan: row_gan::Settings,
    pub most_steps: u32,
    /// `None` trains for all the steps.
    stability: Option<f64>,
}

impl Schedule {
    pub fn new(recipe: &Recipe, seed: u64) -> Self {
        let paper = recipe.preset == Preset::Paper;
        let learning_rate = recipe.risk.learning_rate.unwrap_or(if paper { 0.001 } else { 0.002 }) as f32;
        Self {
            gan: row_gan::Settings { batch: recipe.batch.unwrap_or(32) as usize, learning_rate, seed, paper },
            most_steps: recipe.steps.unwrap_or(if paper { 2000 } else { 600 }),
            stability: recipe.risk.stability.or(recipe.steps.is_none().then_some(if paper { 0.1 } else { 0.05 })),
        }
    }
}

pub struct Trained<'a> {
    machine: &'a Machine,
    real: &'a Rows,
    preparation: &'a Preparation,
    pub curve: Vec<(u32, f64)>,
    pub stable_at: Option<u32>,
    generators: Vec<(u32, Generator)>,
}

pub struct Screened {
    pub rows: Rows,
    pub generator: Generator,
    /// The chosen one first.
    pub candidates: Vec<Candidate>,
}

/// The MMD from real rows, repeated as needed to match the classes of what they are compared with.
fn yardstick(real: &Rows, classes: &[u32]) -> Mmd {
    let mut rows = Vec::new();
    for run in classes.chunk_by(u32::eq) {
        let own: Vec<usize> = (0..real.classes.len()).filter(|&row| real.classes[row] == run[0]).collect();
        rows.extend((0..run.len()).map(|rank| own[rank * own.len() / run.len()]));
    }
    let Rows { features, classes, .. } = real.select(&rows);
    Mmd::new(features, classes)
}

impl<'a> Trained<'a> {
    /// `watch` gets each step's number and, at a reading, the MMD and whether it is stable.
    pub async fn new(
        machine: &'a Machine,
        real: &'a Rows,
        preparation: &'a Preparation,
        schedule: Schedule,
        watch: impl AsyncFn(u32, Option<(f64, bool)>),
    ) -> Result<Self> {
        let mut gan = RowGan::new(machine, &real.features.values, &real.classes, real.class_count, schedule.gan);
        let mut trained =
            Self { machine, real, preparation, curve: Vec::new(), stable_at: None, generators: Vec::new() };
        let mut classes = real.classes.repeat(MOST_COMPARED.div_ceil(2 * real.classes.len()));
        classes.sort_unstable();
        let classes = thinned(&classes, MOST_COMPARED);
        let (mmd, mut kept_since_stable) = (yardstick(real, &classes), 0);
        while gan.done() < schedule.most_steps && kept_since_stable < GENERATORS {
            gan.step();
            let step = gan.done();
            if step > 1 && !step.is_multiple_of(STEPS_A_READING) && step < schedule.most_steps {
                watch(step, None).await;
                continue;
            }
            // The same noise each time, so that the curve moves only as the generator does.
            let generator = gan.generator().await?;
            let distance = mmd.to(&trained.draw(&generator, &classes, schedule.gan.seed).await.features, &classes);
            trained.curve.push((step, distance));
            if trained.stable_at.is_none() && schedule.stability.is_some_and(|share| trained.is_still(share)) {
                trained.stable_at = Some(step);
            }
            kept_since_stable += usize::from(trained.stable_at.is_some());
            trained.generators.push((step, generator));
            trained.generators.drain(..trained.generators.len().saturating_sub(GENERATORS));
            watch(step, Some((distance, trained.stable_at.is_some()))).await;
        }
        Ok(trained)
    }

    /// An MMD that has merely stalled far above its best is not stable.
    fn is_still(&self, share: f64) -> bool {
        let bounds = |curve: &[(u32, f64)]| {
            curve.iter().fold((f64::MAX, 0.0), |(low, high), point| (point.1.min(low), point.1.max(high)))
        };
        let Some(first) = self.curve.len().checked_sub(STILL_READINGS) else { return false };
        let ((best, worst), (_, recent_worst)) = (bounds(&self.curve), bounds(&self.curve[first..]));
        recent_worst - best <= share * worst
    }

    async fn draw(&self, generator: &Generator, classes: &[u32], seed: u64) -> Rows {
        self.real.snapped(generator.draw(self.machine, classes, seed).await, classes.to_vec(), self.preparation)
    }

    /// `classes` are those of the rows wanted, in order.
    pub async fn screen(&self, classes: &[u32], seed: u64) -> Screened {
        let compared = thinned(&Vec::from_iter(0..classes.len()), MOST_COMPARED);
        let mmd = yardstick(self.real, &thinned(classes, MOST_COMPARED));
        let mut sets = Vec::new();
        for (step, generator) in &self.generators {
            for set in 0..SETS_A_GENERATOR {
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
