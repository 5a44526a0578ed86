//! Rows of cells, from text or from a workbook.

use std::ops::ControlFlow;

use csv::ByteRecord;
use emberlens_protocol::Result;

use super::cell::trimmed;

/// Gets each row with its line, from 1.
pub type Visit<'a> = &'a mut dyn FnMut(u32, &ByteRecord) -> ControlFlow<()>;

pub trait Source {
    /// Goes through the rows from the top, afresh on each call.
    fn scan(&mut self, visit: Visit) -> Result<()>;

    /// The first rows that are not empty.
    fn first_rows(&mut self, most: usize) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        self.scan(&mut |line, record| {
            rows.extend(Row::new(line, record));
            if rows.len() < most { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        Ok(rows)
    }
}

/// A row that is not empty, with its cells trimmed.
#[derive(Clone, Debug)]
pub struct Row {
    /// From 1, as an editor counts.
    pub line: u32,
    pub cells: Vec<String>,
}

impl Row {
    pub(super) fn new(line: u32, record: &ByteRecord) -> Option<Row> {
        let row =
            Row { line, cells: record.iter().map(|cell| trimmed(&String::from_utf8_lossy(cell)).into()).collect() };
        (row.used_width() > 0).then_some(row)
    }

    pub fn cell(&self, column: usize) -> Option<&str> {
        self.cells.get(column).map(String::as_str).filter(|cell| !cell.is_empty())
    }

    pub(super) fn filled(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(String::as_str).filter(|cell| !cell.is_empty())
    }

    /// The count of cells up to the last that holds anything.
    pub(super) fn used_width(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}

/// The most frequent value. Ties go to the largest.
pub fn mode(counts: impl Iterator<Item = usize>) -> usize {
    let mut counts: Vec<usize> = counts.collect();
    counts.sort_unstable();
    counts.chunk_by(usize::eq).max_by_key(|equal| equal.len()).map_or(0, |equal| equal[0])
}
