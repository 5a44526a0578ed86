//! Joins sparse results to a dense log, by averaging the log over each result's sampling window.

mod average;
mod log_checks;
mod windows;

pub use self::average::Averaging;
pub(crate) use self::log_checks::LogChecks;
pub use self::windows::{JoinSettings, Windows, choose};
use crate::names::UniqueNames;
use crate::table::Table;

/// Adds the log's columns to the results, each averaged over the windows, and gives the names that they take there.
pub fn attach(results: &mut Table, log: &Table, averaging: &Averaging) -> Vec<String> {
    let mut names = UniqueNames::default();
    for column in &results.columns {
        names.take(&column.name);
    }
    let attach = |column| {
        let mut column = averaging.of(column);
        let name = names.take(&column.name);
        column.name.clone_from(&name);
        results.columns_mut().push(column);
        name
    };
    log.tags().map(attach).collect()
}

/// Gives each row of a sorted log the mean over the window that ends at it, in every column but `excluded`.
pub fn smooth(log: &mut Table, window: f64, least_coverage: f64, excluded: Option<usize>) {
    let Some(averaging) = Averaging::trailing(log, window, least_coverage) else { return };
    for (index, column) in log.columns.iter_mut().enumerate() {
        if column.times().is_none() && Some(index) != excluded {
            *column = averaging.of(column);
        }
    }
}
