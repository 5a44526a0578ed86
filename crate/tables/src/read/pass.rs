//! One pass over the rows of data, which sets aside the lines that are not data.

use std::ops::ControlFlow;

use csv::ByteRecord;
use emberlens_protocol::{Result, TABLE_CELLS, TableError};

use super::builder::{Builder, ColumnFormat};
use super::cell::{CellType, cell_type};
use super::layout::Layout;
use super::source::{Row, Source};

const TOTALS: [&str; 17] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "average",
    "avg",
    "mean",
    "min",
    "max",
    "minimum",
    "maximum",
    "count",
    "summe",
    "mittelwert",
    "合计",
    "总计",
    "平均",
];

/// How many lines are of a kind, and the first.
#[derive(Clone, Copy, Default)]
pub struct Lines {
    pub count: u32,
    pub first: u32,
}

impl Lines {
    fn add(&mut self, line: u32) {
        self.first = if self.count == 0 { line } else { self.first };
        self.count += 1;
    }
}

pub struct Pass {
    pub builders: Vec<Builder>,
    pub rows: usize,
    /// Of the cells and their delimiters.
    pub bytes: u64,
    pub skipped: Lines,
    pub shifted: Lines,
    pub short: Lines,
}

impl Pass {
    /// Reads up to `most` rows, with room for `expected`.
    pub fn run(
        name: &str,
        source: &mut dyn Source,
        layout: &Layout,
        formats: &[ColumnFormat],
        expected: usize,
        most: usize,
    ) -> Result<Pass> {
        let builders = formats
            .iter()
            .enumerate()
            .map(|(column, &format)| Builder::new(format, expected, layout.stated_unit(column)))
            .collect();
        let none = Lines::default();
        let mut pass = Pass { builders, rows: 0, bytes: 0, skipped: none, shifted: none, short: none };
        layout.skipped.iter().for_each(|&line| pass.skipped.add(line));
        let limit = (TABLE_CELLS / formats.len().max(1) as u64) as usize;
        source.scan(&mut |line, record| {
            if line > layout.top {
                pass.add(layout, line, record);
            }
            if pass.rows >= most || pass.rows > limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        if pass.rows > limit {
            return Err(
                TableError::TooManyCells { file: name.into(), cells: pass.rows as u64 * formats.len() as u64 }.into()
            );
        }
        Ok(pass)
    }

    fn add(&mut self, layout: &Layout, line: u32, record: &ByteRecord) {
        if !is_plainly_data(layout, record) {
            let Some(row) = Row::new(line, record) else { return };
            if is_non_data(layout, &row, record.len()) {
                return self.skipped.add(line);
            }
        }
        self.rows += 1;
        self.bytes += (record.as_slice().len() + record.len()) as u64;
        let mut cells = record.len().min(layout.width);
        if !layout.is_grid
            && record.len() > layout.width
            && record.iter().skip(cells).any(|cell| !cell.trim_ascii().is_empty())
        {
            self.shifted.add(line);
            cells = 0;
        } else if !layout.is_grid && cells < layout.cell_types.len().min(layout.width) {
            self.short.add(line);
        }
        let (filled, rest) = self.builders.split_at_mut(cells);
        filled.iter_mut().zip(record).for_each(|(builder, cell)| builder.push(cell, line));
        rest.iter_mut().for_each(|builder| builder.push(b"", line));
    }
}

/// A quick test that spares nearly every row a closer look: one of its first values starts as a number does.
fn is_plainly_data(layout: &Layout, record: &ByteRecord) -> bool {
    let mut values =
        record.iter().zip(&layout.cell_types).enumerate().filter(|(_, (_, cell_type))| cell_type.is_value());
    let found =
        values.find(|(_, (cell, _))| matches!(cell.trim_ascii(), [b'0'..=b'9', ..] | [b'-' | b'.', b'0'..=b'9', ..]));
    found.is_some_and(|(column, (cell, _))| {
        let repeats = |row: &Row| row.cell(column).is_some_and(|own| own.as_bytes() == cell.trim_ascii());
        record.len() > 1
            && !layout.header.iter().chain(&layout.units).any(repeats)
            && (column == 0 || !is_total(&record[0]))
    })
}

fn is_total(cell: &[u8]) -> bool {
    let cell = cell.trim_ascii();
    TOTALS.iter().any(|word| cell.strip_suffix(b":").unwrap_or(cell).eq_ignore_ascii_case(word.as_bytes()))
}

/// A repeated header, a total, a rule or a remark.
fn is_non_data(layout: &Layout, row: &Row, cells: usize) -> bool {
    let repeats = |other: &Option<Row>| other.as_ref().is_some_and(|other| row.filled().eq(other.filled()));
    let first = row.filled().next().unwrap_or_default();
    let has_values = layout.cell_types.iter().any(|cell_type| cell_type.is_value());
    // Under a column of names, a name with every other cell blank is a sample that has no results yet.
    let is_blank_sample = layout.cell_types.first() == Some(&CellType::Word) && cells >= layout.width;
    let is_remark = has_values
        && !is_blank_sample
        && layout.width > 1
        && row.used_width() == 1
        && cell_type(first) == CellType::Word;
    let is_comment = first.starts_with("# ") && row.cell(0).is_some();
    let is_rule = row.filled().all(|cell| cell.len() > 2 && cell.chars().all(|letter| "-=+".contains(letter)));
    // Among words, `Max` may be a category: a total then leaves the other columns of words and times empty.
    let others = || {
        layout
            .cell_types
            .iter()
            .enumerate()
            .skip(1)
            .filter(|(_, cell_type)| matches!(cell_type, CellType::Word | CellType::Time))
    };
    let is_summary = row.cell(0).is_some_and(|cell| is_total(cell.as_bytes()))
        && (layout.cell_types.first() != Some(&CellType::Word)
            || first.to_lowercase().contains("total")
            || (others().count() > 0 && others().all(|(column, _)| row.cell(column).is_none())));
    repeats(&layout.header) || repeats(&layout.units) || is_remark || is_comment || is_rule || is_summary
}
