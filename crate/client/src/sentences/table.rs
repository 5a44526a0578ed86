//! What is said of tables.

use emberlens_protocol::{TableError, TableNote};

use super::counted;

pub(super) fn error(error: &TableError) -> String {
    use TableError::*;
    match error {
        UnknownColumn { file, column } => format!("“{file}” has no column “{column}”."),
    }
}

pub fn note(note: &TableNote) -> String {
    use TableNote::*;
    match note {
        NoTarget { rows } => format!("Left out for having no value of the target: {}.", counted(*rows, "row", "rows")),
    }
}
