//! The soft-sensor study's messages. Values are in the target's own unit, and clock times in seconds since 1970.

use serde::{Deserialize, Serialize};

use crate::error::StudyError;
use crate::recipe::StudySettings;
use crate::report::StudyReport;
use crate::{
    Backend, Bounded, DataKind, Health, LabelKind, MediaUse, Png, Recipe, Sampling, ScoreVerdict, SplitKind,
    StudyInputs, Unfit, class_key, live,
};

pub(crate) const INPUTS: StudyInputs = StudyInputs {
    media: MediaUse::SampledFrames,
    labels: LabelKind::TargetColumn { is_numeric: true },
    suggested_for: &[DataKind::PicturesWithReadings, DataKind::ProcessLog],
};

/// Whatever is `None` is found from the data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// The lookback: how many past time steps of a log a prediction uses.
    pub history: Option<u32>,
    /// The share of the samples that a single split holds out.
    pub test_share: Option<f64>,
    /// Corrects the target to a reference oxygen level. `None` leaves it as measured.
    pub oxygen: Option<Oxygen>,
    /// The log's time at the first frame.
    pub start: Option<f64>,
    /// Seconds from a frame to the analyser's reading of it.
    pub delay: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Oxygen {
    /// The column of oxygen in the dry flue gas, in percent by volume.
    pub column: String,
    pub reference: f64,
}

impl StudySettings for Settings {
    fn ranges(&self) -> Vec<Bounded> {
        vec![
            ("sensor.history", self.history.map(f64::from), 0.0, 1000.0),
            ("sensor.testShare", self.test_share, 0.05, 0.6),
            ("sensor.oxygen.reference", self.oxygen.as_ref().map(|oxygen| oxygen.reference), 0.0, 20.0),
            ("sensor.start", self.start, -1e10, 1e10),
            ("sensor.delay", self.delay, 0.0, 86400.0),
        ]
    }

    fn with_run_settings_of(self, other: Self) -> Self {
        Self { history: other.history, test_share: other.test_share, ..self }
    }
}

impl Settings {
    /// Keeps only the settings that describe the data.
    pub fn without_run_settings(self) -> Self {
        Self { history: None, test_share: None, ..self }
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
    /// The table's columns that the model reads.
    pub inputs: Vec<String>,
    /// Columns that are not inputs by default, and why.
    pub left_out: Vec<(String, Unfit)>,
    /// Empty unless several images make one sample.
    pub bands: Vec<String>,
    /// `None` for a model that reads no images.
    pub sampling: Option<Sampling>,
    pub split: Split,
    pub test: Score,
    /// Half-width of the final model's 90% prediction interval, at an average level and with healthy inputs.
    #[serde(rename = "reach")]
    pub half_width: f64,
    /// The held-out samples.
    pub trace: Trace,
    pub candidates: Vec<Candidate>,
    /// An ablation: the held-out RMSE of each kind of input alone, when there are both images and a table.
    pub alone: Vec<(Evidence, f64)>,
    /// Permutation importance: the rise in held-out RMSE when an input or band is shuffled. The largest comes first.
    pub importance: Vec<(String, f64)>,
    /// Shifts in level between the training period and the held-out one.
    pub drift: Vec<Drift>,
    pub history: Option<History>,
    pub timing: Option<Timing>,
    /// How laboratory results were joined to a log.
    #[serde(default)]
    pub join: Option<crate::Join>,
    pub ensemble: Option<Ensemble>,
    pub notes: Vec<crate::Note>,
}

impl StudyReport for Report {
    fn sampling(&self) -> Option<Sampling> {
        self.sampling
    }

    fn live_output(&self) -> Option<live::Output<'_>> {
        let needs_one_camera = self.sampling.is_some() && self.bands.len() <= 1;
        needs_one_camera.then_some(live::Output::Value { target: &self.target, unit: self.unit.as_deref() })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Split {
    pub kind: SplitKind,
    /// The number of folds, summed over the repeats.
    pub folds: u32,
    pub samples: u32,
    pub test_samples: u32,
    /// Recordings, groups, blocks or single samples held out.
    pub test_units: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Score {
    pub rmse: f64,
    /// A 90% confidence interval for the RMSE, which treats each held-out unit, not each sample, as independent.
    pub low: f64,
    pub high: f64,
    pub mae: f64,
    /// `None` where the readings never vary.
    pub r2: Option<f64>,
    /// A 90% interval for R².
    #[serde(default)]
    pub r2_interval: Option<(f64, f64)>,
    /// The RMSE of always guessing the training mean.
    pub baseline: f64,
    pub baseline_mae: f64,
    pub baseline_r2: Option<f64>,
    /// A second baseline, set when held-out blocks lie between training blocks. A model can reach it from drifting
    /// inputs alone.
    #[serde(default)]
    pub nearest_in_time: Option<NearestInTime>,
    /// Whether the verdict is [`ScoreVerdict::Better`].
    pub beats_baseline: bool,
    /// The share of the readings that lay within their 90% intervals.
    pub coverage: f64,
    pub within_two_percent: f64,
}

/// The score of guessing the nearest training reading in time.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NearestInTime {
    pub rmse: f64,
    /// The lower end of a 90% interval for the skill score: the share of this baseline's squared error that the model
    /// removes.
    pub least_skill: f64,
}

impl Score {
    /// R² compares the model with the held-out readings' own mean. A report of release 0.1.0 has no interval for it,
    /// and says only whether the model beat the training mean.
    pub fn verdict_on_mean(&self) -> ScoreVerdict {
        let r2 = self.r2.unwrap_or(0.0);
        ScoreVerdict::of(r2, self.r2_interval.map_or(if self.beats_baseline { r2 } else { 0.0 }, |(low, _)| low))
    }

    /// The worse of two verdicts: against the mean, and against the nearest reading in time.
    pub fn verdict(&self) -> ScoreVerdict {
        let on_nearest =
            self.nearest_in_time.map(|nearest| ScoreVerdict::of(nearest.rmse - self.rmse, nearest.least_skill));
        self.verdict_on_mean().max(on_nearest.unwrap_or(ScoreVerdict::Better))
    }
}

/// What a run would train on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DataPreview {
    pub target: String,
    pub unit: Option<String>,
    pub bands: Vec<String>,
    pub split: Split,
    pub timing: Option<Timing>,
    pub axis: Axis,
    /// The [`extremes`] of the readings.
    pub readings: Vec<(f64, f64)>,
    pub notes: Vec<crate::Note>,
}

/// Whether a column holds metadata about the files, and so is never the target.
pub fn describes_files(column: &str) -> bool {
    ["file", "sample", "band", "group", "start", "end"].contains(&class_key(column).as_str())
}

/// Min-max decimation: keeps the lowest and highest point of each of `runs` buckets, so that a plot hides no spike.
pub fn extremes(places: &[f64], values: &[f64], runs: usize) -> Vec<(f64, f64)> {
    let known: Vec<usize> = (0..values.len()).filter(|&index| values[index].is_finite()).collect();
    let by_value = |a: &&usize, b: &&usize| values[**a].total_cmp(&values[**b]);
    let ends = known
        .chunks(known.len().div_ceil(runs).max(1))
        .flat_map(|run| [run.iter().min_by(by_value), run.iter().max_by(by_value)]);
    std::collections::BTreeSet::from_iter(ends.flatten())
        .into_iter()
        .map(|&index| (places[index], values[index]))
        .collect()
}

/// What orders the samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    Time,
    Row,
    #[default]
    Sample,
}

/// Readings and predictions along an axis, in its order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub axis: Axis,
    pub places: Vec<f64>,
    pub measured: Vec<f64>,
    pub predicted: Vec<f64>,
    #[serde(rename = "reach")]
    pub half_width: Vec<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    Images,
    Table,
    Both,
}

/// A regression method. Those on images feed their features to an LSSVR, unless the name says ridge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    Mean,
    Ridge,
    Lssvr,
    /// Fitted to a logarithm of the target.
    LogLssvr,
    /// Fitted beside a slow drift in time, which its predictions leave out.
    DetrendedLssvr,
    Forest,
    GreyRatios,
    ComponentsRidge,
    Components,
    /// Non-negative matrix factorisation (NMF), with texture features.
    Parts,
    Pretrained,
    Boltzmann,
    /// Principal components beside the table's columns.
    Joint,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Candidate {
    pub method: Method,
    /// Its weight in the final blend, chosen on validation data.
    pub weight: f64,
    pub validation_rmse: f64,
    /// The test RMSE, which plays no part in model selection.
    pub rmse: f64,
}

/// A column, or a band's brightness, whose level has moved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Drift {
    pub name: String,
    pub before: f64,
    pub after: f64,
    /// The change in the mean, in standard deviations of the training period.
    pub shift: f64,
}

/// The model's lookback window in a log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct History {
    pub rows: u32,
    /// The time step between rows.
    pub seconds: Option<f64>,
    /// Inputs that clearly lead the target, each with its lag in rows.
    pub delays: Vec<(String, u32)>,
}

/// How frames were joined to a log.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Timing {
    pub start: f64,
    pub delay: f64,
    pub start_estimated: bool,
    pub delay_estimated: bool,
}

/// The Boltzmann machines behind the final model.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ensemble {
    pub members: Vec<Member>,
    /// The filters of the member with the largest weight. Each picture has its bands side by side.
    pub filters: Vec<Png>,
    /// Samples, each with its reconstruction.
    pub reconstructions: Vec<(Png, Png)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub epochs: u32,
    pub weight: f64,
    pub validation_rmse: f64,
}

/// The stability study: machines from several seeds, each at the same training lengths.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub seeds: Vec<Vec<Member>>,
    pub simulated: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Event {
    Prepared(Split),
    /// A candidate for the final model, with its validation RMSE.
    Validated(Method, f64),
    Ensemble(Ensemble),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Note {
    /// A sample that was left out.
    LeftOut(Error),
    /// Samples with equal readings were taken to be one operating condition.
    Conditions {
        count: u32,
    },
    RoughInterval {
        units: u32,
    },
    Spikes {
        readings: u32,
    },
    /// Held-out or new samples with an input outside the training range.
    Outside {
        samples: u32,
    },
    Thinned {
        samples: u32,
    },
    /// Rows in shutdowns, calibrations or frozen stretches, which were left out.
    Stretches {
        rows: u32,
    },
    Corrected {
        reference: f64,
    },
    /// Rows whose oxygen is missing or as high as that of air.
    NoOxygen {
        rows: u32,
    },
    /// Frames at a time for which the log has no row or no reading.
    Unjoined {
        frames: u32,
    },
    /// No start time made the pictures follow the log clearly.
    WeakJoin,
    /// New rows too near the start of their log to have the past that the model draws on.
    ShortHistory {
        rows: u32,
    },
    /// The model can use images and a table, and was given only this.
    Only(Evidence),
    /// Counts of held-out samples: `substituted` had an important input imputed, `unanswered` got no prediction, and
    /// `unscored` are the unanswered ones that the score leaves out.
    HeldOutFaults {
        held_out: u32,
        substituted: u32,
        unanswered: u32,
        unscored: u32,
    },
    /// A wide table was narrowed.
    Screened {
        kept: u32,
        inputs: u32,
    },
    /// The interval's width depends on the level.
    WidthByLevel,
    /// New readings cannot be corrected to the reference oxygen level, so they cannot be scored.
    NoOxygenColumn {
        column: String,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Error {
    TooFewSamples {
        samples: u32,
        least: u32,
    },
    ConstantTarget {
        target: String,
    },
    MissingBand {
        sample: String,
        band: String,
    },
    RepeatedBand {
        sample: String,
        band: String,
    },
    /// An image whose band neither a table nor its name tells.
    UnknownBand {
        file: String,
        bands: Vec<String>,
    },
    MissingReading {
        sample: String,
    },
    ConflictingReadings {
        sample: String,
    },
    /// Images with neither a table that names them nor a log with times.
    NoReadings,
    /// A still image with no time, beside a log.
    NoClock {
        file: String,
    },
    NoOverlap,
    /// Every sample is of the same group.
    OneGroup,
    /// New files are not of the kind that the model reads.
    Needs(Evidence),
}

impl StudyError for Error {}

/// One image, video frame or table row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// Indexes the assessment's files.
    pub file: u32,
    pub row: Option<u32>,
    /// A video frame's number and its seconds.
    pub frame: Option<(u32, f64)>,
    /// The sample's name, when several images make one sample.
    pub sample: Option<String>,
    /// Its position on the assessment's axis.
    pub place: f64,
    /// The prediction and the half-width of its 90% interval. `None` where the status allows no answer.
    pub value: Option<(f64, f64)>,
    pub health: Health,
    pub measured: Option<f64>,
    /// The inputs and bands that lie outside their training range, and the target if the value does.
    pub outside: Vec<String>,
}

/// A model's predictions for new files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Assessment {
    pub files: Vec<String>,
    pub axis: Axis,
    /// In the order of the files, and of the rows or frames in each.
    pub estimates: Vec<Estimate>,
    /// The typical half-width of the 90% interval, for the kind of input that was given.
    #[serde(rename = "reach")]
    pub half_width: f64,
    /// Set when the files hold measured values too.
    pub score: Option<Score>,
    pub drift: Vec<Drift>,
    pub notes: Vec<crate::Note>,
    pub simulated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Example {
    Radicals,
    Boiler,
}
