//! Proposed labels, and where in a picture a flame-state model looked.

use emberlens_protocol::request::flame::{OcclusionMap, Propose};
use emberlens_protocol::{FeatureNetwork, Proposal, Result};

use crate::source::frame_packs;
use crate::{Control, Model, Source, transport};

/// A label for each unlabelled frame, the least certain first.
pub async fn propose(sources: &[Source], control: &Control) -> Result<Vec<Proposal>> {
    control.guard(transport::ask(Propose { packs: frame_packs(sources) })).await
}

/// For each of a square of patches over the crop, row by row, how much it sways the odds of the class, from 0 to 1.
pub async fn heat(model: &Model, source: &Source, frame: usize, class: u32, control: &Control) -> Result<Vec<f32>> {
    let request = OcclusionMap { model: model.file.clone(), pack: source.frame_pack(), frame: frame as u32, class };
    control.guard(transport::ask_with_weights(request, Some(FeatureNetwork::Mobilenet))).await
}
