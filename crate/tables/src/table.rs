//! A table in memory, by column.

use std::collections::HashMap;

use emberlens_protocol::{ColumnKind, Result, TableError, class_key};
use jiff::Timestamp;

/// The code of an empty cell in a text column.
pub const MISSING: u32 = u32::MAX;
pub(crate) const DAY: f64 = 86_400.0;

#[derive(Clone, Debug)]
pub struct Table {
    /// The first file's.
    pub name: String,
    pub columns: Vec<Column>,
    /// Each row's file, and its row in that file.
    pub(crate) origins: Vec<(u32, u32)>,
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: String,
    pub unit: Option<String>,
    pub values: Values,
    /// The commonest words that were taken as missing cells, with their counts.
    pub junk: Vec<(String, u32)>,
    /// Cells such as `<0.01`, which hold half the limit.
    pub below_limit: usize,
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

impl Table {
    /// Columns shorter than the longest end in missing cells.
    pub fn from_columns(name: &str, mut columns: Vec<Column>) -> Table {
        let rows = columns.iter().map(Column::rows).max().unwrap_or(0);
        columns.iter_mut().for_each(|column| column.values.resize(rows));
        Table { name: name.into(), columns, origins: (0..rows as u32).map(|row| (0, row)).collect() }
    }

    pub fn rows(&self) -> usize {
        self.origins.len()
    }

    /// By its exact name, else ignoring case and spacing.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name == name).or_else(|| {
            let key = name_key(name);
            self.columns.iter().position(|column| name_key(&column.name) == key)
        })
    }

    pub(crate) fn require(&self, name: &str) -> Result<usize> {
        self.find(name).ok_or_else(|| TableError::UnknownColumn { file: self.name.clone(), column: name.into() }.into())
    }

    /// Each row's time in seconds since 1970, for measuring steps and lags. NaN is missing.
    pub fn times(&self) -> Option<&[f64]> {
        self.local_times()
    }

    /// The times as the plant's clock showed them: for showing, and for meeting other local times.
    pub fn local_times(&self) -> Option<&[f64]> {
        self.columns.iter().find_map(|column| column.times().filter(|_| 2 * column.filled() >= self.rows().max(1)))
    }

    /// The index of the row's file as it was passed, and its data row in that file, from 0.
    pub fn origin(&self, row: usize) -> (usize, usize) {
        let (file, row) = self.origins[row];
        (file as usize, row as usize)
    }

    pub fn take(&self, rows: &[usize]) -> Table {
        Table {
            name: self.name.clone(),
            columns: self.columns.iter().map(|column| column.with(column.values.take(rows))).collect(),
            origins: gather(&self.origins, rows),
        }
    }

    /// As `take`, with only one column held twice at a time.
    pub(crate) fn keep(&mut self, rows: &[usize]) {
        self.columns.iter_mut().for_each(|column| column.values = column.values.take(rows));
        self.origins = gather(&self.origins, rows);
    }
}

impl Column {
    pub fn new(name: impl Into<String>, unit: Option<String>, values: Values) -> Column {
        Column { name: name.into(), unit, values, junk: Vec::new(), below_limit: 0 }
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
        Column { name: self.name.clone(), unit: self.unit.clone(), values, junk: self.junk.clone(), ..*self }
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

fn gather<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    rows.iter().map(|&row| values[row]).collect()
}

pub(crate) fn name_key(name: &str) -> String {
    emberlens_protocol::class_key(name).replace(' ', "")
}

/// The words of a name, in lower case.
pub(crate) fn name_words(name: &str) -> Vec<String> {
    name.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// `name`, or `name (2)` and so on where that is taken.
pub(crate) fn unused_name(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name} ({number})"));
    std::iter::once(name.to_owned()).chain(numbered).find(|name| !is_taken(name)).unwrap_or_default()
}

fn shown(value: f64) -> String {
    if value == 0.0 || (1e-7..1e16).contains(&value.abs()) { (value + 0.0).to_string() } else { format!("{value:e}") }
}

fn shown_time(seconds: f64) -> Option<String> {
    let milliseconds = Some((seconds * 1000.0).round()).filter(|time| time.is_finite())?;
    Some(Timestamp::from_millisecond(milliseconds as i64).ok()?.strftime("%Y-%m-%d %H:%M:%S%.f").to_string())
}
