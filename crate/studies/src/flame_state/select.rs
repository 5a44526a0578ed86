//! Judges a generated batch against the real frames of its class.

use emberlens_data::frame::{distance, png};
use emberlens_data::random::stream;
use emberlens_protocol::{BatchScore, GeneratedImage, Picture, Verdict};
use emberlens_stats::Matrix;
use emberlens_stats::distance::{fid, kid};
use emberlens_stats::scores::{mean, median};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::Study;
use crate::Host;
use crate::job::networks::features;

/// The default threshold, in floors.
const FLOORS_ALLOWED: f64 = 5.0;
const LEAST_NOVELTY: f64 = 0.5;
const LEAST_VARIETY: f64 = 0.5;
const IMAGES_SHOWN: usize = 8;

/// Real frames to measure FID against.
pub struct Yardstick {
    frames: Vec<usize>,
    features: Matrix,
    /// Their FID from as many other real frames.
    pub floor: f64,
}

impl Yardstick {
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

fn spread(pictures: &[Picture]) -> f64 {
    mean(pictures.windows(2).map(|pair| distance(&pair[0], &pair[1])))
}

fn verdict(fid: f64, threshold: f64, novelty: f64, variety: f64) -> Verdict {
    if novelty < LEAST_NOVELTY {
        Verdict::Copies
    } else if variety < LEAST_VARIETY {
        Verdict::Collapsed
    } else if fid > threshold {
        Verdict::TooFar
    } else {
        Verdict::Accepted
    }
}

impl<H: Host> Study<'_, H> {
    async fn describe(&self, pictures: &[Picture]) -> Matrix {
        let described = features(self.run.host, self.settings.network, pictures).await;
        self.run.did(self.settings.describing);
        described
    }

    /// `None` for fewer than four frames, which cannot make two sets with a spread.
    pub async fn yardstick(&self, name: &str, frames: &[usize]) -> Option<Yardstick> {
        let count = self.settings.fid_count.min(frames.len() / 2);
        if count < 2 {
            self.run.skipped(self.settings.describing.times(2));
            return None;
        }
        let mut frames = frames.to_vec();
        frames.shuffle(&mut stream(self.run.seed(name), "yardstick"));
        let others = self.describe(&self.data.frames.pictures(&frames[count..2 * count])).await;
        frames.truncate(count);
        let features = self.describe(&self.data.frames.pictures(&frames)).await;
        Some(Yardstick { floor: fid(&features, &others), frames, features })
    }

    /// FID and KID, of as many of the pictures as the yardstick has frames.
    pub async fn distances(&self, yardstick: &Yardstick, pictures: &[Picture]) -> (f64, f64) {
        let features = self.describe(&pictures[..yardstick.count()]).await;
        (fid(&yardstick.features, &features), kid(&yardstick.features, &features))
    }

    /// `training` is every frame that the GAN has seen, any of which it might copy.
    pub async fn judge(
        &self,
        yardstick: &Yardstick,
        training: &[usize],
        class: u32,
        step: u32,
        mut pictures: Vec<Picture>,
    ) -> Batch {
        let (fid, kid) = self.distances(yardstick, &pictures).await;
        let real = |frame: usize| &self.data.frames.samples[frame].picture;
        let nearest = |picture: &Picture, itself: Option<usize>| {
            let others = training.iter().filter(|&&frame| Some(frame) != itself);
            let distances = others.map(|&frame| (distance(picture, real(frame)), frame));
            distances.min_by(|a, b| a.0.total_cmp(&b.0)).expect("a yardstick means four frames")
        };
        let judged = &pictures[..yardstick.count()];
        let neighbours: Vec<(f64, usize)> = judged.iter().map(|picture| nearest(picture, None)).collect();
        let among_real = median(yardstick.frames.iter().map(|&frame| nearest(real(frame), Some(frame)).0).collect());
        // Copies were removed, so no two real frames are at distance 0.
        let novelty = median(neighbours.iter().map(|neighbour| neighbour.0).collect()) / among_real;
        let variety = spread(judged) / spread(&self.data.frames.pictures(&yardstick.frames));
        let shown = judged.iter().zip(&neighbours).take(IMAGES_SHOWN).map(|(picture, &(_, frame))| GeneratedImage {
            picture: png(picture),
            nearest_picture: png(real(frame)),
            nearest: self.data.reference(frame),
        });
        let shown = shown.collect();
        let (floor, count) = (yardstick.floor, yardstick.count() as u32);
        let threshold = self.settings.fid_threshold.unwrap_or(FLOORS_ALLOWED * floor);
        let verdict = verdict(fid, threshold, novelty, variety);
        pictures.retain(|_| verdict == Verdict::Accepted);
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
        assert_eq!(verdict(1.0, 5.0, 0.1, 1.0), Verdict::Copies);
        assert_eq!(verdict(1.0, 5.0, 1.0, 0.1), Verdict::Collapsed);
        assert_eq!(verdict(6.0, 5.0, 1.0, 1.0), Verdict::TooFar);
        assert_eq!(verdict(1.0, 5.0, 1.0, 1.0), Verdict::Accepted);
    }
}
