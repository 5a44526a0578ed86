//! The soft-sensor study's messages. Values are in the target's own unit, and clock times in seconds since 1970.

use serde::{Deserialize, Serialize};

use crate::report::StudyReport;
use crate::{
    Backend, Bounded, DataKind, Health, LabelKind, MediaUse, Png, Recipe, Sampling, ScoreVerdict, SplitKind,
    StudyInputs, Unfit, class_key, live,
};

pub(crate) const INPUTS: StudyInputs = StudyInputs {
    media: MediaUse::SampledFrames,
    labels: LabelKind::TargetColumn,
    suggested_for: &[DataKind::PicturesWithReadings, DataKind::ProcessLog],
};

/// Whatever is `None` is found from the data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// How many time steps of a log's past a prediction draws on.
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
    /// Of the oxygen in the dry flue gas, in percent by volume.
    pub column: String,
    pub reference: f64,
}

impl Settings {
    /// Only what describes the data.
    pub fn without_run_settings(self) -> Self {
        Self { history: None, test_share: None, ..self }
    }

    pub(crate) fn ranges(&self) -> Vec<Bounded> {
        vec![
            ("sensor.history", self.history.map(f64::from), 0.0, 1000.0),
            ("sensor.testShare", self.test_share, 0.05, 0.6),
            ("sensor.oxygen.reference", self.oxygen.as_ref().map(|oxygen| oxygen.reference), 0.0, 20.0),
            ("sensor.start", self.start, -1e10, 1e10),
            ("sensor.delay", self.delay, 0.0, 86400.0),
        ]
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
    /// How far the final model's 90% interval reaches to either side, at an average level and with healthy inputs.
    pub reach: f64,
    /// The held-out samples.
    pub trace: Trace,
    pub candidates: Vec<Candidate>,
    /// Each kind of input's held-out RMSE, where there are images and a table.
    pub alone: Vec<(Evidence, f64)>,
    /// For each input or band, the rise in the held-out RMSE when it is shuffled; the largest first.
    pub importance: Vec<(String, f64)>,
    /// From the training period to the held-out one.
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
    /// Over all repeats.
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
    /// A 90% interval for the RMSE that treats each unit, not each sample, as one draw.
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
    /// Where blocks of time were held out from between others. Inputs that only drift can tell a model this much.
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
    /// The lower end of a 90% interval for the share of its squared error that the model removes.
    pub least_skill: f64,
}

impl Score {
    /// R² is the lead over the held-out readings' own mean. A report of release 0.1.0 has no interval for it, and says
    /// only whether the model beat the training mean.
    pub fn verdict_on_mean(&self) -> ScoreVerdict {
        let r2 = self.r2.unwrap_or(0.0);
        ScoreVerdict::of(r2, self.r2_interval.map_or(if self.beats_baseline { r2 } else { 0.0 }, |(low, _)| low))
    }

    /// The worse of those against the mean and against the nearest reading.
    pub fn verdict(&self) -> ScoreVerdict {
        let on_nearest =
            self.nearest_in_time.map(|nearest| ScoreVerdict::of(nearest.rmse - self.rmse, nearest.least_skill));
        self.verdict_on_mean().max(on_nearest.unwrap_or(ScoreVerdict::Better))
    }
}

/// What a run would train on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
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

/// Whether a column of a table of readings tells of the files, and so is never the target.
pub fn describes_files(column: &str) -> bool {
    ["file", "sample", "band", "group", "start", "end"].contains(&class_key(column).as_str())
}

/// The lowest and the highest point of each of so many runs, in order: a line through them hides no spike.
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
    pub reach: Vec<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    Images,
    Table,
    Both,
}

/// Those on images feed their features to an LSSVR, unless they are named for ridge.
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
    /// A non-negative factorisation, with texture.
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
    /// Its share of the final model, which validation set.
    pub weight: f64,
    pub validation_rmse: f64,
    /// On the held-out samples. Nothing was chosen by it.
    pub rmse: f64,
}

/// A column, or a band's brightness, whose level has moved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Drift {
    pub name: String,
    pub before: f64,
    pub after: f64,
    /// In standard deviations of the training period.
    pub shift: f64,
}

/// The past of a log that the model draws on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct History {
    pub rows: u32,
    /// From one row to the next.
    pub seconds: Option<f64>,
    /// Inputs that the target clearly follows, and by how many rows.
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
    /// Of the heaviest member. Each picture has its bands side by side.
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
    /// Of the held-out samples, those with an estimated input that matters, those that the model gives no value for, and
    /// those of the latter that the score leaves out.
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

/// One image, video frame or table row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// Indexes the assessment's files.
    pub file: u32,
    pub row: Option<u32>,
    /// A video frame's number and its seconds.
    pub frame: Option<(u32, f64)>,
    /// Where several images make one sample.
    pub sample: Option<String>,
    /// On the assessment's axis.
    pub place: f64,
    /// The value, and how far its 90% interval reaches to either side. `None` where the status allows no answer.
    pub value: Option<(f64, f64)>,
    pub health: Health,
    pub measured: Option<f64>,
    /// The inputs and bands that lie outside their training range, and the target if the value does.
    pub outside: Vec<String>,
}

/// What a model makes of new files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Assessment {
    pub files: Vec<String>,
    pub axis: Axis,
    /// In the order of the files, and of the rows or frames in each.
    pub estimates: Vec<Estimate>,
    /// As in the report, for the kind of evidence that was given.
    pub reach: f64,
    /// Where the files hold readings too.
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
