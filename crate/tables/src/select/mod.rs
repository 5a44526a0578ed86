//! From files to the rows and columns that a study trains on.

mod assemble;
mod copies;
mod order;
mod repeats;
mod screening;
mod stretches;
mod target;
mod unfit;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use emberlens_protocol::{ColumnKind, Result, RowOrder, Survey, TableError, TableNote, TableSettings, Unfit};

use self::assemble::Assembly;
use self::screening::Screening;
pub(crate) use self::target::emission;
use crate::schema::Schema;
use crate::summary::{self, summarise};
use crate::table::{Column, Table};

const TRACE_POINTS: usize = 1000;

/// What the user has decided. Whatever is `None` is found from the data.
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    pub target: Option<&'a str>,
    pub inputs: Option<&'a [String]>,
    pub settings: &'a TableSettings,
    pub numeric_target: bool,
}

#[derive(Clone, Debug)]
pub struct Selection {
    pub table: Rc<Table>,
    pub target: usize,
    pub inputs: Vec<usize>,
    /// The rows to train and test on, rising. Each has a target, and a time if the table has times.
    pub usable: Vec<usize>,
    /// Each row's group, from 0. A row whose group is blank is a group of its own.
    pub groups: Option<Vec<u32>>,
    pub survey: Survey,
    /// For [`align`](crate::align), when the model meets new tables.
    pub schema: Schema,
    /// Whether screening chose the inputs. If not, the user named them.
    pub is_screened: bool,
}

impl Selection {
    /// The inputs that screening gives when it sees only these rows of the table, as a fold's training side does.
    /// Named inputs stay as named. Where the rows leave no input, those of the whole table are kept.
    pub fn inputs_for(&self, rows: &[usize]) -> Vec<usize> {
        if !self.is_screened {
            return self.inputs.clone();
        }
        let Selection { table, target, survey, .. } = self;
        let given = survey.left_out.iter().filter(|(_, reason)| matches!(reason, Unfit::Group | Unfit::AlsoInLog));
        let given = given.filter_map(|(name, reason)| Some((table.find(name)?, *reason)));
        let mut rows: Vec<usize> = rows.iter().copied().filter(|&row| table.columns[*target].has(row)).collect();
        rows.sort_unstable();
        rows.dedup();
        let mut screening = Screening::of(table, *target, given, &rows);
        screening.drop_leaks(table, &rows, survey.order, is_log(survey.order, survey.window));
        Some(screening.inputs()).filter(|inputs| !inputs.is_empty()).unwrap_or_else(|| self.inputs.clone())
    }
}

/// Whether the rows are a plant's consecutive readings, rather than separate samples or means over windows.
fn is_log(order: RowOrder, window: Option<f64>) -> bool {
    order != RowOrder::Unordered && window.is_none()
}

pub fn select(tables: Vec<Table>, choice: Choice) -> Result<Selection> {
    let Assembly { table, target, join, has_log, duplicated, schema, mut notes } = assemble::assemble(tables, &choice)?;
    let window = join.as_ref().map(|join| join.seconds);
    let (settings, measured) = (choice.settings, &table.columns[target]);
    if measured.kind() == ColumnKind::Time || (choice.numeric_target && measured.numbers().is_none()) {
        return Err(TableError::NotNumbers { file: table.name.clone(), column: measured.name.clone() }.into());
    }
    let group = settings.group.as_deref().map(|name| table.require(name)).transpose()?;
    let times = table.times();

    let mut usable: Vec<usize> = (0..table.rows()).collect();
    let mut keep = |keeps: &dyn Fn(usize) -> bool, note: fn(u32) -> TableNote| {
        let before = usable.len();
        usable.retain(|&row| keeps(row));
        notes.extend((usable.len() < before).then(|| note((before - usable.len()) as u32)));
    };
    keep(&|row| measured.has(row), |rows| TableNote::NoTarget { rows });
    keep(&|row| times.is_none_or(|times| times[row].is_finite()), |rows| TableNote::NoTime { rows });
    keep(&|row| has_log.as_ref().is_none_or(|has_log| has_log[row]), |rows| TableNote::OutsideLog { rows });
    if usable.is_empty() {
        return Err(TableError::NoUsableRows { column: measured.name.clone() }.into());
    }

    let given =
        duplicated.into_iter().map(|column| (column, Unfit::AlsoInLog)).chain(group.map(|group| (group, Unfit::Group)));
    let mut screening = Screening::of(&table, target, given, &usable);
    let order = order::of(&table, target, &screening.inputs(), settings.in_time_order);
    screening.drop_leaks(&table, &usable, order, is_log(order, window));
    let stretches =
        if is_log(order, window) { stretches::find(&table, target, &screening.inputs()) } else { Vec::new() };
    if !settings.keep_stretches {
        let mut is_out = vec![false; table.rows()];
        stretches.iter().for_each(|stretch| is_out[stretch.start as usize..stretch.end as usize].fill(true));
        usable.retain(|&row| !is_out[row]);
    }

    let inputs = match choice.inputs {
        Some(names) => named_inputs(&table, target, names)?,
        None => screening.inputs(),
    };
    // A column that lost a file to its units must not slip out as mostly missing.
    table.check_units(if choice.inputs.is_some() { inputs.clone() } else { (0..table.columns.len()).collect() })?;
    if inputs.is_empty() {
        return Err(TableError::NoInputs { target: measured.name.clone() }.into());
    }
    for &column in inputs.iter().chain([&target]) {
        screening.reasons[column] = None;
        notes.extend(summary::notes(&table.columns[column]));
    }
    let survey = Survey {
        columns: table.columns.iter().map(summarise).collect(),
        target: measured.name.clone(),
        inputs: inputs.iter().map(|&input| table.columns[input].name.clone()).collect(),
        left_out: table
            .columns
            .iter()
            .zip(screening.reasons)
            .filter_map(|(column, reason)| Some((column.name.clone(), reason?)))
            .collect(),
        rows: table.rows(),
        usable_rows: usable.len(),
        order,
        window,
        join,
        stretches,
        trace: measured.numbers().map(trace).unwrap_or_default(),
        notes,
    };
    let groups = group.map(|group| groups(&table.columns[group]));
    let is_screened = choice.inputs.is_none();
    Ok(Selection { table: table.into(), target, inputs, usable, groups, survey, schema, is_screened })
}

fn named_inputs(table: &Table, target: usize, names: &[String]) -> Result<Vec<usize>> {
    let (mut inputs, mut seen) = (Vec::new(), HashSet::new());
    for name in names {
        match table.names().find_quantity(name).map_or_else(|| table.require(name), Ok)? {
            input if input == target => return Err(TableError::TargetAsInput { column: name.clone() }.into()),
            input => inputs.extend(seen.insert(input).then_some(input)),
        }
    }
    Ok(inputs)
}

fn groups(column: &Column) -> Vec<u32> {
    let mut codes = HashMap::new();
    let code = |row: usize| {
        let (key, next) =
            (if column.has(row) { Ok(column.level(row).to_bits()) } else { Err(row) }, codes.len() as u32);
        *codes.entry(key).or_insert(next)
    };
    (0..column.rows()).map(code).collect()
}

/// The lowest and the highest point of each stretch of rows.
fn trace(values: &[f64]) -> Vec<(u32, f64)> {
    let points: Vec<(u32, f64)> = (0..).zip(values.iter().copied()).filter(|(_, value)| value.is_finite()).collect();
    if points.len() <= TRACE_POINTS {
        return points;
    }
    let by_value = |a: &&(u32, f64), b: &&(u32, f64)| a.1.total_cmp(&b.1);
    let stretches = points.chunks(points.len().div_ceil(TRACE_POINTS / 2));
    let extremes = stretches.flat_map(|points| [points.iter().min_by(by_value), points.iter().max_by(by_value)]);
    let mut trace: Vec<(u32, f64)> = extremes.flatten().copied().collect();
    trace.sort_by_key(|point| point.0);
    trace.dedup();
    trace
}
