//! Makes new files into the tables that a trained model expects.

use emberlens_protocol::{Result, TableError};

use crate::combine::{combine, combine_loosely, numbered, split_side_by_side};
use crate::held;
use crate::join::{self, JoinSettings, Windows, attach, smooth};
use crate::schema::Schema;
use crate::table::Table;

/// Returns tables that each hold every input, in the units of training, with every row kept. `window` is the one that
/// training joined a log with. A table of sampling times is then joined in the same way, and a log alone is averaged
/// over the window before each row. Held or interpolated values of the target are reduced to the measured ones.
pub fn align(mut tables: Vec<Table>, inputs: &[String], window: Option<f64>, schema: &Schema) -> Result<Vec<Table>> {
    if tables.is_empty() {
        return Err(TableError::NoTables.into());
    }
    if window.is_some() {
        tables = numbered(tables).into_iter().flat_map(split_side_by_side).collect();
    }
    tables.iter_mut().try_for_each(|table| schema.conform(table, inputs))?;
    let mut tables = if window.is_some() { combine_loosely(tables) } else { combine(tables) };
    for table in tables.iter_mut().filter(|_| schema.reduces_target) {
        if let Some(target) = schema.target.as_ref().and_then(|target| table.find(target)) {
            held::reduce(table, target, schema.filling);
        }
    }
    if let Some(window) = window {
        tables = averaged(tables, inputs, window, schema)?;
    }
    for table in &tables {
        match inputs.iter().find(|input| table.find(input).is_none()) {
            Some(input) if schema.is_of_results(input) => {
                return Err(TableError::NeedsResults { column: input.clone() }.into());
            }
            Some(input) => {
                return Err(TableError::UnknownColumn { file: table.name.clone(), column: input.clone() }.into());
            }
            None => table.check_units(inputs.iter().filter_map(|input| table.find(input)))?,
        }
    }
    Ok(tables)
}

fn averaged(mut tables: Vec<Table>, inputs: &[String], window: f64, schema: &Schema) -> Result<Vec<Table>> {
    for log in tables.iter_mut().filter(|table| schema.is_log(table) || schema.tables.len() == 1) {
        for checks in &schema.checks {
            checks.blank_if_sparse(log, window);
            checks.apply(log);
        }
    }
    let held = |table: &Table| inputs.iter().filter(|input| table.find(input).is_some()).count();
    let smoothed = |log: &mut Table| {
        let target = schema.target.as_ref().and_then(|target| log.find(target));
        smooth(log, window, schema.least_coverage, target);
    };
    let rank = |table: &Table| (schema.is_log(table), held(table), table.rows());
    let sparsest = (0..tables.len()).min_by_key(|&index| rank(&tables[index]));
    let Some(index) = sparsest.filter(|&index| tables.len() > 1 && held(&tables[index]) < inputs.len()) else {
        tables.iter_mut().for_each(smoothed);
        return Ok(tables);
    };
    let mut samples = tables.remove(index);
    let settings = if schema.is_log(&samples) {
        // Several logs and no sampling times: the first gives the times.
        smoothed(&mut samples);
        JoinSettings {
            seconds: Some(window),
            side: Some(emberlens_protocol::WindowSide::Before),
            ..JoinSettings::default()
        }
    } else {
        let time = schema.join.time.clone().filter(|time| samples.find(time).is_some());
        JoinSettings { time, ..schema.join.clone() }
    };
    let join = join::choose(&samples, &settings, Some(window))?;
    samples.order_by(&join.time);
    let windows = Windows::of(&samples, &join)?;
    for log in &tables {
        let averaging = windows.over(log, schema.least_coverage)?;
        if averaging.is_empty() {
            return Err(TableError::NoOverlap { results: samples.name, log: log.name.clone() }.into());
        }
        attach(&mut samples, log, &averaging);
    }
    Ok(vec![samples])
}
