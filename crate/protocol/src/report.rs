use serde::{Deserialize, Serialize};

use crate::{Comparison, FlameReport, GeneratorScore, Recipe, risk, sensor, spot};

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
        self.flame_state().is_some_and(|report| report.provisional)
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
