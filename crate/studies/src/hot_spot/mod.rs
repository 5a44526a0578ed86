//! Hot spot: from shell video to an alarm and the glowing region.

use emberlens_neural::Machine;
use emberlens_protocol::{Error, Result, spot};
use serde::{Deserialize, Serialize};

pub struct Model {
    pub report: spot::Report,
}

impl Model {
    pub fn read(_: &[u8]) -> Result<Self> {
        Err(Error::NotAModel)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Job;

#[derive(Serialize, Deserialize)]
pub struct Output;

impl Job {
    pub(crate) fn is_neural(&self) -> bool {
        true
    }

    pub(crate) async fn run(self, _: &Machine) -> Output {
        Output
    }
}
