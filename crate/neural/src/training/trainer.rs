//! The training loop.

use emberlens_protocol::Result;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{Snapshot, TrainState};

/// What sets one kind of training apart: its batches and its gradients.
#[allow(async_fn_in_trait, reason = "workers have one thread, so no future needs to be Send")]
pub trait Objective {
    /// What training changes in it, and a checkpoint must therefore hold.
    type Saved: Serialize + DeserializeOwned;

    /// How many steps may be queued on a GPU before the loop waits for it.
    const STEPS_BETWEEN_SYNCS: u32 = 8;

    /// Draws the batch of `state`'s step, and applies its gradients.
    async fn train_step(&mut self, state: &mut TrainState) -> Result<()>;

    /// Called after each step, once the averaged weights have taken it in.
    async fn validate(&mut self, _state: &TrainState) -> Result<()> {
        Ok(())
    }

    fn stops_early(&self) -> bool {
        false
    }

    async fn save(&self) -> Self::Saved;

    fn restore(&mut self, saved: Self::Saved);
}

/// Resuming from it gives the same bits as never having stopped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint<Saved> {
    pub(crate) state: Snapshot,
    pub(crate) objective: Saved,
}

/// Trains any network. On the CPU the result depends on neither the workers nor where it was resumed.
pub struct Trainer<O> {
    pub objective: O,
    pub state: TrainState,
}

impl<O: Objective> Trainer<O> {
    /// Trains until `last` steps are done or the objective stops early. `after_step` is where a caller reports progress,
    /// saves checkpoints and pauses. On WebGPU, divergence shows some steps late.
    pub async fn train_with(
        &mut self,
        last: u32,
        mut after_step: impl AsyncFnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        while self.state.step() < last && !self.objective.stops_early() {
            self.objective.train_step(&mut self.state).await?;
            self.state.finish_step(O::STEPS_BETWEEN_SYNCS).await?;
            self.objective.validate(&self.state).await?;
            after_step(self).await?;
        }
        Ok(())
    }

    /// [`Self::train_with`], without interruption.
    pub async fn train_to(&mut self, last: u32) -> Result<()> {
        self.train_with(last, async |_| Ok(())).await
    }

    pub async fn checkpoint(&self) -> Checkpoint<O::Saved> {
        Checkpoint { state: self.state.snapshot().await, objective: self.objective.save().await }
    }

    /// Goes on from a checkpoint of a trainer that was made with the same arguments.
    ///
    /// # Panics
    /// If the checkpoint's networks have other sizes.
    pub fn restore(&mut self, checkpoint: Checkpoint<O::Saved>) {
        self.state.restore(&checkpoint.state);
        self.objective.restore(checkpoint.objective);
    }
}
