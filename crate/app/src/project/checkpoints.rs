//! What unfinished runs leave to be resumed from. Each goal has its own checkpoints.

use emberlens_client::{self as client, fingerprint};
use emberlens_protocol::{Checkpoint, Goal};
use leptos::prelude::*;

use super::{Part, Project};
use crate::browser;
use crate::storage::records::{CheckpointRecord, decode};
use crate::storage::{Snapshot, Store};

impl Project {
    pub(super) fn run_fingerprint(self, goal: Goal) -> String {
        fingerprint::of_run(&self.fingerprint.read(), goal, &self.recipe.read())
    }

    /// Whether an unfinished run left checkpoints that fit the present labels and settings.
    pub fn can_resume(self, goal: Goal) -> bool {
        let checkpoints = self.run.checkpoints.read();
        let own = checkpoints.values().find(|record| record.goal == goal);
        own.is_some_and(|record| record.fingerprint == self.run_fingerprint(goal))
    }

    pub fn discard_checkpoints(self, goal: Goal) {
        let discarded = Vec::from_iter(self.run.checkpoints.write().extract_if(.., |_, record| record.goal == goal));
        discarded.into_iter().for_each(|(key, _)| self.save(Part::Checkpoint(key)));
    }

    pub(super) fn keep_checkpoint(self, key: String, record: CheckpointRecord) {
        self.run.checkpoints.write().insert(key.clone(), record);
        self.save(Part::Checkpoint(key));
    }

    pub(super) async fn read_checkpoints(self, goal: Goal) -> Vec<Checkpoint> {
        let mut checkpoints = Vec::new();
        for (key, record) in self.run.checkpoints.get_untracked().into_iter().filter(|(_, record)| record.goal == goal)
        {
            // Whatever an unreadable checkpoint held is simply trained again.
            checkpoints.extend(browser::bytes(&record.file).await.map(|state| Checkpoint { key, state: state.into() }));
        }
        checkpoints
    }

    /// Another build might misread a checkpoint, so only this build's are taken. The others are deleted.
    pub(super) async fn load_checkpoints(self, snapshot: &Snapshot) {
        for (key, record) in snapshot.all(Store::Checkpoints) {
            let Ok(build) = client::build().await else { return };
            match decode::<CheckpointRecord>(record) {
                Ok(record) if record.build == build => drop(self.run.checkpoints.write().insert(key.into(), record)),
                _ => self.save(Part::Checkpoint(key.into())),
            }
        }
    }
}
