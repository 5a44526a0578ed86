//! The hot-spot study's own requests.

use emberlens_protocol::{Error, Reply, Result, RunOrder, RunResult, spot};
use web_sys::Blob;

use crate::host::WorkerHost;

pub async fn run(_: &WorkerHost, _: RunOrder, _: &[Blob]) -> Result<RunResult> {
    Err(Error::NotAvailable { feature: "The hot-spot study".into() })
}

pub async fn answer(_: u32, _: spot::Request, _: &[Blob], _: &mut Vec<Blob>) -> Result<Reply> {
    Err(Error::NotAvailable { feature: "The hot-spot study".into() })
}
