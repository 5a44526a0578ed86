use serde::{Deserialize, Serialize};

use crate::{Comparison, FlameReport, GeneratorScore, Recipe, Sampling, live, risk, sensor, spot};

/// What a run found, in its study's own terms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Report {
    FlameState(Box<FlameReport>),
    EmissionRisk(Box<risk::Report>),
    SoftSensor(Box<sensor::Report>),
    HotSpot(Box<spot::Report>),
}

/// Evaluates an expression on whichever study's report it is.
#[macro_export]
macro_rules! with_report {
    ($whole:expr, $report:ident => $value:expr) => {
        match $whole {
            $crate::Report::FlameState($report) => $value,
            $crate::Report::EmissionRisk($report) => $value,
            $crate::Report::SoftSensor($report) => $value,
            $crate::Report::HotSpot($report) => $value,
        }
    };
}

/// What shared code may ask of a model. The methods of the same names on [`Report`] describe each.
pub(crate) trait StudyReport {
    fn sampling(&self) -> Option<Sampling> {
        None
    }

    fn live_output(&self) -> Option<live::Output<'_>> {
        None
    }

    fn is_provisional(&self) -> bool {
        false
    }

    fn is_ready_made(&self) -> bool {
        false
    }
}

impl Report {
    pub fn recipe(&self) -> &Recipe {
        with_report!(self, report => &report.recipe)
    }

    pub fn notes(&self) -> &[Note] {
        with_report!(self, report => &report.notes)
    }

    pub fn is_simulated(&self) -> bool {
        with_report!(self, report => report.simulated)
    }

    /// Whether it is a quick model, handed out while the run goes on.
    pub fn is_provisional(&self) -> bool {
        with_report!(self, report => report.is_provisional())
    }

    /// Whether it comes with the site, and from no run.
    pub fn is_ready_made(&self) -> bool {
        with_report!(self, report => report.is_ready_made())
    }

    /// How new videos and images must be sampled, if the model reads sampled frames and their MobileNet features.
    pub fn sampling(&self) -> Option<Sampling> {
        with_report!(self, report => report.sampling())
    }

    /// `None` for a model that cannot work from one camera alone.
    pub fn live_output(&self) -> Option<live::Output<'_>> {
        with_report!(self, report => report.live_output())
    }

    /// Empty unless the model classifies frames.
    pub fn frame_classes(&self) -> &[String] {
        if let Some(live::Output::Classes(classes)) = self.live_output() { classes } else { &[] }
    }

    pub fn flame_state(&self) -> Option<&FlameReport> {
        if let Self::FlameState(report) = self { Some(report) } else { None }
    }

    pub fn emission_risk(&self) -> Option<&risk::Report> {
        if let Self::EmissionRisk(report) = self { Some(report) } else { None }
    }

    pub fn hot_spot(&self) -> Option<&spot::Report> {
        if let Self::HotSpot(report) = self { Some(report) } else { None }
    }

    pub fn soft_sensor(&self) -> Option<&sensor::Report> {
        if let Self::SoftSensor(report) = self { Some(report) } else { None }
    }
}

/// What a run of comparisons found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Findings {
    Augmentations(Comparison),
    Generators(Vec<GeneratorScore>),
    EmissionRisk(risk::Comparison),
    SoftSensor(sensor::Comparison),
    HotSpot(spot::Comparison),
}

/// Something that the reader of a score should know. `emberlens_client::note_sentence` words it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Note {
    UnlabelledFrames {
        frames: u32,
    },
    /// Exact copies of another frame, left out.
    DuplicateFrames {
        frames: u32,
    },
    /// Label rows that name a file which is not there.
    AbsentFiles {
        rows: u32,
    },
    /// A file that could not be read, or only in part.
    SkippedFile(crate::Error),
    /// Nearly all of a class lies in one recording, so stretches of that recording were held out.
    TooFewRecordings {
        class: String,
    },
    /// The images were taken to be in time order, because neighbours by name look alike.
    ImagesInOrder,
    /// Images were split at random, because their names showed no order.
    ImagesUnordered,
    /// A class had too few training frames to measure FID, so none of its generated images were used.
    TooFewToJudge {
        class: String,
    },
    /// No generated batch passed, so the CNN saw real frames only.
    NoBatchAccepted,
    /// The final model uses generated images, but the folds behind the score trained without them. Only the first
    /// release made such models.
    ScoredWithoutGenerated,
    /// Generated images did best on validation frames, but no score included them, so the final model does not either.
    GeneratedNotUsed,
    /// Augmentation was asked for, but only the CNN uses it.
    AugmentationUnused,
    /// WebGPU failed, and the run went on with the CPU.
    FellBackToCpu,
    Table(crate::TableNote),
    Risk(risk::Note),
    Sensor(sensor::Note),
    Spot(spot::Note),
}
