//! Counts a run's work against its plan, and estimates the time left from the pace so far.

use std::collections::HashMap;

use emberlens_protocol::{Event, Stage};

/// Of one picture in a training step of the CNN.
pub const CNN_COST: f64 = 2.0;
/// The speed test counts as this many of its steps, until the run's own pace outweighs it.
const TRUSTED_STEPS: f64 = 200.0;

/// Items of work in a stage, such as training steps, frames or folds, each of a rough cost in milliseconds of one core.
/// Only the ratios matter.
#[derive(Clone, Copy)]
pub struct Work {
    pub stage: Stage,
    pub count: u32,
    pub cost: f64,
}

impl Work {
    pub fn times(self, factor: u32) -> Self {
        Self { count: self.count * factor, ..self }
    }

    pub fn with_count(self, count: u32) -> Self {
        Self { count, ..self }
    }
}

#[derive(Default)]
pub struct Progress {
    /// Items done and planned.
    stages: HashMap<Stage, (u32, u32)>,
    planned: f64,
    done: f64,
    /// The part of `done` that took time, as against coming from a checkpoint or proving needless.
    worked: f64,
    /// What the standard speed test measured, if it has been run.
    pub step_seconds: Option<f64>,
}

impl Progress {
    pub fn plan(&mut self, work: Work) {
        self.stages.entry(work.stage).or_default().1 += work.count;
        self.planned += f64::from(work.count) * work.cost;
    }

    pub fn advance(&mut self, work: Work, took_time: bool, seconds: f64) -> Event {
        let cost = f64::from(work.count) * work.cost;
        self.done += cost;
        self.worked += if took_time { cost } else { 0.0 };
        let (done, planned) = self.stages.entry(work.stage).or_default();
        *done += work.count;
        let left = (self.planned - self.done).max(0.0);
        let pace = match self.step_seconds {
            Some(step) => Some((seconds + TRUSTED_STEPS * step) / (self.worked + TRUSTED_STEPS * 32.0 * CNN_COST)),
            None => (seconds > 3.0 && self.worked > 0.0).then(|| seconds / self.worked),
        };
        Event::Progress {
            stage: work.stage,
            step: *done,
            steps: (*planned).max(*done),
            fraction: self.done / (self.done + left).max(1e-9),
            seconds_left: pace.map(|pace| pace * left),
        }
    }
}
