//! Connects the training loop to a run: progress, pauses and checkpoints.

use emberlens_neural::{Objective, Trainer};
use emberlens_protocol::Result;

use crate::progress::Work;
use crate::run::Run;

const SECONDS_BETWEEN_CHECKPOINTS: f64 = 15.0;
/// Reading the loss makes a GPU wait, so it is read no more often than a chart can use.
const LOSS_READINGS: u32 = 60;

pub struct Training<'a, O> {
    run: &'a Run<'a>,
    name: String,
    /// Counts the steps of the whole training.
    work: Work,
    loss_readings: u32,
    saved_at: f64,
    pub trainer: Trainer<O>,
}

impl<'a, O: Objective> Training<'a, O> {
    /// Goes on from the checkpoint of this name, if there is one.
    pub fn start(run: &'a Run<'a>, name: String, mut trainer: Trainer<O>, work: Work) -> Self {
        if let Some(checkpoint) = run.restore(&name) {
            trainer.restore(checkpoint);
        }
        run.skipped(work.with_count(trainer.state.step()));
        Self { run, name, work, loss_readings: LOSS_READINGS, saved_at: run.host.seconds(), trainer }
    }

    /// Reads the losses about this many times in the whole training.
    pub fn with_loss_readings(self, loss_readings: u32) -> Self {
        Self { loss_readings, ..self }
    }

    /// `on_step` is called after each step, now and then with the mean losses since it last got them.
    pub async fn train_to(&mut self, last: u32, on_step: impl AsyncFn(&Trainer<O>, Option<Vec<f32>>)) -> Result<()> {
        let Self { run, ref name, work, loss_readings, ref mut saved_at, ref mut trainer } = *self;
        let after_step = async |trainer: &mut Trainer<O>| {
            let step = trainer.state.step();
            let is_finished = step == work.count || trainer.objective.stops_early();
            let is_due = is_finished || run.host.seconds() - *saved_at > SECONDS_BETWEEN_CHECKPOINTS;
            // Reading the loss is what notices a divergence on the GPU, so it comes before any checkpoint.
            let is_read = is_due || step == last || step.is_multiple_of(work.count.div_ceil(loss_readings));
            let losses = if is_read { Some(trainer.state.take_losses().await?) } else { None };
            on_step(trainer, losses).await;
            run.completed(work.with_count(1));
            if is_due {
                run.save(name, &trainer.checkpoint().await);
                *saved_at = run.host.seconds();
            }
            run.host.yield_now().await;
            Ok(())
        };
        run.host.yield_now().await;
        trainer.train_with(last, after_step).await
    }
}
