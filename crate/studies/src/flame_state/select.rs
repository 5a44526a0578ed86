//! Scores a generated batch against the real frames of its class: FID, KID, memorisation and mode collapse.

use emberlens_data::frame::{distance, png};
use emberlens_data::random::stream;
use emberlens_ordering::median;
use emberlens_protocol::Picture;
use emberlens_protocol::flame::{BatchScore, BatchVerdict, GeneratedImage};
use emberlens_stats::Matrix;
use emberlens_stats::distance::{fid, kid};
use emberlens_stats::scores::mean;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::FlameStudy;
use crate::job::networks::features;

/// The default FID threshold, as a multiple of the FID between two sets of real frames.
const THRESHOLD_IN_FLOORS: f64 = 5.0;
const MIN_NOVELTY: f64 = 0.5;
const MIN_VARIETY: f64 = 0.5;
const IMAGES_SHOWN: usize = 8;

/// Real frames to measure FID against.
pub struct FidReference {
    frames: Vec<usize>,
    features: Matrix,
    /// Their FID from as many other real frames.
    pub floor: f64,
}

impl FidReference {
    pub fn count(&self) -> usize {
        self.frames.len()
    }
}

#[derive(Serialize, Deserialize)]
pub struct Batch {
    pub score: BatchScore,
    pub shown: Vec<GeneratedImage>,
    /// Empty unless it was accepted.
    pub pictures: Vec<Picture>,
}

fn diversity(pictures: &[Picture]) -> f64 {
    mean(pictures.windows(2).map(|pair| distance(&pair[0], &pair[1])))
}

fn verdict(fid: f64, threshold: f64, novelty: f64, variety: f64) -> BatchVerdict {
    if novelty < MIN_NOVELTY {
        BatchVerdict::Copies
    } else if variety < MIN_VARIETY {
        BatchVerdict::Collapsed
    } else if fid > threshold {
        BatchVerdict::TooFar
    } else {
        BatchVerdict::Accepted
    }
}

impl FlameStudy<'_> {
    async fn extract_features(&self, pictures: &[Picture]) -> Matrix {
        let extracted = features(self.run.host, self.settings.network, pictures).await;
        self.run.completed(self.settings.feature_extraction);
        extracted
    }

    /// `None` for fewer than four frames, which cannot make two sets with a spread.
    pub async fn fid_reference(&self, name: &str, frames: &[usize]) -> Option<FidReference> {
        let count = self.settings.fid_samples.min(frames.len() / 2);
        if count < 2 {
            self.run.skipped(self.settings.feature_extraction.times(2));
            return None;
        }
        let mut frames = frames.to_vec();
        frames.shuffle(&mut stream(self.run.seed(name), "yardstick"));
        let others = self.extract_features(&self.data.frames.pictures(&frames[count..2 * count])).await;
        frames.truncate(count);
        let features = self.extract_features(&self.data.frames.pictures(&frames)).await;
        Some(FidReference { floor: fid(&features, &others), frames, features })
    }

    /// FID and KID, of as many of the pictures as the reference has frames.
    pub async fn distances(&self, fid_reference: &FidReference, pictures: &[Picture]) -> (f64, f64) {
        let features = self.extract_features(&pictures[..fid_reference.count()]).await;
        (fid(&fid_reference.features, &features), kid(&fid_reference.features, &features))
    }

    /// `training` is every frame that the GAN has seen, any of which it might copy.
    pub async fn score_batch(
        &self,
        fid_reference: &FidReference,
        training: &[usize],
        class: u32,
        step: u32,
        mut pictures: Vec<Picture>,
    ) -> Batch {
        let (fid, kid) = self.distances(fid_reference, &pictures).await;
        let real = |frame: usize| &self.data.frames.samples[frame].picture;
        let nearest = |picture: &Picture, itself: Option<usize>| {
            let others = training.iter().filter(|&&frame| Some(frame) != itself);
            let distances = others.map(|&frame| (distance(picture, real(frame)), frame));
            distances.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a yardstick means four frames")
        };
        let scored = &pictures[..fid_reference.count()];
        let neighbours: Vec<(f64, usize)> = scored.iter().map(|picture| nearest(picture, None)).collect();
        let among_real =
            median(fid_reference.frames.iter().map(|&frame| nearest(real(frame), Some(frame)).0).collect());
        // Copies were removed, so no two real frames are at distance 0.
        let novelty = median(neighbours.iter().map(|neighbour| neighbour.0).collect()) / among_real;
        let variety = diversity(scored) / diversity(&self.data.frames.pictures(&fid_reference.frames));
        let shown = scored.iter().zip(&neighbours).take(IMAGES_SHOWN).map(|(picture, &(_, frame))| GeneratedImage {
            picture: png(picture),
            nearest_picture: png(real(frame)),
            nearest: self.data.reference(frame),
        });
        let shown = shown.collect();
        let (floor, count) = (fid_reference.floor, fid_reference.count() as u32);
        let threshold = self.settings.fid_threshold.unwrap_or(THRESHOLD_IN_FLOORS * floor);
        let verdict = verdict(fid, threshold, novelty, variety);
        pictures.retain(|_| verdict == BatchVerdict::Accepted);
        Batch {
            score: BatchScore { class, step, count, fid, kid, floor, threshold, novelty, variety, verdict },
            shown,
            pictures,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_low_fid_does_not_save_a_batch_that_copies_or_has_collapsed() {
        assert_eq!(verdict(1.0, 5.0, 0.1, 1.0), BatchVerdict::Copies);
        assert_eq!(verdict(1.0, 5.0, 1.0, 0.1), BatchVerdict::Collapsed);
        assert_eq!(verdict(6.0, 5.0, 1.0, 1.0), BatchVerdict::TooFar);
        assert_eq!(verdict(1.0, 5.0, 1.0, 1.0), BatchVerdict::Accepted);
    }
}
