//! Which columns are inputs by default.

use emberlens_protocol::Unfit;

use super::{copies, unfit};
use crate::table::Table;

/// Each column's reason for being left out, where it has one.
pub struct Screening {
    pub reasons: Vec<Option<Unfit>>,
    target: usize,
}

impl Screening {
    /// Judges each column by its own values in `rows`.
    pub fn of(table: &Table, target: usize, group: Option<usize>, rows: &[usize]) -> Screening {
        let mut reasons: Vec<Option<Unfit>> = table.columns.iter().map(|column| unfit::reason(column, rows)).collect();
        if let Some(group) = group {
            reasons[group] = Some(Unfit::Group);
        }
        Screening { reasons, target }
    }

    /// Also leaves out the columns that give the target away in `rows`.
    pub fn drop_copies(&mut self, table: &Table, rows: &[usize], is_log: bool) {
        for (column, reason) in copies::find(table, self.target, &self.inputs(), rows, is_log) {
            self.reasons[column] = Some(reason);
        }
    }

    pub fn inputs(&self) -> Vec<usize> {
        (0..self.reasons.len()).filter(|&column| column != self.target && self.reasons[column].is_none()).collect()
    }
}
