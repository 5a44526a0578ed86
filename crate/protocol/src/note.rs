use serde::{Deserialize, Serialize};

use crate::for_each_study;
use crate::registry::with_study_variants;

for_each_study!(with_study_variants {
    /// Something that the reader of a score should know. `emberlens_client::note_sentence` words it.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
    pub enum Note {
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
        /// The images were taken to be in time order, because neighbours by name look alike.
        ImagesInOrder,
        /// Images were split at random, because their names showed no order.
        ImagesUnordered,
        /// WebGPU failed, and the run went on with the CPU.
        FellBackToCpu,
        Table(crate::TableNote),
    }
});
