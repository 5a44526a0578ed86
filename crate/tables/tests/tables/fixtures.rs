//! Small tables, and short ways to read and select them.

use std::io::Cursor;

use emberlens_protocol::{Decimal, Error, Reading, Result, TableError, TableSettings, TableSummary};
use emberlens_tables::{Choice, Column, Selection, Table, Values, align, read, select};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// 2021-01-01.
pub const NEW_YEAR: f64 = 1_609_459_200.0;

pub fn read_as(bytes: impl AsRef<[u8]>, reading: &Reading) -> Result<(Table, TableSummary)> {
    read("a.csv", Cursor::new(bytes.as_ref()), reading)
}

pub fn summary(text: &str) -> TableSummary {
    read_as(text, &Reading::default()).unwrap().1
}

pub fn table(bytes: impl AsRef<[u8]>) -> Table {
    read_as(bytes, &Reading::default()).unwrap().0
}

pub fn cause<T>(result: Result<T>) -> TableError {
    match result.err() {
        Some(Error::Table(cause)) => cause,
        other => panic!("not a table's error: {other:?}"),
    }
}

/// The names and cells as they were understood, with bars between cells and slashes between rows.
pub fn shown(table: &Table) -> String {
    let line = |cell: &dyn Fn(&Column) -> String| table.columns.iter().map(cell).collect::<Vec<_>>().join("|");
    let rows = (0..table.rows()).map(|row| line(&|column| column.text(row).unwrap_or_default()));
    [line(&|column| column.name.clone())].into_iter().chain(rows).collect::<Vec<_>>().join(" / ")
}

pub fn numbers(name: &str, values: impl IntoIterator<Item = f64>) -> Column {
    Column::new(name, None, Values::Numbers(values.into_iter().collect()))
}

/// From minutes after the new year.
pub fn times(name: &str, minutes: impl IntoIterator<Item = usize>) -> Column {
    Column::new(name, None, Values::Times(minutes.into_iter().map(|minute| NEW_YEAR + 60.0 * minute as f64).collect()))
}

pub fn classes(name: &str, codes: impl IntoIterator<Item = u32>) -> Column {
    let names = ["low", "middle", "high"].map(String::from).into();
    Column::new(name, None, Values::Text { names, codes: codes.into_iter().collect() })
}

/// Independent values within one of `level`.
pub fn noise(seed: u64, rows: usize, level: f64) -> Vec<f64> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    (0..rows).map(|_| level + random.random_range(-1.0..1.0)).collect()
}

/// Values that wander about `level`, as a plant's do.
pub fn wandering(seed: u64, rows: usize, level: f64) -> Vec<f64> {
    let mut offset = 0.0;
    let step = |push: f64| {
        offset = 0.9 * offset + push;
        level + offset
    };
    noise(seed, rows, 0.0).into_iter().map(step).collect()
}

pub fn of(columns: Vec<Column>) -> Table {
    Table::from_columns("a.csv", columns)
}

pub fn chosen(tables: Vec<Table>, target: Option<&str>, settings: &TableSettings) -> Result<Selection> {
    select(tables, Choice { target, inputs: None, settings, numeric_target: false })
}

pub fn selected(columns: Vec<Column>, target: &str) -> Selection {
    chosen(vec![of(columns)], Some(target), &TableSettings::default()).unwrap()
}

/// With every setting left to be found.
pub fn trained_on(tables: Vec<Table>) -> Selection {
    chosen(tables, None, &TableSettings::default()).unwrap()
}

/// New files as a model of this selection reads them.
pub fn aligned(selection: &Selection, tables: Vec<Table>) -> Result<Table> {
    Ok(align(tables, &selection.survey.inputs, selection.survey.window, &selection.schema)?.remove(0))
}

pub fn values<'a>(table: &'a Table, name: &str) -> &'a [f64] {
    table.columns[table.find(name).unwrap()].numbers().unwrap()
}

pub fn missing(table: &Table, name: &str) -> usize {
    values(table, name).iter().filter(|value| value.is_nan()).count()
}

/// Reads a file of these heading lines and columns of numbers.
pub fn written(headings: &str, columns: &[&[f64]]) -> Table {
    let line = |row: usize| columns.iter().map(|column| column[row].to_string()).collect::<Vec<_>>().join(";") + "\n";
    let reading = Reading { decimal: Some(Decimal::Point), ..Reading::default() };
    read_as(format!("{headings}\n{}", (0..columns[0].len()).map(line).collect::<String>()), &reading).unwrap().0
}
