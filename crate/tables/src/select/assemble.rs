//! Makes one table of all the files: those with the target are stacked, and the others are joined to them by time.

use std::collections::{BTreeSet, HashMap, HashSet};

use emberlens_protocol::{Error, Join, Result, SamplingWindow, TABLE_CELLS, TableError, TableNote};

use super::{Choice, repeats, target};
use crate::combine::{combine_loosely, numbered, restore_header, split_side_by_side, stack};
use crate::held;
use crate::join::{self, JoinSettings, LogChecks, Windows, attach, smooth};
use crate::names::quantity_key;
use crate::schema::{Field, Schema};
use crate::statistics::{distinct_up_to, median, steps};
use crate::summary::FEW_VALUES;
use crate::table::Table;
use crate::units::split_heading;

/// A mean over less of its window than this is missing.
const MIN_COVERAGE: f64 = 0.5;

pub struct Assembly {
    pub table: Table,
    pub target: usize,
    pub join: Option<Join>,
    /// After a join, whether any log covers each result's window.
    pub has_log: Option<Vec<bool>>,
    /// The results' own columns of quantities that a joined log has too.
    pub duplicated: Vec<usize>,
    pub schema: Schema,
    pub notes: Vec<TableNote>,
}

pub fn assemble(tables: Vec<Table>, choice: &Choice) -> Result<Assembly> {
    let first = tables.first().ok_or(TableError::NoTables)?.name.clone();
    let mut notes = Vec::new();
    let parts = parts(tables, &mut notes)?;
    let name = match choice.target {
        Some(name) => name.to_owned(),
        None => target::pick(&parts, choice).ok_or_else(|| TableError::NoTargetColumn { file: first.clone() })?,
    };
    let (mut results, logs) = with_target(parts, &name);
    // The first file gives the units, and limits are typed in the unit of the target as it was named.
    if results.iter().all(|table| table.times().is_some()) {
        results.sort_by_key(|table| table.find(&name).is_none());
    }
    let names = results.iter().flat_map(|table| &table.columns).map(|column| &column.name);
    let is_partial = |name: &&String| results.iter().any(|table| table.names().find_quantity(name).is_none());
    let partial = BTreeSet::from_iter(names.filter(|_| results.len() > 1).filter(is_partial).cloned());
    notes.extend((!partial.is_empty()).then(|| TableNote::PartialColumns { columns: partial.into_iter().collect() }));

    let mut table = stack(results).ok_or_else(|| TableError::UnknownColumn { file: first, column: name.clone() })?;
    let target = table.names().find_quantity(&name).map_or_else(|| table.require(&name), Ok)?;
    table.check_units([target])?;
    let mut repeated = repeats::remove(&mut table);
    let mut logs = combine_loosely(logs);
    repeated += logs.iter_mut().map(repeats::remove).sum::<usize>();

    let (join, target_name) = (JoinSettings::of(choice.settings), table.columns[target].name.clone());
    let schema = Schema { target: Some(target_name), join, least_coverage: MIN_COVERAGE, ..Schema::of(&table) };
    let mut assembly = Assembly { table, target, join: None, has_log: None, duplicated: Vec::new(), schema, notes };
    assembly.reduce_target(choice);
    assembly.join_logs(logs)?;
    assembly.notes.extend((repeated > 0).then_some(TableNote::RepeatedRows { rows: repeated as u32 }));
    assembly.average_for_pasted_results();
    Ok(assembly)
}

/// The tables that the files hold.
fn parts(mut tables: Vec<Table>, notes: &mut Vec<TableNote>) -> Result<Vec<Table>> {
    if let Some(named) = tables.iter().find(|table| !table.lacks_header) {
        let names = Vec::from_iter(named.tags().map(|column| column.name.clone()));
        let names = Vec::from_iter(names.iter().map(String::as_str));
        tables.iter_mut().for_each(|table| restore_header(table, &names));
    }
    let (mut parts, mut cells) = (Vec::new(), 0);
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
    Ok(parts)
}

/// The tables that hold the target, also in another unit if they are otherwise alike, and the others.
fn with_target(tables: Vec<Table>, target: &str) -> (Vec<Table>, Vec<Table>) {
    let first = tables.iter().find(|table| table.find(target).is_some());
    let has_target = |table: &Table| {
        table.find(target).is_some()
            || (table.names().find_quantity(target).is_some()
                && first.map_or(split_heading(target).is_none(), |first| is_same_kind(table, first)))
    };
    let mut marks = Vec::from_iter(tables.iter().map(has_target)).into_iter();
    tables.into_iter().partition(|_| marks.next() == Some(true))
}

/// Whether `other` has most of the table's columns.
fn is_same_kind(table: &Table, other: &Table) -> bool {
    let names = other.names();
    2 * table.tags().filter(|column| names.find_quantity(&column.name).is_some()).count() > table.tags().count()
}

fn is_denser(log: &Table, results: &Table) -> bool {
    let step = |table: &Table| median(steps(table.times()?));
    step(log).zip(step(results)).is_some_and(|(own, other)| 3.0 * own <= other)
}

impl Assembly {
    fn reduce_target(&mut self, choice: &Choice) {
        let (settings, column) = (choice.settings, &self.table.columns[self.target]);
        let levels = column.numbers().and_then(|values| distinct_up_to(values.iter().copied(), FEW_VALUES + 1));
        // A class lasts for many rows by nature, and so does a result that belongs to a whole group.
        let may_be_classes =
            !choice.numeric_target && levels.is_some_and(|levels| levels.iter().all(|level| level.fract() == 0.0));
        let is_ordered = self.table.times().is_some() || settings.in_time_order != Some(false);
        self.schema.reduces_target = is_ordered && !(settings.keep_held || may_be_classes || settings.group.is_some());
        let column = column.name.clone();
        if self.schema.reduces_target
            && let Some(held::Reduction { filling, kept, blanked }) = held::reduce(&mut self.table, self.target, None)
        {
            self.schema.filling = Some(filling);
            self.notes.push(TableNote::HeldTarget { column, filling, values: kept as u32, rows: blanked as u32 });
        }
    }

    fn join_logs(&mut self, logs: Vec<Table>) -> Result<()> {
        // Results that have only times beside them, or little more, are of no use without their log.
        let needs_log = self.table.columns.iter().filter(|column| column.numbers().is_some()).count() <= 2;
        let mut failure = None;
        for mut log in logs {
            // A file that lacks only the target is more of the same table, not a log to join.
            let is_more = is_same_kind(&log, &self.table) && !is_denser(&log, &self.table);
            match (!is_more).then(|| self.join_log(&mut log)) {
                Some(Ok(())) => continue,
                Some(Err(cause @ Error::Table(TableError::UnknownColumn { .. }))) => return Err(cause),
                Some(Err(cause)) if log.columns.len() > 1 => failure = failure.or(Some(cause)),
                _ => {}
            }
            self.notes.push(TableNote::UnusedFile { file: log.name });
        }
        failure.filter(|_| needs_log && self.join.is_none()).map_or(Ok(()), Err)
    }

    fn join_log(&mut self, log: &mut Table) -> Result<()> {
        let mut join = self.join.clone().map_or_else(|| join::choose(&self.table, &self.schema.join, None), Ok)?;
        self.table.order_by(&join.time);
        let windows = Windows::of(&self.table, &join)?;
        let averaging = windows.over(log, MIN_COVERAGE)?;
        let covered = averaging.has_log();
        if !covered.contains(&true) {
            return Err(TableError::NoOverlap { results: self.table.name.clone(), log: log.name.clone() }.into());
        }
        let has_log = self.has_log.get_or_insert_with(|| vec![false; covered.len()]);
        has_log.iter_mut().zip(covered).for_each(|(has_log, is_covered)| *has_log |= is_covered);

        let logged: HashSet<String> = log.tags().map(|column| quantity_key(&column.name)).collect();
        let own = self.schema.tables[0].iter().filter(|field| logged.contains(&quantity_key(&field.name)));
        self.duplicated.extend(own.filter_map(|field| self.table.find(&field.name)));
        let mut checks = LogChecks::fit(log, None);
        checks.apply(log);
        let names = attach(&mut self.table, log, &averaging);
        let renamed: HashMap<&str, &String> = log.tags().map(|column| column.name.as_str()).zip(&names).collect();
        checks.rename(|name| renamed.get(name).copied().cloned());
        self.schema.checks.push(checks);
        self.schema.tables.push(log.tags().zip(names).map(|(column, name)| Field::of(column, &name)).collect());
        self.schema.has_header &= !log.lacks_header;
        self.schema.join.time = Some(join.time.clone());
        join.is_zone_unknown |= windows.is_zone_unknown(log);
        self.join = Some(join);
        Ok(())
    }

    /// Results may also have been pasted into the log itself, as a column that is mostly blank.
    fn average_for_pasted_results(&mut self) {
        let is_sparse = 2 * self.table.columns[self.target].filled() < self.table.rows();
        let seconds = self.schema.join.seconds.filter(|&seconds| seconds > 0.0 && is_sparse && self.join.is_none());
        if let Some((seconds, time)) = seconds.zip(self.table.clock().map(|clock| clock.name.clone())) {
            let checks = LogChecks::fit(&self.table, Some(self.target));
            checks.apply(&mut self.table);
            self.schema.checks.push(checks);
            smooth(&mut self.table, seconds, MIN_COVERAGE, Some(self.target));
            self.join = Some(Join {
                time,
                window: SamplingWindow::Before,
                seconds,
                clock_offset: 0.0,
                is_zone_unknown: false,
                is_pasted: true,
            });
        }
    }
}
