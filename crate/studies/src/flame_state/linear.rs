//! The quick classifiers: logistic heads on the principal components of pixels, and of MobileNet features.

use emberlens_data::split::Fold;
use emberlens_protocol::flame::{self, MemberKind};
use emberlens_protocol::{Error, Result, SIDE, Stage};
use emberlens_stats::Matrix;
use emberlens_stats::pca::Pca;
use futures::future::join_all;
use serde::{Deserialize, Serialize};

use super::blend::{Blend, LabelledFrames, Vote};
use super::frames::Frames;
use super::heads::{Head, HeadSearch, View};
use super::tasks::FitPca;
use super::{FlameStudy, thinned};
use crate::Sample;
use crate::evaluation::{Evaluation, Scheme};
use crate::job::submit;
use crate::progress::Work;

const HALF: usize = SIDE / 2;
/// Enough frames to find the leading components.
pub const MAX_COMPONENT_ROWS: usize = 1000;
pub const QUICK_WORK: Work = Work { stage: Stage::Prepare, count: 1, cost: 200.0 };

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Linear {
    pub kind: MemberKind,
    pub pca: Pca,
    pub heads: Vec<Head>,
}

/// The inputs a row, and the components kept of them.
pub fn shape(kind: MemberKind) -> (usize, usize) {
    match kind {
        MemberKind::Components => (HALF * HALF * 3, 20),
        _ => (emberlens_protocol::FeatureNetwork::Mobilenet.width(), 48),
    }
}

pub fn inputs<'a>(kind: MemberKind, samples: impl IntoIterator<Item = &'a Sample>) -> Matrix {
    let halved = |sample: &Sample| {
        let mut halved = vec![0.0f32; HALF * HALF * 3];
        for (pixel, rgb) in sample.picture.rgb().chunks_exact(3).enumerate() {
            let target = &mut halved[3 * (pixel / SIDE / 2 * HALF + pixel % SIDE / 2)..][..3];
            target.iter_mut().zip(rgb).for_each(|(sum, &value)| *sum += f32::from(value) / (4.0 * 255.0));
        }
        // Flicker and noise grow with brightness. The root evens them out, so a flame's dim outline counts too.
        halved.into_iter().map(f32::sqrt).collect::<Vec<_>>()
    };
    match kind {
        MemberKind::Components => Matrix::from_rows(shape(kind).0, samples.into_iter().map(halved)),
        _ => Matrix::from_rows(shape(kind).0, samples.into_iter().map(|sample| &sample.features)),
    }
}

pub fn scores(kind: MemberKind, pca: &Pca, samples: &[Sample]) -> Matrix {
    let values = samples.chunks(256).flat_map(|samples| pca.project(inputs(kind, samples)).values);
    Matrix { columns: pca.components(), values: values.collect() }
}

impl Linear {
    pub fn votes(&self, frames: &Frames, targets: &[usize]) -> Vec<Vote> {
        let scores = scores(self.kind, &self.pca, &frames.samples);
        self.heads.iter().map(|head| self.vote(head, head.probabilities(&scores, &frames.windows, targets))).collect()
    }

    fn vote(&self, head: &Head, probabilities: Matrix) -> Vote {
        Vote { kind: self.kind, uses_past: head.view != View::Frame, probabilities }
    }

    /// Whether its parts fit together, which a file need not guarantee.
    pub fn is_sound(&self, classes: usize) -> bool {
        let fits = |head: &Head| head.logistic.is_valid_for(head.view.width(self.pca.components()), classes);
        self.pca.is_valid_for(shape(self.kind).0) && !self.heads.is_empty() && self.heads.iter().all(fits)
    }
}

/// The training side of a split, with its own validation folds and the quick classifiers fitted on all of it.
pub struct TrainingSide {
    pub name: String,
    pub fold: Fold,
    pub inner: Evaluation,
    /// The validation folds' frames, end to end.
    pub validated: Vec<usize>,
    pub linear: Vec<Linear>,
    /// Each head's vote on the `validated` frames.
    pub votes: Vec<Vote>,
    pub blend: Blend,
}

impl TrainingSide {
    /// The one validation fold that there is time to train networks for.
    pub fn last_fold(&self) -> &Fold {
        self.inner.folds().last().expect("a split has a fold")
    }

    pub fn votes_on_last_fold(&self) -> Vec<Vote> {
        let rows = self.validated.len() - self.last_fold().test.len()..self.validated.len();
        self.votes.iter().map(|vote| Vote { probabilities: vote.probabilities.select(rows.clone()), ..*vote }).collect()
    }
}

impl FlameStudy<'_> {
    pub async fn fit_side(&self, name: String, fold: Fold) -> Result<TrainingSide> {
        let Self { run, data, settings } = *self;
        let inner =
            data.split(&fold.train, settings.split, Scheme::KFold(settings.preset.validation_parts), run.seed(&name));
        if inner.folds().iter().any(|fold| fold.train.is_empty()) {
            return Err(Error::Flame(flame::Error::TooFewGroups {
                class: data.classes[data.class(fold.train[0])].clone(),
            }));
        }
        let validated: Vec<usize> = inner.folds().iter().flat_map(|fold| fold.test.clone()).collect();
        let fitted = join_all(settings.linear_kinds.iter().map(|&kind| self.fit_linear(kind, &fold, &inner))).await;
        let (linear, votes): (Vec<Linear>, Vec<Vec<Vote>>) = fitted.into_iter().unzip();
        let votes = votes.concat();
        let blend = Blend::fit(&votes, &LabelledFrames { data, frames: &validated, units: inner.units() });
        Ok(TrainingSide { name, fold, inner, validated, linear, votes, blend })
    }

    async fn fit_linear(&self, kind: MemberKind, fold: &Fold, inner: &Evaluation) -> (Linear, Vec<Vote>) {
        let (host, data) = (self.run.host, self.data);
        let rows =
            inputs(kind, thinned(&fold.train, MAX_COMPONENT_ROWS).iter().map(|&frame| &data.frames.samples[frame]));
        let pca = submit(host, FitPca { rows, components: shape(kind).1 }).await;
        let search = HeadSearch {
            scores: scores(kind, &pca, &data.frames.samples),
            truth: (0..data.frames.samples.len()).map(|frame| data.class(frame)).collect(),
            classes: data.classes.len(),
            windows: data.frames.windows.clone(),
            train: fold.train.clone(),
            hidden: fold.test.clone(),
            folds: inner.folds().iter().map(|fold| (fold.train.clone(), fold.test.clone())).collect(),
        };
        let found = submit(host, search).await;
        let linear = Linear { kind, pca, heads: found.iter().map(|found| found.head.clone()).collect() };
        let votes = found.into_iter().map(|found| linear.vote(&found.head, found.validation)).collect();
        self.run.completed(QUICK_WORK);
        (linear, votes)
    }
}
