//! Which columns are inputs by default.

use std::ops::Range;

use emberlens_protocol::{RowOrder, Unfit};

use super::{copies, unfit};
use crate::table::{Column, Table};
use crate::totaliser::is_totaliser;

/// Each column's reason for being left out, where it has one.
pub struct Screening {
    pub reasons: Vec<Option<Unfit>>,
    target: usize,
}

impl Screening {
    /// Judges each column by its own values in `rows`, which ascend. `given` holds the reasons that do not depend on
    /// the rows.
    pub fn of(table: &Table, target: usize, given: impl Iterator<Item = (usize, Unfit)>, rows: &[usize]) -> Screening {
        let mut reasons: Vec<Option<Unfit>> = table.columns.iter().map(|column| unfit::reason(column, rows)).collect();
        given.for_each(|(column, reason)| reasons[column] = Some(reason));
        Screening { reasons, target }
    }

    /// Also leaves out the columns that give the target away in `rows`, and those that only count up.
    pub fn drop_leaks(&mut self, table: &Table, rows: &[usize], order: RowOrder, is_log: bool) {
        for (column, reason) in copies::find(table, self.target, &self.inputs(), rows, is_log) {
            self.reasons[column] = Some(reason);
        }
        let runs = if order == RowOrder::Unordered { Vec::new() } else { runs(&table.columns[self.target], rows) };
        for input in self.inputs() {
            let column = &table.columns[input];
            if column.is_totaliser.unwrap_or_else(|| is_totaliser(column, &runs, order == RowOrder::Timed)) {
                self.reasons[input] = Some(Unfit::Totaliser);
            }
        }
    }

    pub fn inputs(&self) -> Vec<usize> {
        (0..self.reasons.len()).filter(|&column| column != self.target && self.reasons[column].is_none()).collect()
    }
}

/// The unbroken runs of `rows`. Rows without a target belong to no side of a split, so they break none.
fn runs(target: &Column, rows: &[usize]) -> Vec<Range<usize>> {
    let runs = rows.chunk_by(|&a, &b| !(a + 1..b).any(|row| target.has(row)));
    runs.map(|run| run[0]..run[run.len() - 1] + 1).collect()
}
