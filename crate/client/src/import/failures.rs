//! What an import does when a file cannot be read.

use emberlens_protocol::request::Request;
use emberlens_protocol::{Error, FeatureNetwork, Result};

use super::ImportEvent;
use crate::transport;

/// A worker may die of something other than its file, so the file gets a second try in a new one.
pub async fn ask_twice<R: Request + Clone>(request: R, network: Option<FeatureNetwork>) -> Result<R::Reply> {
    let ask = || transport::ask_with_weights(request.clone(), network);
    match ask().await {
        Err(Error::WorkerFailed { .. }) => ask().await,
        answer => answer,
    }
}

/// A failure that is the file's own is reported and passed over. Any other ends the import.
pub fn skip(error: Error, name: &str, on: &impl Fn(ImportEvent)) -> Result<()> {
    match error {
        Error::MissingAsset { .. } | Error::OutOfDate => return Err(error),
        Error::WorkerFailed { .. } => on(ImportEvent::Skipped(Error::ReadingStopped { file: name.into() })),
        _ => on(ImportEvent::Skipped(error)),
    }
    Ok(())
}
