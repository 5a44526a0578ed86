//! What is said of a flame-state model.

use emberlens_protocol::{FlameReport, Note, SplitKind};

use super::{accuracy_finding, counted, note_sentence};
use crate::tr;

pub fn finding(report: &FlameReport) -> String {
    let units = report.split.test_units;
    let tested = match report.split.kind {
        SplitKind::Recordings => tr!("frames from {} it had never seen", counted(units, tr!("recording|recordings"))),
        SplitKind::Groups => tr!("frames from {} it had never seen", counted(units, tr!("group|groups"))),
        SplitKind::Blocks => {
            tr!("frames from {} it had never seen", counted(units, tr!("stretch of time|stretches of time")))
        }
        SplitKind::Images => tr!("{} it had never seen", counted(units, tr!("image|images"))),
        SplitKind::Random => tr!("{} held out at random, which is optimistic", counted(units, tr!("frame|frames"))),
    };
    accuracy_finding(&report.test, &tested, tr!("state"), report.simulated)
}

/// Every note of the report, in the order in which they should be read.
pub fn notes(report: &FlameReport) -> Vec<String> {
    let mut notes: Vec<&Note> = report.notes.iter().collect();
    // There may be hundreds of these, which must not bury the rest.
    notes.sort_by_key(|note| matches!(note, Note::SkippedFile(_)));
    notes.into_iter().map(note_sentence).collect()
}
