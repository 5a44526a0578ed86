//! Stacks files into one table.

mod merge;
mod numbered_header;
mod side_by_side;

use std::collections::HashSet;

use emberlens_protocol::ColumnKind;

use self::merge::{Part, merge};
pub(crate) use self::numbered_header::restore_header;
pub(crate) use self::side_by_side::split_side_by_side;
use crate::clock::monotonic_times;
use crate::names::{NameIndex, quantity_key};
use crate::table::{Column, Table};
use crate::time_roles::TimeRole;

/// Files with the same columns, in any order, become one table, stably sorted by time where there is one.
pub fn combine(tables: Vec<Table>) -> Vec<Table> {
    stack_alike(numbered(tables), |first, other| keys(first, |_| true) == keys(other, |_| true))
}

/// As [`combine`], but files need share only most of their columns, as when a tag was added one day.
pub(crate) fn combine_loosely(tables: Vec<Table>) -> Vec<Table> {
    stack_alike(tables, |first, other| {
        let [first, other] = [first, other].map(|table| keys(table, |column| column.kind() != ColumnKind::Time));
        2 * first.intersection(&other).count() > first.len().max(other.len())
    })
}

/// Marks each row with the index of its file.
pub(crate) fn numbered(mut tables: Vec<Table>) -> Vec<Table> {
    for (file, table) in (0..).zip(&mut tables) {
        table.origins.iter_mut().for_each(|origin| origin.0 = file);
    }
    tables
}

fn keys(table: &Table, counts: impl Fn(&Column) -> bool) -> HashSet<String> {
    table.columns.iter().filter(|column| counts(column)).map(|column| quantity_key(&column.name)).collect()
}

fn stack_alike(tables: Vec<Table>, are_alike: impl Fn(&Table, &Table) -> bool) -> Vec<Table> {
    let mut groups: Vec<Vec<Table>> = Vec::new();
    for table in tables {
        match groups.iter_mut().find(|group| are_alike(&group[0], &table)) {
            Some(group) => group.push(table),
            None => groups.push(vec![table]),
        }
    }
    groups.into_iter().filter_map(stack).collect()
}

/// One table with every column of any of these.
pub(crate) fn stack(mut tables: Vec<Table>) -> Option<Table> {
    let name = tables.first()?.name.clone();
    // Without times, only the numbers in names such as `log_2011` and `log_2012` give the order.
    let pattern = |name: &str| name.replace(|letter: char| letter.is_ascii_digit(), "");
    if tables.iter().all(|table| table.times().is_none() && pattern(&table.name) == pattern(&name)) {
        let numbers =
            |name: &str| name.split(|letter: char| !letter.is_ascii_digit()).flat_map(str::parse).collect::<Vec<u64>>();
        tables.sort_by_cached_key(|table| numbers(&table.name));
    }
    let lacks_header = tables.iter().all(|table| table.lacks_header);
    let files = Vec::from_iter(tables.iter().map(|table| table.name.clone()));
    let (mut names, mut columns, mut origins) = (NameIndex::default(), Vec::<Vec<Part>>::new(), Vec::new());
    for (table, file) in tables.into_iter().zip(&files) {
        let places = places(&table, &names, &columns);
        for (column, place) in table.columns.into_iter().zip(places) {
            let place = place.unwrap_or_else(|| {
                names.push(&column.name);
                columns.push(Vec::new());
                columns.len() - 1
            });
            columns[place].push(Part { file, first_row: origins.len(), column });
        }
        origins.extend(table.origins);
    }
    let columns = columns.into_iter().filter_map(|parts| merge(parts, origins.len())).collect();
    let mut whole = Table::from_columns(&name, columns);
    (whole.origins, whole.lacks_header) = (origins, lacks_header);
    if let Some(clock) = whole.clock().map(|clock| clock.name.clone()) {
        whole.order_by(&clock);
    }
    Some(whole)
}

/// For each of a table's columns, the index of the existing column that it belongs to.
fn places(table: &Table, names: &NameIndex, columns: &[Vec<Part>]) -> Vec<Option<usize>> {
    let mut places = names.match_all(&Vec::from_iter(table.columns.iter().map(|column| column.name.as_str())));
    // `Time` in one export is `Timestamp` in the next.
    let own = Vec::from_iter((0..places.len()).filter(|&index| table.columns[index].times().is_some()));
    let earlier = Vec::from_iter((0..columns.len()).filter(|&index| columns[index][0].column.times().is_some()));
    if let (&[own], &[earlier]) = (&own[..], &earlier[..])
        && !places.contains(&Some(earlier))
        && TimeRole::of(&table.columns[own].name) == TimeRole::of(&columns[earlier][0].column.name)
    {
        places[own].get_or_insert(earlier);
    }
    places
}

/// Each row's time, or that of the row above where it has none.
pub(crate) fn forward_filled(times: &[f64]) -> Vec<f64> {
    let mut last = f64::NEG_INFINITY;
    let carry = |&time: &f64| {
        last = if time.is_finite() { time } else { last };
        last
    };
    times.iter().map(carry).collect()
}

impl Table {
    /// Sorts the rows stably by a column of times, keeping each file's order through an hour that repeats.
    pub(crate) fn order_by(&mut self, clock: &str) {
        let Some(clock) = self.find(clock).filter(|&clock| self.sorted_by != Some(clock)) else { return };
        (self.sorted_by, self.monotonic) = (Some(clock), monotonic_times(self, &self.columns[clock]));
        if let Some(times) = self.times().map(forward_filled).filter(|times| !times.is_sorted()) {
            let mut order: Vec<usize> = (0..times.len()).collect();
            order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
            self.keep(&order);
        }
    }
}
