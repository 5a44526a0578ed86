//! Held-out scores, and the one rule by which every study's score is called good or not.

use serde::{Deserialize, Serialize};

/// What was held out whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SplitKind {
    Recordings,
    Groups,
    /// Blocks of time with gaps between them; for images, runs in the order of their names.
    Blocks,
    /// Images with no order: nothing better than a random split exists.
    Images,
    /// Single frames at random though they have an order, which is optimistic.
    Random,
}

/// Measured on real frames that nothing in their fold's model had seen.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TestScore {
    pub accuracy: f64,
    /// A 90% confidence interval that treats each held-out unit, not each frame, as independent.
    pub low: f64,
    pub high: f64,
    /// The accuracy of always guessing the commonest class.
    pub baseline: f64,
    /// A second baseline, for classes that persist in time: the accuracy of guessing the class of the nearest training
    /// sample. A model can reach it from drifting inputs alone.
    #[serde(default)]
    pub nearest_in_time: Option<f64>,
    /// Whether the whole interval lies above both baselines.
    pub beats_baseline: bool,
}

/// How a model compares with the best baseline that needs no inputs, such as the majority class or the mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ScoreVerdict {
    /// Its score is better, over the whole of the score's 90% interval.
    Better,
    /// Its score is better, but chance could explain that.
    Unclear,
    NoBetter,
}

impl ScoreVerdict {
    /// `gain` is the score minus the baseline's, and `least_gain` the lower end of its 90% interval.
    pub fn of(gain: f64, least_gain: f64) -> Self {
        match (gain > 0.0, least_gain > 0.0) {
            (true, true) => Self::Better,
            (true, false) => Self::Unclear,
            (false, _) => Self::NoBetter,
        }
    }
}

impl TestScore {
    pub fn new(accuracy: f64, (low, high): (f64, f64), baseline: f64, nearest_in_time: Option<f64>) -> Self {
        let score = Self { accuracy, low, high, baseline, nearest_in_time, beats_baseline: false };
        Self { beats_baseline: score.verdict() == ScoreVerdict::Better, ..score }
    }

    pub fn verdict(&self) -> ScoreVerdict {
        let guess = self.baseline.max(self.nearest_in_time.unwrap_or(0.0));
        ScoreVerdict::of(self.accuracy - guess, self.low - guess)
    }
}
