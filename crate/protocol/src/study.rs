//! Which study it is, and what each needs of its files. Shared code asks what a study needs, never which it is.

use serde::{Deserialize, Serialize};

use crate::{SourceInfo, for_each_study};

macro_rules! study_ids {
    ($($Study:ident($folder:ident), $Short:ident($short:ident);)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub enum StudyId {
            $($Study,)*
        }

        impl StudyId {
            pub const ALL: &[Self] = &[$(Self::$Study),*];

            pub fn inputs(self) -> StudyInputs {
                match self {
                    $(Self::$Study => crate::$short::INPUTS,)*
                }
            }
        }
    };
}

for_each_study!(study_ids);

impl Default for StudyId {
    fn default() -> Self {
        Self::ALL[0]
    }
}

impl StudyId {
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
        !matches!(self.labels, LabelKind::TargetColumn { .. })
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
    /// A column of the tables. Unless it must hold numbers, it may also name classes.
    TargetColumn { is_numeric: bool },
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
        use StudyId::*;
        let kinds = [Pictures, PicturesWithBoxes, PicturesWithReadings, LabResults, ProcessLog];
        assert_eq!(kinds.map(StudyId::suggested_for), [FlameState, HotSpot, SoftSensor, EmissionRisk, SoftSensor]);
    }
}
