//! Soft sensor: from flame images, a process table or both to a number with an interval.

use emberlens_neural::Machine;
use emberlens_protocol::{Error, Result, RunOrder, RunResult, sensor};
use serde::{Deserialize, Serialize};

use crate::{Host, Material};

#[derive(Serialize, Deserialize)]
pub struct Job;

#[derive(Serialize, Deserialize)]
pub struct Output;

impl Job {
    pub(crate) fn is_neural(&self) -> bool {
        false
    }

    pub(crate) async fn run(self, _machine: &Machine) -> Output {
        Output
    }
}

pub struct Model {
    pub report: sensor::Report,
}

impl Model {
    pub fn read(_file: &[u8]) -> Result<Self> {
        Err(Error::NotAModel)
    }
}

pub(crate) async fn run(_host: &impl Host, _order: RunOrder, _material: Material) -> Result<RunResult> {
    Err(Error::NotAvailable { feature: "The soft-sensor study".into() })
}
