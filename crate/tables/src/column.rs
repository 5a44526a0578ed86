//! One column of a table, and what was found while reading it.

use std::collections::HashMap;

use emberlens_protocol::{ColumnKind, TableError, class_key};
use jiff::Timestamp;

use crate::units::split_heading;

/// The code of an empty cell in a text column.
pub const MISSING: u32 = u32::MAX;

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub unit: Option<String>,
    pub values: Values,
    /// The commonest words that were taken as missing cells, with their counts.
    pub junk: Vec<(String, u32)>,
    /// Cells such as `<0.01`, which hold half the limit.
    pub below_limit: usize,
    /// For each row, the fault that the log had in its window. It is empty unless a joined log's column had any.
    pub failed: Vec<Option<emberlens_protocol::Cause>>,
    /// The fault codes that were taken as missing cells, with their counts, the commonest first.
    pub(crate) codes: Vec<(f64, u32)>,
    /// The value substituted for results such as `n.d.`, which state no limit.
    pub(crate) non_detect: Option<f64>,
    /// Each time's seconds ahead of UTC, or NaN. It is empty where no time names its zone.
    pub(crate) zones: Vec<f32>,
    /// Another unit that some of the numbers were in.
    pub(crate) converted_from: Option<String>,
    /// Why some files' numbers could not be converted, and are missing.
    pub(crate) unit_conflict: Option<Box<TableError>>,
    /// Set on a column of window means: whether the log's original column is a totaliser.
    pub(crate) is_totaliser: Option<bool>,
}

#[derive(Clone, Debug)]
pub enum Values {
    /// NaN is missing.
    Numbers(Vec<f64>),
    /// Seconds since 1970. NaN is missing.
    Times(Vec<f64>),
    /// Spellings that differ only in case and spacing share a code.
    Text { names: Vec<String>, codes: Vec<u32> },
}

impl Column {
    pub fn new(name: impl Into<String>, unit: Option<String>, values: Values) -> Column {
        Column {
            name: name.into(),
            unit,
            values,
            junk: Vec::new(),
            below_limit: 0,
            failed: Vec::new(),
            codes: Vec::new(),
            non_detect: None,
            zones: Vec::new(),
            converted_from: None,
            unit_conflict: None,
            is_totaliser: None,
        }
    }

    /// The unit, whether it came from a row of units, the cells or the heading.
    pub fn known_unit(&self) -> Option<&str> {
        self.unit.as_deref().or_else(|| Some(split_heading(&self.name)?.1))
    }

    pub fn kind(&self) -> ColumnKind {
        match self.values {
            Values::Numbers(_) => ColumnKind::Number,
            Values::Times(_) => ColumnKind::Time,
            Values::Text { .. } => ColumnKind::Text,
        }
    }

    pub fn numbers(&self) -> Option<&[f64]> {
        if let Values::Numbers(values) = &self.values { Some(values) } else { None }
    }

    pub fn times(&self) -> Option<&[f64]> {
        if let Values::Times(values) = &self.values { Some(values) } else { None }
    }

    /// Any cell as it was understood; `None` where it is missing.
    pub fn text(&self, row: usize) -> Option<String> {
        match &self.values {
            Values::Numbers(values) => values.get(row).filter(|value| value.is_finite()).map(|&value| shown(value)),
            Values::Times(values) => shown_time(*values.get(row)?),
            Values::Text { names, codes } => names.get(*codes.get(row)? as usize).cloned(),
        }
    }

    /// The cell's number, time or code; NaN where it is missing.
    pub(crate) fn level(&self, row: usize) -> f64 {
        match &self.values {
            Values::Numbers(values) | Values::Times(values) => values[row] + 0.0,
            Values::Text { codes, .. } if codes[row] == MISSING => f64::NAN,
            Values::Text { codes, .. } => codes[row].into(),
        }
    }

    pub(crate) fn has(&self, row: usize) -> bool {
        self.level(row).is_finite()
    }

    pub(crate) fn rows(&self) -> usize {
        match &self.values {
            Values::Numbers(values) | Values::Times(values) => values.len(),
            Values::Text { codes, .. } => codes.len(),
        }
    }

    pub(crate) fn filled(&self) -> usize {
        match &self.values {
            Values::Numbers(values) | Values::Times(values) => values.iter().filter(|value| value.is_finite()).count(),
            Values::Text { codes, .. } => codes.iter().filter(|&&code| code != MISSING).count(),
        }
    }

    /// The same column with other values.
    pub(crate) fn with(&self, values: Values) -> Column {
        Column {
            name: self.name.clone(),
            unit: self.unit.clone(),
            values,
            junk: self.junk.clone(),
            codes: self.codes.clone(),
            zones: Vec::new(),
            failed: Vec::new(),
            converted_from: self.converted_from.clone(),
            unit_conflict: self.unit_conflict.clone(),
            ..*self
        }
    }

    pub(crate) fn take(&self, rows: &[usize]) -> Column {
        let zones = if self.zones.is_empty() { Vec::new() } else { gather(&self.zones, rows) };
        let failed = if self.failed.is_empty() { Vec::new() } else { gather(&self.failed, rows) };
        Column { zones, failed, ..self.with(self.values.take(rows)) }
    }

    pub(crate) fn resize(&mut self, rows: usize) {
        self.values.resize(rows);
        if !self.zones.is_empty() {
            self.zones.resize(rows, f32::NAN);
        }
    }

    /// The seconds by which a time is ahead of UTC, if it says.
    pub(crate) fn zone(&self, row: usize) -> Option<f64> {
        self.zones.get(row).map(|&zone| f64::from(zone)).filter(|zone| zone.is_finite())
    }

    /// As `level`, with a time in UTC if it names its zone.
    pub(crate) fn instant(&self, row: usize) -> f64 {
        self.level(row) - self.zone(row).unwrap_or(0.0)
    }

    pub(crate) fn is_utc(&self) -> bool {
        !self.zones.is_empty() && self.zones.iter().all(|&zone| zone == 0.0 || zone.is_nan())
    }

    pub(crate) fn count_codes(&mut self, more: impl IntoIterator<Item = (f64, u32)>) {
        self.codes.extend(more);
        self.codes.sort_by(|a, b| a.0.total_cmp(&b.0));
        let sum = |equal: &[(f64, u32)]| (equal[0].0, equal.iter().map(|(_, count)| count).sum());
        self.codes = self.codes.chunk_by(|a, b| a.0 == b.0).map(sum).collect();
        self.codes.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    }

    /// The cells that held a fault code, or one of the commonest words among numbers.
    pub(crate) fn faults(&self) -> usize {
        self.codes.iter().map(|code| code.1).chain(self.junk.iter().map(|word| word.1)).sum::<u32>() as usize
    }
}

impl Values {
    pub(crate) fn take(&self, rows: &[usize]) -> Values {
        match self {
            Values::Numbers(values) => Values::Numbers(gather(values, rows)),
            Values::Times(values) => Values::Times(gather(values, rows)),
            Values::Text { names, codes } => Values::Text { names: names.clone(), codes: gather(codes, rows) },
        }
    }

    pub(crate) fn resize(&mut self, rows: usize) {
        match self {
            Values::Numbers(values) | Values::Times(values) => values.resize(rows, f64::NAN),
            Values::Text { codes, .. } => codes.resize(rows, MISSING),
        }
    }
}

/// Gives each category a code, and keeps its first spelling.
#[derive(Default)]
pub(crate) struct Dictionary {
    pub names: Vec<String>,
    codes: HashMap<String, u32>,
}

impl Dictionary {
    pub fn code(&mut self, name: &str) -> u32 {
        *self.codes.entry(class_key(name)).or_insert_with(|| {
            self.names.push(name.into());
            self.names.len() as u32 - 1
        })
    }
}

pub(crate) fn gather<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}

pub(crate) fn shown(value: f64) -> String {
    if value == 0.0 || (1e-7..1e16).contains(&value.abs()) { (value + 0.0).to_string() } else { format!("{value:e}") }
}

fn shown_time(seconds: f64) -> Option<String> {
    let milliseconds = Some((seconds * 1000.0).round()).filter(|time| time.is_finite())?;
    Some(Timestamp::from_millisecond(milliseconds as i64).ok()?.strftime("%Y-%m-%d %H:%M:%S%.f").to_string())
}
