//! The blend of linear heads and a CNN that both scores test frames and predicts new ones.

use emberlens_neural::Weights;
use emberlens_protocol::flame::MemberKind;

use emberlens_stats::Matrix;

use super::blend::{Blend, Vote};
use super::frames::Frames;
use super::linear::Linear;
use crate::Host;
use crate::job::networks::classify;

/// The blend's votes are each linear head in order, then those of [`cnn_votes`] if there is a CNN.
#[derive(Clone)]
pub struct Classifier {
    pub classes: usize,
    pub linear: Vec<Linear>,
    pub cnn: Option<Weights>,
    pub blend: Blend,
}

impl Classifier {
    pub async fn probabilities(&self, host: &dyn Host, frames: &Frames, targets: &[usize]) -> Matrix {
        let mut votes: Vec<Vote> = self.linear.iter().flat_map(|linear| linear.votes(frames, targets)).collect();
        if let Some(cnn) = &self.cnn {
            votes.extend(cnn_votes(host, cnn, self.classes, frames, targets, &[]).await);
        }
        self.blend.mix(&votes, targets.iter().map(|&frame| frames.windows.has_past(frame)))
    }
}

/// The CNN on each frame alone and, if frames have a past, its mean over their windows.
pub async fn cnn_votes(
    host: &dyn Host,
    cnn: &Weights,
    classes: usize,
    frames: &Frames,
    targets: &[usize],
    hidden: &[usize],
) -> Vec<Vote> {
    let mut needed: Vec<usize> = targets.iter().flat_map(|&frame| frames.windows.of(frame, hidden)).collect();
    needed.sort_unstable();
    needed.dedup();
    let all = classify(host, cnn, classes, &frames.pictures(&needed)).await;
    let row_of = |frame: usize| needed.partition_point(|&earlier| earlier < frame);
    let alone = all.select(targets.iter().map(|&frame| row_of(frame)));
    let averaged = (frames.windows.longest() > 0).then(|| {
        let means =
            targets.iter().flat_map(|&frame| all.select(frames.windows.of(frame, hidden).map(row_of)).column_means());
        Matrix { columns: classes, values: means.map(|mean| mean as f32).collect() }
    });
    let votes = [alone].into_iter().chain(averaged).zip([false, true]);
    votes.map(|(probabilities, uses_past)| Vote { kind: MemberKind::Cnn, uses_past, probabilities }).collect()
}
