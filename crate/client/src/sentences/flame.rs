//! What is said of a flame-state model.

use emberlens_protocol::{FlameReport, Note, SplitKind};

use super::{accuracy_finding, counted, note_sentence};

pub fn finding(report: &FlameReport) -> String {
    let units = report.split.test_units;
    let tested = match report.split.kind {
        SplitKind::Recordings => format!("frames from {} it had never seen", counted(units, "recording", "recordings")),
        SplitKind::Groups => format!("frames from {} it had never seen", counted(units, "group", "groups")),
        SplitKind::Blocks => {
            format!("frames from {} it had never seen", counted(units, "stretch of time", "stretches of time"))
        }
        SplitKind::Images => format!("{} it had never seen", counted(units, "image", "images")),
        SplitKind::Random => format!("{} held out at random, which is optimistic", counted(units, "frame", "frames")),
    };
    accuracy_finding(&report.test, &tested, "state", report.simulated)
}

/// Every note of the report, in the order in which they should be read.
pub fn notes(report: &FlameReport) -> Vec<String> {
    let mut notes: Vec<&Note> = report.notes.iter().collect();
    // There may be hundreds of these, which must not bury the rest.
    notes.sort_by_key(|note| matches!(note, Note::SkippedFile(_)));
    notes.into_iter().map(note_sentence).collect()
}
