//! The emission-risk study's messages.

use serde::{Deserialize, Serialize};

use crate::error::StudyError;
use crate::recipe::StudySettings;
use crate::report::StudyReport;
use crate::{
    Backend, Bounded, DataKind, Health, HealthSummary, LabelKind, MediaUse, Recipe, RowOrder, Stretch, StudyInputs,
    TestScore, Unfit,
};

pub(crate) const INPUTS: StudyInputs = StudyInputs {
    media: MediaUse::Unused,
    labels: LabelKind::TargetColumn { is_numeric: false },
    suggested_for: &[DataKind::LabResults],
};

pub const MOST_LEVELS: usize = 9;
/// Three folds, with a row to learn from in each.
pub const FEWEST_ROWS: usize = 6;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// Where a concentration passes from one level to the next. A value on a limit belongs to the higher level.
    pub limits: Option<Vec<f64>>,
    /// The class to warn of.
    pub highest: Option<String>,
    pub trees: Option<u32>,
    /// The GAN's learning rate.
    pub learning_rate: Option<f64>,
    /// The GAN is stable once its MMD moves by less than this share of the largest that it has had.
    pub stability: Option<f64>,
    /// The probability of the highest level at which a warning is given.
    pub warning: Option<f64>,
}

impl StudySettings for Settings {
    fn ranges(&self) -> Vec<Bounded> {
        let most = (MOST_LEVELS - 1) as f64;
        let limits = self.limits.iter().flatten().map(|&limit| ("risk.limits", Some(limit), f64::MIN, f64::MAX));
        [
            ("risk.limits.length", self.limits.as_ref().map(|limits| limits.len() as f64), 1.0, most),
            ("risk.trees", self.trees.map(f64::from), 1.0, 2000.0),
            ("risk.learningRate", self.learning_rate, 1e-6, 1.0),
            ("risk.stability", self.stability, 0.0, 1.0),
            ("risk.warning", self.warning, 0.0, 1.0),
        ]
        .into_iter()
        .chain(limits)
        .collect()
    }

    fn with_run_settings_of(self, other: Self) -> Self {
        Self { limits: self.limits, highest: self.highest, ..other }
    }

    fn forget_target(&mut self) {
        (self.limits, self.highest) = (None, None);
    }
}

/// The classes that a target gives.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Levels {
    /// From low to high, where they have an order.
    pub classes: Vec<String>,
    /// Rows in each.
    pub counts: Vec<u32>,
    /// Empty for a class column.
    pub limits: Vec<f64>,
    pub highest: u32,
}

/// The strategy against class imbalance: which rows the forest is trained on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ImbalanceStrategy {
    RealOnly,
    ClassWeights,
    Smote,
    /// Real and virtual rows, with as many of each level.
    MixedBalanced,
    /// Real and virtual rows, in the real levels' proportions.
    MixedProportional,
    VirtualBalanced,
    VirtualProportional,
    SmoteAndVirtual,
}

impl ImbalanceStrategy {
    pub fn is_virtual(self) -> bool {
        !matches!(self, Self::RealOnly | Self::ClassWeights | Self::Smote)
    }
}

/// One strategy's scores on held-out real rows. Shares run from 0 to 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Trial {
    #[serde(rename = "remedy")]
    pub strategy: ImbalanceStrategy,
    pub accuracy: f64,
    /// The standard deviation of the accuracy between repeats.
    pub deviation: f64,
    /// The mean of the classes' recalls.
    pub balanced_accuracy: f64,
    pub highest_recall: Option<f64>,
    /// Its balanced accuracy minus that of real rows only, and the standard error of that difference.
    pub gain: f64,
    pub gain_error: f64,
    /// Student's 95% quantile, for the number of blocks, groups or rows that were held out.
    #[serde(default = "normal_quantile")]
    pub gain_quantile: f64,
}

/// A report of release 0.1.0 does not tell how many units were held out.
fn normal_quantile() -> f64 {
    1.645
}

impl Trial {
    /// The half-width of the gain's 90% interval.
    pub fn gain_half_width(&self) -> f64 {
        self.gain_quantile * self.gain_error
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub backend: Backend,
    pub recipe: Recipe,
    pub simulated: bool,
    pub target: String,
    pub unit: Option<String>,
    pub inputs: Vec<String>,
    pub left_out: Vec<(String, Unfit)>,
    pub stretches: Vec<Stretch>,
    /// Seconds of log that were averaged for each laboratory result.
    pub window: Option<f64>,
    #[serde(default)]
    pub join: Option<crate::Join>,
    pub levels: Levels,
    pub holdout: Holdout,
    /// The nested cross-validation score: the strategy is chosen inside each fold.
    pub test: TestScore,
    pub balanced_accuracy: f64,
    /// By true class and then by predicted class, summed over the repeats.
    pub confusion: Vec<Vec<u32>>,
    /// A histogram of the held-out probability of the highest level, in bins of 0.01. Each bin counts rows of other
    /// levels, then rows of that level.
    pub warning_counts: Vec<[u32; 2]>,
    pub warning: f64,
    /// Each strategy alone, in the same folds. The first is real rows only.
    pub trials: Vec<Trial>,
    /// What validation chose for the final forest, or what the recipe asked for.
    #[serde(rename = "remedy")]
    pub strategy: ImbalanceStrategy,
    /// Permutation importance: the rise in the held-out Brier score when each input is shuffled.
    pub importance: Vec<f64>,
    pub screening: Option<Screening>,
    /// One for each set of virtual rows that people have judged, in order.
    pub reviews: Vec<Review>,
    pub notes: Vec<crate::Note>,
}

impl StudyReport for Report {}

impl Report {
    /// After a rejection, virtual rows stay out of the forest until a set is accepted.
    pub fn applied_strategy(&self) -> ImbalanceStrategy {
        match (self.strategy, self.reviews.last()) {
            (ImbalanceStrategy::SmoteAndVirtual, Some(Review { accepted: false, .. })) => ImbalanceStrategy::Smote,
            (strategy, Some(Review { accepted: false, .. })) if strategy.is_virtual() => ImbalanceStrategy::RealOnly,
            (strategy, _) => strategy,
        }
    }

    /// The true-positive and false-positive rates of a warning threshold.
    pub fn warned(&self, threshold: f64) -> [f64; 2] {
        let first = (100.0 * threshold).round() as usize;
        [1, 0].map(|side| {
            let from =
                |first| self.warning_counts.iter().skip(first).map(|counts| f64::from(counts[side])).sum::<f64>();
            from(first) / from(0).max(1.0)
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Holdout {
    pub order: RowOrder,
    pub kind: crate::SplitKind,
    pub folds: u32,
    pub repeats: u32,
    /// Distinct rows that were held out.
    pub rows: u32,
}

/// How the final GAN's virtual rows came to be.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Screening {
    /// The MMD between generated and real rows, by step.
    pub curve: Vec<(u32, f64)>,
    /// `None` if the steps ran out first.
    pub stable_at: Option<u32>,
    /// The smallest MMD first. That one is the set under review.
    pub candidates: Vec<Candidate>,
    pub rows: u32,
    pub points: Vec<Point>,
    /// For each input that is a number.
    pub overlays: Vec<Overlay>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    /// The step at which its generator was kept.
    pub step: u32,
    pub set: u32,
    pub mmd: f64,
}

/// A row on the review's two maps.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub class: u32,
    pub real: bool,
    pub pca: [f32; 2],
    pub tsne: [f32; 2],
}

/// The shares of real and of virtual rows in each bin of one input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overlay {
    pub input: u32,
    pub low: f64,
    pub high: f64,
    pub real: Vec<f32>,
    pub generated: Vec<f32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Review {
    pub reviewers: Vec<Reviewer>,
    pub threshold: f64,
    pub accepted: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reviewer {
    pub name: String,
    pub weight: f64,
    /// Out of 100: the PCA map, the t-SNE map and the densities.
    pub scores: [f64; 3],
}

impl Review {
    /// `None` until someone with any weight has scored.
    pub fn mean(&self) -> Option<f64> {
        let weight: f64 = self.reviewers.iter().map(|reviewer| reviewer.weight).sum();
        let total = self.reviewers.iter().map(|reviewer| reviewer.weight * reviewer.scores.iter().sum::<f64>());
        (weight > 0.0).then(|| total.sum::<f64>() / (3.0 * weight))
    }

    pub fn passes(&self) -> bool {
        self.mean().is_some_and(|mean| mean >= self.threshold - 1e-9)
    }
}

/// The paper's comparisons. Each series varies one setting of real and balanced virtual rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    pub holdout: Holdout,
    #[serde(rename = "remedies")]
    pub strategies: Vec<Trial>,
    /// By the number of virtual rows, as a multiple of the default.
    pub amounts: Vec<(f64, Trial)>,
    pub batches: Vec<(f64, Trial)>,
    pub learning_rates: Vec<(f64, Trial)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    /// The index of its table, and of its row there.
    pub file: u32,
    pub row: u32,
    pub health: Health,
    /// `None`, with no probabilities, where the status allows no answer.
    pub class: Option<u32>,
    pub probabilities: Vec<f32>,
    pub warning: bool,
    /// The inputs that added most to the probability of its class.
    pub drivers: Vec<Driver>,
    /// The inputs that lie outside the training range.
    pub outside: Vec<u32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Driver {
    pub input: u32,
    /// `None` where the cell is missing.
    pub value: Option<String>,
    pub share: f32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    Prepared {
        levels: Levels,
        holdout: Holdout,
    },
    Mmd {
        step: u32,
        mmd: f64,
        stable: bool,
    },
    /// Trees of the final forest.
    Trees {
        grown: u32,
        trees: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Note {
    /// A concentration was cut into levels at limits that nobody chose.
    DefaultLimits,
    RareClass {
        class: String,
        rows: u32,
    },
    /// The table was subsampled to this many rows, and no virtual rows were used.
    Thinned {
        rows: u32,
    },
    /// All of a class lies in one group.
    Untestable {
        class: String,
    },
    /// A wide table was narrowed.
    Screened {
        kept: u32,
        inputs: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Error {
    TooFewRows {
        rows: u32,
    },
    /// Fewer than two classes have two rows each.
    TooFewLevels {
        target: String,
    },
    TooManyLevels {
        target: String,
        classes: u32,
    },
    TooFewRowGroups {
        column: String,
    },
    ReviewBelowThreshold,
}

impl StudyError for Error {}

/// What a run would train on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LevelPreview {
    pub levels: Levels,
    /// At most 2,000 evenly spaced quantiles of a concentration, for its histogram.
    pub values: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Predictions {
    pub rows: Vec<Prediction>,
    /// Over all rows, shown or not.
    pub class_counts: Vec<u32>,
    pub warnings: u32,
    pub health: HealthSummary,
}
