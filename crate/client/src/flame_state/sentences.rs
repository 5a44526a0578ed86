//! What is said of a flame-state model.

use emberlens_protocol::{FlameReport, Note, SplitKind, SplitSummary};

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

impl Describe for FlameReport {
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
