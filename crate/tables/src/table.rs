//! A table in memory, by column.

use std::borrow::Cow;
use std::sync::OnceLock;

use emberlens_protocol::{Result, TableError};

pub(crate) use crate::column::Dictionary;
use crate::column::gather;
pub use crate::column::{Column, MISSING, Values};
use crate::names::NameIndex;
use crate::time_roles::TimeRole;

pub(crate) const DAY: f64 = 86_400.0;

#[derive(Clone, Debug)]
pub struct Table {
    /// The name of the first file.
    pub name: String,
    pub columns: Vec<Column>,
    /// Each row's file, and its row in that file.
    pub(crate) origins: Vec<(u32, u32)>,
    /// No header was found, so the columns are named by their places.
    pub(crate) lacks_header: bool,
    /// The column that the rows are sorted by, once they are.
    pub(crate) sorted_by: Option<usize>,
    /// Each row's time, where a change of the clocks makes it differ from the local time.
    pub(crate) monotonic: Option<Vec<f64>>,
    index: OnceLock<NameIndex>,
}

impl Table {
    /// Columns shorter than the longest end in missing cells.
    pub fn from_columns(name: &str, mut columns: Vec<Column>) -> Table {
        let rows = columns.iter().map(Column::rows).max().unwrap_or(0);
        columns.iter_mut().for_each(|column| column.resize(rows));
        let origins = (0..rows as u32).map(|row| (0, row)).collect();
        Table {
            name: name.into(),
            columns,
            origins,
            lacks_header: false,
            sorted_by: None,
            monotonic: None,
            index: OnceLock::new(),
        }
    }

    pub fn rows(&self) -> usize {
        self.origins.len()
    }

    /// By its exact name, else ignoring case and spacing.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.names().find(name)
    }

    pub(crate) fn names(&self) -> Cow<'_, NameIndex> {
        let index = || NameIndex::of(self.columns.iter().map(|column| column.name.as_str()));
        match self.index.get_or_init(index) {
            kept if kept.count == self.columns.len() => Cow::Borrowed(kept),
            _ => Cow::Owned(index()),
        }
    }

    /// For adding or renaming columns, after which their names must be indexed afresh.
    pub fn columns_mut(&mut self) -> &mut Vec<Column> {
        self.index.take();
        &mut self.columns
    }

    /// The columns that are not times.
    pub(crate) fn tags(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(|column| column.times().is_none())
    }

    /// Fails if any of these columns came in units that could not be converted.
    pub(crate) fn check_units(&self, columns: impl IntoIterator<Item = usize>) -> Result<()> {
        let conflict = columns.into_iter().find_map(|column| self.columns[column].unit_conflict.clone());
        conflict.map_or(Ok(()), |conflict| Err((*conflict).into()))
    }

    pub(crate) fn require(&self, name: &str) -> Result<usize> {
        self.find(name).ok_or_else(|| TableError::UnknownColumn { file: self.name.clone(), column: name.into() }.into())
    }

    /// Each row's time in seconds since 1970, for measuring steps and lags. NaN is missing. In a combined table it runs
    /// on steadily where the clocks were changed, and is then an hour off the local time.
    pub fn times(&self) -> Option<&[f64]> {
        self.monotonic.as_deref().or_else(|| self.local_times())
    }

    /// The times as the plant's clock showed them: for showing, and for meeting other local times.
    pub fn local_times(&self) -> Option<&[f64]> {
        self.clock()?.times()
    }

    /// The columns of times that are at least half filled.
    pub(crate) fn clocks(&self) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(|column| column.times().is_some() && 2 * column.filled() >= self.rows().max(1))
    }

    /// The column that gives each row its time.
    pub(crate) fn clock(&self) -> Option<&Column> {
        let of_plant = || self.clocks().find(|column| !TimeRole::of(&column.name).is_administrative);
        self.sorted_by.map(|column| &self.columns[column]).or_else(of_plant).or_else(|| self.clocks().next())
    }

    /// A row's cells, as keys that are equal where the cells are.
    pub(crate) fn cells(&self, row: usize) -> impl Iterator<Item = u64> {
        self.columns.iter().map(move |column| if column.has(row) { column.instant(row).to_bits() } else { u64::MAX })
    }

    /// The index of the row's file as it was passed, and its data row in that file, from 0.
    pub fn origin(&self, row: usize) -> (usize, usize) {
        let (file, row) = self.origins[row];
        (file as usize, row as usize)
    }

    pub fn take(&self, rows: &[usize]) -> Table {
        Table {
            name: self.name.clone(),
            columns: self.columns.iter().map(|column| column.take(rows)).collect(),
            origins: gather(&self.origins, rows),
            monotonic: self.monotonic.as_ref().map(|times| gather(times, rows)),
            index: OnceLock::new(),
            ..*self
        }
    }

    /// As `take`, with only one column held twice at a time.
    pub(crate) fn keep(&mut self, rows: &[usize]) {
        self.columns.iter_mut().for_each(|column| *column = column.take(rows));
        self.monotonic = self.monotonic.as_ref().map(|times| gather(times, rows));
        self.origins = gather(&self.origins, rows);
    }
}
