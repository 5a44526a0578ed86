use serde::{Deserialize, Serialize};

use crate::for_each_study;
use crate::registry::with_study_variants;

pub type Result<T, E = Error> = std::result::Result<T, E>;

for_each_study!(with_study_variants {
    /// A cause with its values. `emberlens_client::sentence` words it, and the variant's name in kebab case is the stable
    /// code that scripts see.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(rename_all = "kebab-case")]
    pub enum Error {
        EmptyFile {
            file: String,
        },
        /// Not an image, a video, a ZIP or a table.
        UnknownFormat {
            file: String,
        },
        DamagedFile {
            file: String,
        },
        /// A video that stops decoding early; the frames before that are used.
        CutShort {
            file: String,
            seconds: f64,
        },
        /// A known format in a rare variant, such as a TIFF with a palette.
        UnsupportedImage {
            file: String,
        },
        UnsupportedContainer {
            file: String,
            container: String,
        },
        UnsupportedCodec {
            file: String,
            codec: String,
        },
        /// The browser has no WebCodecs, as on a plain `http://` address.
        NoVideoDecoder {
            file: String,
        },
        NestedArchive {
            file: String,
        },
        EncryptedArchive {
            file: String,
        },
        TooManyPixels {
            file: String,
        },
        FileTooLarge {
            file: String,
            limit: u64,
        },
        TooManyFrames {
            frames: u64,
        },
        TooManyFiles {
            files: u64,
        },
        /// A setting with which the run could not fit in memory, and the most that it may be with this data.
        TooLargeToFit {
            setting: String,
            most: u32,
        },
        MissingColumn {
            file: String,
            column: String,
        },
        BadCell {
            file: String,
            line: u32,
            column: String,
            value: String,
        },
        /// A line of a label table with more cells than its header.
        ExtraCells {
            file: String,
            line: u32,
        },
        /// A label row's `file` fits several dropped files.
        AmbiguousFile {
            name: String,
        },
        /// A label table puts one file in two groups.
        ConflictingGroups {
            file: String,
        },
        /// A label table gives one moment of a file two classes.
        ConflictingLabels {
            file: String,
            labels: [String; 2],
            seconds: f64,
        },
        NoFrames,
        NoLabels,
        TooFewImages {
            images: u32,
        },
        BadSetting {
            setting: String,
            given: String,
            allowed: String,
        },
        NotAvailable {
            feature: String,
        },
        NotAModel,
        DamagedModel,
        NewerFormat {
            version: u32,
        },
        NotAProject {
            file: String,
        },
        DamagedProject {
            file: String,
        },
        ModelAsProject {
            file: String,
        },
        ProjectAsModel,
        /// A dropped file that is no longer where it was, or has changed.
        FileMoved {
            file: String,
        },
        /// A file that was offered as a part of Emberlens, and is none.
        NotAPart {
            file: String,
        },
        NoGenerator,
        UnknownClass {
            class: String,
            classes: Vec<String>,
        },
        /// A network's loss stopped being a number.
        Diverged,
        NoWebgpu,
        MissingAsset {
            asset: String,
        },
        /// The site was updated after the page loaded, so its workers no longer understand it.
        OutOfDate,
        /// A worker died again after a restart. `detail` is for a bug report, not for the sentence.
        WorkerFailed {
            detail: String,
        },
        Cancelled,
        /// A project lists a file whose copy never reached storage.
        NotStored {
            file: String,
        },
        /// The worker that read this file died twice.
        ReadingStopped {
            file: String,
        },
        /// A file of a kind that the model does not read, such as a table for a model of pictures.
        NotForModel {
            file: String,
        },
        Table(crate::TableError),
        Live(crate::live::Error),
    }
});

/// What shared code may ask of a study's errors. The methods of the same names on [`Error`] describe each.
pub(crate) trait StudyError {
    fn is_lack_of_labels(&self) -> bool {
        false
    }

    fn is_bad_label_row(&self) -> bool {
        false
    }
}

macro_rules! own_error {
    ($($Study:ident($folder:ident), $Short:ident($short:ident);)*) => {
        fn own_error(error: &Error) -> Option<&dyn StudyError> {
            match error {
                $(Error::$Short(own) => Some(own),)*
                _ => None,
            }
        }
    };
}

for_each_study!(own_error);

impl Error {
    /// Whether a run found nothing labelled to learn from.
    pub fn is_lack_of_labels(&self) -> bool {
        *self == Self::NoLabels || own_error(self).is_some_and(StudyError::is_lack_of_labels)
    }

    /// Whether an import's error is about a row of a label table.
    pub fn is_bad_label_row(&self) -> bool {
        matches!(self, Self::BadCell { .. } | Self::ExtraCells { .. })
            || own_error(self).is_some_and(StudyError::is_bad_label_row)
    }
}
