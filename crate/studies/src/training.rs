//! Drives one network's trainer within a run: progress, pauses and checkpoints.

use emberlens_neural::{Checkpoint, Plan, Schedule, Trainer, TrainingSet};
use emberlens_protocol::Result;

use crate::Host;
use crate::host::HostShards;
use crate::progress::Work;
use crate::run::Run;

const SECONDS_BETWEEN_CHECKPOINTS: f64 = 15.0;
/// Reading the loss makes a GPU wait, so it is read no more often than a chart can use.
const LOSS_READINGS: u32 = 60;

pub struct Training<'a, H> {
    run: &'a Run<'a, H>,
    name: String,
    work: Work,
    saved_at: f64,
    pub trainer: Trainer,
}

impl<'a, H: Host> Training<'a, H> {
    /// Goes on from the checkpoint of this name, if there is one.
    pub fn start(
        run: &'a Run<'a, H>,
        name: String,
        plan: Plan,
        schedule: Schedule,
        set: TrainingSet,
        work: Work,
    ) -> Self {
        let resume: Option<Checkpoint> = run.restore(&name);
        let trainer = Trainer::new(run.host.machine(), plan, schedule, set, resume);
        run.skipped(work.with_steps(trainer.done()));
        Self { run, name, work, saved_at: run.host.seconds(), trainer }
    }

    /// `on_step` gets each step's number, and now and then the mean losses since it last got them.
    pub async fn advance_to(&mut self, last: u32, on_step: impl Fn(u32, Option<Vec<f32>>)) -> Result<()> {
        let host = self.run.host;
        while self.trainer.done() < last {
            host.breathe().await;
            self.trainer.step(&HostShards(host)).await?;
            let step = self.trainer.done();
            let is_due = host.seconds() - self.saved_at > SECONDS_BETWEEN_CHECKPOINTS || step == self.work.steps;
            // Reading the loss is what notices a divergence on the GPU, so it comes before any checkpoint.
            let is_read = is_due || step == last || step.is_multiple_of(self.work.steps.div_ceil(LOSS_READINGS));
            on_step(step, if is_read { Some(self.trainer.losses().await?) } else { None });
            self.run.did(self.work.with_steps(1));
            if is_due {
                self.run.save(&self.name, &self.trainer.checkpoint().await);
                self.saved_at = host.seconds();
            }
        }
        Ok(())
    }
}
