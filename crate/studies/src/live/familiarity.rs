//! Out-of-distribution detection: whether a picture is like any that the model was trained on.

use emberlens_ordering::quantile;
use emberlens_protocol::{Error, FeatureNetwork, Result};
use emberlens_stats::Matrix;
use serde::{Deserialize, Serialize};

use crate::Sample;
use crate::model_file::ModelFile;
use crate::thinned;

const PART: &str = "familiarity.postcard";
const MAX_FRAMES: usize = 1000;
const PROTOTYPES: usize = 48;
/// Each of this many stretches of the frames stands in turn for another day's recording.
const STRETCHES: usize = 5;
const SHARE_INSIDE: f64 = 0.95;
const MARGIN: f64 = 1.5;
/// The least and the most reach. One short recording says little of how the next will differ.
const RADII: [f64; 2] = [0.25, 0.45];

/// Distances are 1 less the cosine between MobileNet's features.
#[derive(Clone, Serialize, Deserialize)]
pub struct Familiarity {
    /// The features of the training frames that differ most, at length 1.
    prototypes: Matrix,
    /// The farthest that a familiar picture lies from its nearest prototype.
    radius: f32,
}

fn direction(sample: &Sample) -> Vec<f32> {
    let length = sample.features.iter().map(|value| value * value).sum::<f32>().sqrt().max(1e-9);
    sample.features.iter().map(|value| value / length).collect()
}

fn distance(first: &[f32], second: &[f32]) -> f32 {
    1.0 - first.iter().zip(second).map(|(first, second)| first * second).sum::<f32>()
}

impl Familiarity {
    /// `samples` are in their recordings' order, and there is at least one.
    pub fn new(samples: &[&Sample]) -> Self {
        let frames: Vec<_> = thinned(samples, MAX_FRAMES).into_iter().map(direction).collect();
        let stretch = |frame: usize| frame * STRETCHES / frames.len();
        let (mut nearest, mut elsewhere) = (vec![f32::MAX; frames.len()], vec![f64::MAX; frames.len()]);
        let mut chosen = Vec::new();
        for _ in 0..PROTOTYPES.min(frames.len()) {
            let farthest =
                (0..frames.len()).max_by(|&one, &other| nearest[one].total_cmp(&nearest[other])).unwrap_or(0);
            for (frame, features) in frames.iter().enumerate() {
                let apart = distance(features, &frames[farthest]);
                nearest[frame] = nearest[frame].min(apart);
                if stretch(frame) != stretch(farthest) {
                    elsewhere[frame] = elsewhere[frame].min(apart.into());
                }
            }
            chosen.push(&frames[farthest]);
        }
        elsewhere.retain(|&apart| apart < f64::MAX);
        let usual = if elsewhere.is_empty() { 0.0 } else { quantile(elsewhere, SHARE_INSIDE) };
        let radius = (MARGIN * usual).clamp(RADII[0], RADII[1]) as f32;
        Self { prototypes: Matrix::from_rows(FeatureNetwork::Mobilenet.width(), chosen), radius }
    }

    pub fn knows(&self, sample: &Sample) -> bool {
        let features = direction(sample);
        self.prototypes.rows().any(|prototype| distance(prototype, &features) <= self.radius)
    }

    pub fn part(&self) -> (String, Vec<u8>) {
        (PART.into(), postcard::to_stdvec(self).expect("it serialises"))
    }

    /// `None` for a model that reads no pictures.
    pub fn read(file: &ModelFile) -> Result<Option<Self>> {
        let is_whole = |Self { prototypes, .. }: &Self| prototypes.columns == FeatureNetwork::Mobilenet.width();
        let read = |bytes| postcard::from_bytes(bytes).ok().filter(is_whole).ok_or(Error::DamagedModel);
        file.part(PART).map(read).transpose()
    }
}
