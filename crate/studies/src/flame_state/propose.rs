//! Labels for the unlabelled frames, from the labelled ones that they look like and lie beside.

use emberlens_ordering::argmax;
use emberlens_protocol::flame::{MemberKind, Proposal};
use emberlens_protocol::{Result, SourceInfo};
use emberlens_stats::logistic::Logistic;
use emberlens_stats::pca::Pca;
use emberlens_stats::{Matrix, chain};

use super::dataset::{check_class_count, number_classes};
use super::linear::{MAX_COMPONENT_ROWS, inputs, scores, shape};
use super::{heads, thinned};
use crate::Sample;

/// A few labels cannot choose a penalty, so it is the middle one of those that training tries.
const PENALTY: f64 = heads::PENALTIES[2];
/// Neighbouring frames repeat each other's evidence, so each counts by this power of it.
const NOVELTY: f32 = 0.5;
/// Until the labels say otherwise, a state is taken to last this many frames.
const USUAL_STRETCH: f32 = 50.0;

/// Each frame's probabilities by its looks alone. The components draw on the unlabelled frames too.
fn by_looks(samples: &[Sample], truth: &[Option<usize>], classes: usize) -> Matrix {
    let labelled = Vec::from_iter(truth.iter().enumerate().filter_map(|(frame, class)| Some((frame, (*class)?))));
    // Thinned class by class, so that a state with one label keeps it.
    let of_class = |class: usize| Vec::from_iter(labelled.iter().copied().filter(|pair| pair.1 == class));
    let (frames, known): (Vec<usize>, Vec<usize>) =
        (0..classes).flat_map(|class| thinned(&of_class(class), heads::MAX_ROWS / classes)).unzip();
    let spread = thinned(&Vec::from_iter(samples), MAX_COMPONENT_ROWS);
    let [mut looks, other] = [MemberKind::Pretrained, MemberKind::Components].map(|kind| {
        let scores = scores(kind, &Pca::fit(inputs(kind, spread.iter().copied()), shape(kind).1), samples);
        Logistic::fit_path(scores.select(frames.iter().copied()), &known, classes, &[PENALTY])[0].probabilities(scores)
    });
    looks.values.iter_mut().zip(other.values).for_each(|(share, other)| *share = share.midpoint(other));
    looks
}

/// How often the state changes from one frame to the next, going by the labelled frames of each recording.
fn change_rate(recordings: &[&[Option<usize>]]) -> f32 {
    let (mut changes, mut elapsed) = (1.0, USUAL_STRETCH);
    for truth in recordings {
        let known = Vec::from_iter(truth.iter().enumerate().filter(|(_, class)| class.is_some()));
        for pair in known.windows(2) {
            changes += f32::from(pair[0].1 != pair[1].1);
            elapsed += (pair[1].0 - pair[0].0) as f32;
        }
    }
    changes / elapsed
}

/// One for each unlabelled frame, the least certain first. `samples` holds the sources' frames, end to end.
pub fn propose(sources: &[SourceInfo], samples: &[Sample]) -> Result<Vec<Proposal>> {
    let labels = sources.iter().flat_map(|source| (0..source.frames.len()).map(|frame| source.label_of(frame)));
    let (classes, truth) = number_classes(&Vec::from_iter(labels));
    check_class_count(&classes)?;
    let mut evidence = by_looks(samples, &truth, classes.len());
    for (row, known) in evidence.rows_mut().zip(&truth) {
        for (class, share) in row.iter_mut().enumerate() {
            *share = known.map_or(share.powf(NOVELTY), |known| f32::from(known == class));
        }
    }
    let mut rest = truth.as_slice();
    let recordings = Vec::from_iter(sources.iter().filter_map(|source| rest.split_off(..source.frames.len())));
    let (change, mut first, mut proposals) = (change_rate(&recordings), 0, Vec::new());
    for (source, truth) in (0..).zip(recordings) {
        let posteriors = chain::smooth(&evidence.select(first..first + truth.len()), change);
        for ((frame, belief), _) in (0..).zip(posteriors.rows()).zip(truth).filter(|(_, known)| known.is_none()) {
            let class = argmax(belief);
            proposals.push(Proposal { source, frame, label: classes[class].clone(), certainty: belief[class] });
        }
        first += truth.len();
    }
    proposals.sort_by(|first, second| first.certainty.total_cmp(&second.certainty));
    Ok(proposals)
}
