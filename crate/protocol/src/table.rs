//! How tables are read, and what was found in them.

use serde::{Deserialize, Serialize};

use crate::{Join, WindowSide};

/// Cells in one table, or in the files of one study together.
pub const TABLE_CELLS: u64 = 150_000_000;
pub const TABLE_COLUMNS: usize = 20_000;
/// Bytes of one table saved as text.
pub const TABLE_BYTES: u64 = 2 << 30;
/// Bytes of one workbook, which is compressed and whose strings are held whole.
pub const WORKBOOK_BYTES: u64 = 200 << 20;

/// A table file in a project or a run. Its bytes travel beside it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TableFile {
    pub name: String,
    /// A hash of the file's size and of samples of its content. It is below 2⁵³, so that JavaScript can hold it.
    pub digest: u64,
    pub reading: Reading,
    pub simulated: bool,
}

/// How to parse a table file. Whatever is `None` is detected from the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reading {
    /// A WHATWG label, such as `gbk`.
    pub encoding: Option<String>,
    pub delimiter: Option<Delimiter>,
    pub decimal: Option<Decimal>,
    /// The line of the column names, from 1; 0 where there are none.
    pub header: Option<u32>,
    pub sheet: Option<String>,
    pub dates: Option<DateOrder>,
    /// Columns whose type the user has set.
    pub kinds: Vec<(String, ColumnKind)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Delimiter {
    Comma,
    Semicolon,
    Tab,
    Bar,
    Spaces,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decimal {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ColumnKind {
    Number,
    Time,
    Text,
}

/// How one file was read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TableSummary {
    pub rows: usize,
    pub columns: Vec<ColumnSummary>,
    /// With every decision that applies to this file filled in.
    pub reading: Reading,
    /// A workbook's sheets that hold anything.
    pub sheets: Vec<String>,
    pub notes: Vec<TableNote>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ColumnSummary {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ColumnKind,
    pub unit: Option<String>,
    pub missing: usize,
    /// `None` unless the column holds numbers.
    pub mean: Option<f64>,
    /// For a column of numbers, or of times in seconds since 1970.
    pub histogram: Option<Histogram>,
    /// The commonest values of a text column, or of a column of few whole numbers, with their counts.
    pub categories: Vec<(String, u32)>,
    /// The commonest words that were taken as missing cells, such as `Bad` and `-9999`, with their counts.
    pub junk: Vec<(String, u32)>,
    /// Cells such as `<0.01`.
    pub below_limit: usize,
    /// The first few cells, as understood.
    pub first: Vec<String>,
}

/// Bins of equal width.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Histogram {
    pub low: f64,
    pub high: f64,
    pub counts: Vec<u32>,
}

/// The part of a recipe that says how files become training rows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TableSettings {
    /// Whether rows with no time column follow each other in time. `None` tells from the data.
    pub in_time_order: Option<bool>,
    /// A column whose equal values stay on one side of every split.
    pub group: Option<String>,
    /// The laboratory's column of times on which results are joined to a log. `None` tells from the data.
    pub join_time: Option<String>,
    /// The seconds of log that are averaged for each laboratory result. `None` tells from the data.
    pub window: Option<f64>,
    /// `None` tells from the name of the column of times.
    pub window_side: Option<WindowSide>,
    /// Hours by which the laboratory's clock is ahead of the log's.
    pub clock_offset: Option<f64>,
    /// Trains on shutdowns, calibrations and frozen readings too.
    pub keep_stretches: bool,
    /// Trains on every row of a target that is held or interpolated between laboratory values.
    pub keep_held: bool,
}

/// What a study would train on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Survey {
    /// The columns after the files have been combined and joined.
    pub columns: Vec<ColumnSummary>,
    pub target: String,
    pub inputs: Vec<String>,
    pub left_out: Vec<(String, Unfit)>,
    pub rows: usize,
    /// Rows that have a target and lie in no stretch that is left out.
    pub usable_rows: usize,
    pub order: RowOrder,
    /// The averaging window in seconds, if laboratory results were joined to a log.
    pub window: Option<f64>,
    #[serde(default)]
    pub join: Option<Join>,
    pub stretches: Vec<Stretch>,
    /// At most 1,000 points, by row, that keep the target's extremes. Empty unless it is numbers.
    pub trace: Vec<(u32, f64)>,
    pub notes: Vec<TableNote>,
}

/// Why a column is not an input by default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unfit {
    Time,
    Group,
    RowNumber,
    CopyOfTarget,
    /// Another reading of the quantity that the target measures.
    SecondAnalyser,
    Constant,
    MostlyMissing,
    /// Text in which nearly every row differs.
    Identifier,
    /// A running total, which may reset or roll over.
    Totaliser,
    /// The laboratory's own measurement of a quantity that the log has too.
    AlsoInLog,
}

/// How a historian fills the rows between a laboratory's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Filling {
    Held,
    Interpolated,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum RowOrder {
    /// Sorted by a time column.
    Timed,
    /// No time column, but neighbouring rows are alike, or the user said so.
    InTimeOrder,
    Unordered,
}

/// Rows, from `start` up to but not including `end`, in which the plant or its analyser was not working.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stretch {
    pub kind: StretchKind,
    pub start: u32,
    pub end: u32,
    /// The times of its first and last row, in seconds since 1970.
    pub times: Option<(f64, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StretchKind {
    Shutdown,
    Calibration,
    Frozen,
}

/// Something done to a table that its user should know.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum TableNote {
    /// Rows with no value of the target.
    NoTarget {
        rows: u32,
    },
    /// Rows of a timed table with no time.
    NoTime {
        rows: u32,
    },
    /// Titles, remarks, totals and repeated headers. `line` is the first.
    SkippedLines {
        file: String,
        lines: u32,
        line: u32,
    },
    /// Rows with more cells than the header, whose cells are all taken as missing. `line` is the first.
    ShiftedRows {
        file: String,
        rows: u32,
        line: u32,
    },
    /// Rows that end early. `line` is the first.
    ShortRows {
        file: String,
        rows: u32,
        line: u32,
    },
    /// Some bytes are not text in the encoding that was used.
    Undecodable {
        file: String,
        encoding: String,
    },
    OtherSheets {
        file: String,
        sheet: String,
    },
    /// Cells such as `<0.01`, taken as half the limit.
    BelowLimit {
        column: String,
        cells: u32,
    },
    /// Cells such as `>500`, taken as the limit.
    AboveLimit {
        column: String,
        cells: u32,
    },
    /// Numbers such as -9999, taken as missing. `codes` has the commonest.
    FaultCodes {
        column: String,
        codes: Vec<String>,
        cells: u32,
    },
    /// Some files had the column in another unit.
    Converted {
        column: String,
        from: String,
        to: String,
    },
    /// The target was reduced to its measured values, and so many rows between them were blanked.
    HeldTarget {
        column: String,
        filling: Filling,
        values: u32,
        rows: u32,
    },
    /// Day and month were told apart by the regularity of the steps alone.
    DatesBySteps {
        file: String,
        order: DateOrder,
    },
    /// One file holds several tables, each with its own times.
    SideBySide {
        file: String,
        tables: u32,
    },
    /// Files were stacked although some lack these columns.
    PartialColumns {
        columns: Vec<String>,
    },
    /// A file that has no target and no times in common with the file that has.
    UnusedFile {
        file: String,
    },
    RepeatedRows {
        rows: u32,
    },
    /// Laboratory results whose window the log does not cover.
    OutsideLog {
        rows: u32,
    },
    /// Missing cells of an input, which were estimated from the other inputs.
    Estimated {
        column: String,
        cells: u32,
    },
    /// Missing cells that took the median, in a report of release 0.1.0.
    Filled {
        column: String,
        cells: u32,
        value: f64,
    },
    Clipped {
        column: String,
        cells: u32,
        low: f64,
        high: f64,
    },
    /// Categories past the commonest, which get no feature.
    RareCategories {
        column: String,
        categories: u32,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TableError {
    /// No column of that name.
    UnknownColumn {
        file: String,
        column: String,
    },
    UnknownSheet {
        file: String,
        sheet: String,
        sheets: Vec<String>,
    },
    UnknownEncoding {
        file: String,
        encoding: String,
    },
    NoTables,
    NoRows {
        file: String,
    },
    /// Past [`TABLE_CELLS`]. The count may be an estimate from the first rows.
    TooManyCells {
        file: String,
        cells: u64,
    },
    TooManyColumns {
        file: String,
        columns: u32,
    },
    TableTooLarge {
        file: String,
        limit: u64,
    },
    /// A quotation mark that is never closed.
    OpenQuote {
        file: String,
        line: u32,
    },
    /// Setting [`Reading::dates`] answers it.
    AmbiguousDates {
        file: String,
        column: String,
        line: u32,
        value: String,
    },
    /// Setting [`Reading::decimal`] answers it.
    AmbiguousDecimal {
        file: String,
        column: String,
        line: u32,
        value: String,
    },
    /// No column could be a target.
    NoTargetColumn {
        file: String,
    },
    NotNumbers {
        file: String,
        column: String,
    },
    /// No row has both a value of the target and inputs.
    NoUsableRows {
        column: String,
    },
    NoInputs {
        target: String,
    },
    TargetAsInput {
        column: String,
    },
    /// Results cannot be joined to a log, since this file has no times.
    NoTimes {
        file: String,
    },
    /// The log has no row in any result's window.
    NoOverlap {
        results: String,
        log: String,
    },
    /// A file has a column in a unit that cannot be converted to that of the other files, or of the model.
    UnitsDiffer {
        file: String,
        column: String,
        found: String,
        expected: String,
    },
    /// An input that only the laboratory's table had is in none of the new files.
    NeedsResults {
        column: String,
    },
    PasswordProtected {
        file: String,
    },
}

impl From<TableError> for crate::Error {
    fn from(error: TableError) -> Self {
        Self::Table(error)
    }
}
