//! What is said of a soft sensor.

use emberlens_protocol::sensor::{Error, Note, Report};

pub(super) fn error(_error: &Error) -> String {
    String::new()
}

pub fn note(_note: &Note) -> String {
    String::new()
}

pub fn finding(_report: &Report) -> String {
    String::new()
}

/// Every note of the report, in the order in which they should be read.
pub fn notes(report: &Report) -> Vec<String> {
    report.notes.iter().map(super::note_sentence).collect()
}
