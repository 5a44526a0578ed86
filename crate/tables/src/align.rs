//! Makes new files into the tables that a trained model expects.

use emberlens_protocol::{Result, TableError};

use crate::combine::{combine, combine_loosely, numbered, split_side_by_side};
use crate::join::{Windows, attach, smooth};
use crate::schema::Schema;
use crate::table::Table;

/// Tables that each hold every input, with every row kept. `window` is the one that training joined a log with: a
/// table of sampling times is then joined in the same way, and a log alone is averaged over the window before each row.
pub fn align(tables: Vec<Table>, inputs: &[String], window: Option<f64>, _schema: &Schema) -> Result<Vec<Table>> {
    if tables.is_empty() {
        return Err(TableError::NoTables.into());
    }
    let held = |table: &Table| inputs.iter().filter(|input| table.find(input).is_some()).count();
    let tables = match window {
        None => combine(tables),
        Some(window) => {
            let mut tables = combine_loosely(numbered(tables).into_iter().flat_map(split_side_by_side).collect());
            let sparsest = (0..tables.len()).min_by_key(|&index| (held(&tables[index]), tables[index].rows()));
            match sparsest.filter(|&index| tables.len() > 1 && held(&tables[index]) < inputs.len()) {
                Some(index) => vec![joined(tables.remove(index), &tables, window)?],
                None => {
                    tables.iter_mut().for_each(|log| smooth(log, window, None));
                    tables
                }
            }
        }
    };
    for table in &tables {
        inputs.iter().try_for_each(|input| table.require(input).map(drop))?;
    }
    Ok(tables)
}

fn joined(mut samples: Table, logs: &[Table], window: f64) -> Result<Table> {
    let untimed = |table: &Table| TableError::NoTimes { file: table.name.clone() };
    let windows = Windows::of(&samples, Some(window)).ok_or_else(|| untimed(&samples))?;
    for log in logs {
        log.times().ok_or_else(|| untimed(log))?;
        let rows = windows.rows_of(log);
        if rows.iter().all(|rows| rows.is_empty()) {
            return Err(TableError::NoOverlap { results: samples.name, log: log.name.clone() }.into());
        }
        attach(&mut samples, log, &rows);
    }
    Ok(samples)
}
