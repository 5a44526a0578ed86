//! The list of studies, and what each needs of its files. Shared code asks what a study needs, never which it is.

use serde::{Deserialize, Serialize};

use crate::{SourceInfo, flame, risk, sensor, spot};

macro_rules! studies {
    ($($(#[$attribute:meta])* $study:ident => $inputs:expr,)*) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum Study {
            $($(#[$attribute])* $study,)*
        }

        impl Study {
            pub const ALL: &[Self] = &[$(Self::$study),*];

            pub fn inputs(self) -> StudyInputs {
                match self {
                    $(Self::$study => $inputs,)*
                }
            }
        }
    };
}

studies! {
    #[default]
    FlameState => flame::INPUTS,
    HotSpot => spot::INPUTS,
    EmissionRisk => risk::INPUTS,
    SoftSensor => sensor::INPUTS,
}

impl Study {
    pub fn suggested_for(kind: DataKind) -> Self {
        Self::ALL.iter().copied().find(|study| study.inputs().suggested_for.contains(&kind)).unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct StudyInputs {
    pub media: MediaUse,
    pub labels: LabelKind,
    /// Dropping files of these kinds on the first screen starts this study.
    pub suggested_for: &'static [DataKind],
}

impl StudyInputs {
    /// Whether tables are labels for pictures, and not data.
    pub fn reads_label_tables(self) -> bool {
        self.labels != LabelKind::TargetColumn
    }
}

/// What a study takes from videos and images.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MediaUse {
    Unused,
    SampledFrames,
    /// Every frame, from the file itself. Images are of no use.
    WholeVideos,
}

impl MediaUse {
    pub fn accepts(self, source: &SourceInfo) -> bool {
        match self {
            Self::Unused => false,
            Self::SampledFrames => true,
            Self::WholeVideos => source.duration.is_some(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LabelKind {
    /// A class for each stretch of time.
    Classes,
    /// Bounding boxes on key frames.
    Boxes,
    /// A column of the tables.
    TargetColumn,
}

/// What dropped files appear to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DataKind {
    /// With class labels, or with none.
    Pictures,
    PicturesWithBoxes,
    PicturesWithReadings,
    /// A short table, or one whose target is a class.
    LabResults,
    ProcessLog,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_data_suggests_its_study() {
        use DataKind::*;
        use Study::*;
        let kinds = [Pictures, PicturesWithBoxes, PicturesWithReadings, LabResults, ProcessLog];
        assert_eq!(kinds.map(Study::suggested_for), [FlameState, HotSpot, SoftSensor, EmissionRisk, SoftSensor]);
    }
}
