//! Proposed labels, and where in a picture a flame-state model looked.

use emberlens_protocol::{FeatureNetwork, Proposal, Reply, Request, Result};

use crate::worker::{self, unexpected};
use crate::{Control, Model, Source};

/// A label for each unlabelled frame, the least certain first.
pub async fn propose(sources: &[Source], control: &Control) -> Result<Vec<Proposal>> {
    let (infos, packs): (_, Vec<_>) = sources.iter().map(|source| (source.info.clone(), source.pack.clone())).unzip();
    match control.guard(worker::ask(&Request::Propose { sources: infos }, &packs, None)).await?.0 {
        Reply::Proposals(proposals) => Ok(proposals),
        other => Err(unexpected(other)),
    }
}

/// For each of a square of patches over the crop, row by row, how much it sways the odds of the class, from 0 to 1.
pub async fn heat(model: &Model, source: &Source, frame: usize, class: u32, control: &Control) -> Result<Vec<f32>> {
    let request = Request::Heat { source: Box::new(source.info.clone()), frame: frame as u32, class };
    let blobs = [model.file.clone(), source.pack.clone()];
    match control.guard(worker::ask(&request, &blobs, Some(FeatureNetwork::Mobilenet))).await?.0 {
        Reply::Heat(heat) => Ok(heat),
        other => Err(unexpected(other)),
    }
}
