//! The flame-state study's notes and errors.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::error::StudyError;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Error {
    OneClass {
        class: String,
    },
    TooManyClasses {
        classes: u32,
    },
    TooFewFrames {
        class: String,
        frames: u32,
    },
    /// Every frame of a class lies in one group, so it cannot be both learned and tested.
    TooFewGroups {
        class: String,
    },
}

impl StudyError for Error {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Note {
    UnlabelledFrames {
        frames: u32,
    },
    /// Nearly all of a class lies in one recording, so stretches of that recording were held out.
    TooFewRecordings {
        class: String,
    },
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
}

/// Model files and projects hold this study's notes beside the shared ones, with no name of the study around them.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredNote {
    Own(Note),
    Shared(crate::Note),
}

/// Messages keep the plain form, since postcard cannot read an untagged enum.
pub(super) fn serialize<S: Serializer>(notes: &[crate::Note], serializer: S) -> Result<S::Ok, S::Error> {
    if !serializer.is_human_readable() {
        return notes.serialize(serializer);
    }
    serializer.collect_seq(notes.iter().cloned().map(|note| match note {
        crate::Note::Flame(own) => StoredNote::Own(own),
        shared => StoredNote::Shared(shared),
    }))
}

pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<crate::Note>, D::Error> {
    if !deserializer.is_human_readable() {
        return Vec::deserialize(deserializer);
    }
    let unwrap = |note| match note {
        StoredNote::Own(own) => own.into(),
        StoredNote::Shared(shared) => shared,
    };
    Ok(Vec::deserialize(deserializer)?.into_iter().map(unwrap).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn notes_keep_their_stored_form() {
        let stored = json!(["noBatchAccepted", { "tooFewToJudge": { "class": "back" } }, "fellBackToCpu"]);
        let too_few = Note::TooFewToJudge { class: "back".into() };
        let notes = [Note::NoBatchAccepted.into(), too_few.into(), crate::Note::FellBackToCpu];
        assert_eq!(deserialize(&stored).unwrap(), notes);
        assert_eq!(serialize(&notes, serde_json::value::Serializer).unwrap(), stored);
    }
}
