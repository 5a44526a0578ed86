//! What every stage of a run shares: its host, its progress and its checkpoints.
//!
//! A run is deterministic, so a resumed one starts again from the top and takes from the checkpoints whatever was done.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use emberlens_data::random::derive_seed;
use emberlens_protocol::{Checkpoint, Event};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_bytes::ByteBuf;

use crate::Host;
use crate::progress::{Progress, Work};

pub struct Run<'a> {
    pub host: &'a dyn Host,
    seed: u64,
    /// Of the recipe and the data, so that another run's checkpoints are never taken for this one's.
    fingerprint: u64,
    saved: RefCell<HashMap<String, ByteBuf>>,
    /// The keys of the checkpoints that the page holds.
    kept: RefCell<BTreeSet<String>>,
    progress: RefCell<Progress>,
}

impl<'a> Run<'a> {
    pub fn new(host: &'a dyn Host, seed: u32, fingerprint: u64, checkpoints: Vec<Checkpoint>) -> Self {
        let kept = RefCell::new(checkpoints.iter().map(|checkpoint| checkpoint.key.clone()).collect());
        let saved =
            RefCell::new(checkpoints.into_iter().map(|checkpoint| (checkpoint.key, checkpoint.state)).collect());
        Self { host, seed: seed.into(), fingerprint, saved, kept, progress: RefCell::default() }
    }

    /// Bases the first estimates of the time left on what the standard speed test measured.
    pub fn calibrate(&self, step_seconds: Option<f64>) {
        self.progress.borrow_mut().step_seconds = step_seconds;
    }

    pub fn seed(&self, purpose: &str) -> u64 {
        derive_seed(self.seed, purpose)
    }

    pub fn plan(&self, work: Work) {
        self.progress.borrow_mut().plan(work);
    }

    pub fn completed(&self, work: Work) {
        self.host.emit(self.progress.borrow_mut().advance(work, true, self.host.seconds()));
    }

    /// For planned work that a checkpoint holds or that proved needless.
    pub fn skipped(&self, work: Work) {
        if work.count > 0 {
            self.host.emit(self.progress.borrow_mut().advance(work, false, self.host.seconds()));
        }
    }

    fn key(&self, name: &str) -> String {
        format!("{:016x}/{name}", self.fingerprint)
    }

    pub fn save(&self, name: &str, state: &impl Serialize) {
        let state = postcard::to_stdvec(state).expect("checkpoints serialise").into();
        self.kept.borrow_mut().insert(self.key(name));
        self.host.emit(Event::Checkpoint(Checkpoint { key: self.key(name), state }));
    }

    /// Empties the checkpoints of a family of networks, once what they led to has been saved.
    pub fn forget(&self, family: &str) {
        let start = self.key(&format!("{family}/"));
        for key in self.kept.borrow_mut().extract_if(.., |key| key.starts_with(&start)) {
            self.host.emit(Event::Checkpoint(Checkpoint { key, state: ByteBuf::new() }));
        }
    }

    pub fn restore<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        postcard::from_bytes(&self.saved.borrow_mut().remove(&self.key(name))?).ok()
    }
}
