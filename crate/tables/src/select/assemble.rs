//! Makes one table of all the files: those with the target are stacked, and the others are joined to them by time.

use emberlens_protocol::{Result, TABLE_CELLS, TableError, TableNote};

use super::{Choice, repeats, target};
use crate::combine::{combine_loosely, numbered, split_side_by_side, stack};
use crate::join::{Windows, attach, smooth};
use crate::table::Table;

pub struct Assembly {
    pub table: Table,
    pub target: usize,
    pub window: Option<f64>,
    /// After a join, whether any log has rows in each result's window.
    pub has_log: Option<Vec<bool>>,
    pub notes: Vec<TableNote>,
}

pub fn assemble(tables: Vec<Table>, choice: &Choice) -> Result<Assembly> {
    let first = tables.first().ok_or(TableError::NoTables)?.name.clone();
    let (mut parts, mut notes, mut cells) = (Vec::new(), Vec::new(), 0);
    for table in numbered(tables) {
        let file = table.name.clone();
        cells += table.rows() as u64 * table.columns.len() as u64;
        if cells > TABLE_CELLS {
            return Err(TableError::TooManyCells { file, cells }.into());
        }
        let own = split_side_by_side(table);
        notes.extend((own.len() > 1).then_some(TableNote::SideBySide { file, tables: own.len() as u32 }));
        parts.extend(own);
    }
    let name = match choice.target {
        Some(name) => name.to_owned(),
        None => target::pick(&parts, choice).ok_or_else(|| TableError::NoTargetColumn { file: first.clone() })?,
    };
    let (results, others): (Vec<Table>, Vec<Table>) = parts.into_iter().partition(|table| table.find(&name).is_some());
    let is_partial = |name: &&String| results.len() > 1 && results.iter().any(|table| table.find(name).is_none());
    let names = results.iter().flat_map(|table| &table.columns).map(|column| &column.name);
    let mut partial: Vec<String> = names.filter(is_partial).cloned().collect();
    partial.sort_unstable();
    partial.dedup();
    notes.extend((!partial.is_empty()).then_some(TableNote::PartialColumns { columns: partial }));

    let mut table = stack(results).ok_or_else(|| TableError::UnknownColumn { file: first, column: name.clone() })?;
    let target = table.require(&name)?;
    let mut repeated = repeats::remove(&mut table);
    // Results that have only times beside them, or little more, are of no use without their log.
    let needs_log = table.columns.iter().filter(|column| column.numbers().is_some()).count() <= 2;
    let (windows, mut has_log, mut failure) = (Windows::of(&table, choice.settings.window), None, None);
    // A file that lacks only the target is more of the same table, not a log to join.
    let is_same_kind = |log: &Table, table: &Table| {
        let own = || log.columns.iter().filter(|column| column.times().is_none());
        2 * own().filter(|column| table.find(&column.name).is_some()).count() > own().count()
    };
    for mut log in combine_loosely(others) {
        repeated += repeats::remove(&mut log);
        let rows = match &windows {
            _ if is_same_kind(&log, &table) => Err(None),
            None => Err(Some(TableError::NoTimes { file: table.name.clone() })),
            Some(_) if log.times().is_none() => Err(Some(TableError::NoTimes { file: log.name.clone() })),
            Some(windows) => Some(windows.rows_of(&log))
                .filter(|rows| rows.iter().any(|rows| !rows.is_empty()))
                .ok_or_else(|| Some(TableError::NoOverlap { results: table.name.clone(), log: log.name.clone() })),
        };
        match rows {
            Ok(rows) => {
                attach(&mut table, &log, &rows);
                let has_log = has_log.get_or_insert_with(|| vec![false; rows.len()]);
                has_log.iter_mut().zip(&rows).for_each(|(has_log, rows)| *has_log |= !rows.is_empty());
            }
            Err(cause) => {
                failure = failure.or(cause.filter(|_| log.columns.len() > 1));
                notes.push(TableNote::UnusedFile { file: log.name });
            }
        }
    }
    if let Some(failure) = failure.filter(|_| needs_log && has_log.is_none()) {
        return Err(failure.into());
    }
    notes.extend((repeated > 0).then_some(TableNote::RepeatedRows { rows: repeated as u32 }));
    let mut window = windows.filter(|_| has_log.is_some()).map(|windows| windows.length);
    // Results may also have been pasted into the log itself, as a column that is mostly blank.
    if window.is_none() && table.times().is_some() && 2 * table.columns[target].filled() < table.rows() {
        window = choice.settings.window.filter(|window| window.is_finite() && *window > 0.0);
        window.into_iter().for_each(|window| smooth(&mut table, window, Some(target)));
    }
    Ok(Assembly { table, target, window, has_log, notes })
}
