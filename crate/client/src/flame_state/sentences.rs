//! What is said of a flame-state model.

use emberlens_protocol::flame::{self, SplitSummary};
use emberlens_protocol::{Note, SplitKind, limits};

use crate::sentences::{Describe, accuracy_finding, accuracy_line, counted, note_sentence};
use crate::tr;

pub fn holdout(split: &SplitSummary) -> String {
    let unit = match split.kind {
        SplitKind::Recordings => tr!("whole recording|whole recordings"),
        SplitKind::Groups => tr!("whole group|whole groups"),
        SplitKind::Blocks => tr!("time block|time blocks"),
        SplitKind::Images => tr!("image|images"),
        SplitKind::Random => tr!("randomly chosen frame|randomly chosen frames"),
    };
    let turns = if split.folds > 1 { tr!(", in {} turns", split.folds) } else { String::new() };
    let caution = (split.kind == SplitKind::Random).then_some(tr!(" That is optimistic: neighbours are near-copies."));
    tr!("Held out for testing: {}{turns}.", counted(split.test_units, unit)) + caution.unwrap_or_default()
}

impl Describe for flame::Report {
    fn finding(&self) -> String {
        let units = self.split.test_units;
        let tested = match self.split.kind {
            SplitKind::Recordings => {
                tr!("frames from {} it had never seen", counted(units, tr!("recording|recordings")))
            }
            SplitKind::Groups => tr!("frames from {} it had never seen", counted(units, tr!("group|groups"))),
            SplitKind::Blocks => {
                tr!("frames from {} it had never seen", counted(units, tr!("stretch of time|stretches of time")))
            }
            SplitKind::Images => tr!("{} it had never seen", counted(units, tr!("image|images"))),
            SplitKind::Random => tr!("{} held out at random, which is optimistic", counted(units, tr!("frame|frames"))),
        };
        accuracy_finding(&self.test, &tested, tr!("state"), self.simulated)
    }

    fn notes(&self) -> Vec<String> {
        let mut notes: Vec<&Note> = self.notes.iter().collect();
        // There may be hundreds of these, which must not bury the rest.
        notes.sort_by_key(|note| matches!(note, Note::SkippedFile(_)));
        notes.into_iter().map(note_sentence).collect()
    }

    fn score_line(&self) -> String {
        accuracy_line(&self.test)
    }
}

pub(crate) fn note(note: &flame::Note) -> String {
    use flame::Note::*;
    match note {
        UnlabelledFrames { frames } => tr!("Left out for having no label: {}.", counted(*frames, tr!("frame|frames"))),
        TooFewRecordings { class } => tr!("“{class}” lies nearly all in one recording, so blocks of that recording were held out, with gaps. Expect a lower score on another day’s recording."),
        TooFewToJudge { class } => tr!("“{class}” has too few training frames to judge generated images against, so none of that class were used."),
        NoBatchAccepted => tr!("No batch of generated images passed selection, so the CNN learned from real frames only.").into(),
        ScoredWithoutGenerated => tr!("The final model also learned from generated images, because they did better on validation frames. The score was measured without them.").into(),
        GeneratedNotUsed => tr!("Generated images did better on validation frames, but the model does not use them, because the score was measured without them. To train and score with them, set Augmentation to “Generated images” or “Classic and generated”.").into(),
        AugmentationUnused => tr!("The pretrained classifier learns from real frames only, so augmented and generated images had no part in it.").into(),
    }
}

pub(crate) fn error(error: &flame::Error) -> String {
    use flame::Error::*;
    match error {
        OneClass { class } => {
            tr!("Only one class, “{class}”, has labelled frames. Label frames of at least one more class.")
        }
        TooManyClasses { classes } => tr!(
            "There are {classes} classes, and the limit is {}. Check that the labels name states, not files.",
            limits::CLASSES
        ),
        TooFewFrames { class, frames } => tr!(
            "Too few frames: “{class}” has {}, and each class needs at least {} that differ. Label more, or choose a shorter sampling interval.",
            frames,
            limits::FRAMES_PER_CLASS
        ),
        TooFewGroups { class } => tr!(
            "Too few groups: the frames of “{class}” cannot be learned, validated and tested on separate ones. Add groups or recordings of it, or leave out the “group” column."
        ),
    }
}
