//! Stacks files into one table, and parts the tables that one file holds side by side.

use std::collections::HashSet;

use emberlens_protocol::ColumnKind;

use crate::statistics::few_distinct;
use crate::summary::{commonest, summarise};
use crate::table::{Column, Dictionary, MISSING, Table, Values, name_key};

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

/// Marks each row with the place of its file.
pub(crate) fn numbered(mut tables: Vec<Table>) -> Vec<Table> {
    for (file, table) in (0..).zip(&mut tables) {
        table.origins.iter_mut().for_each(|origin| origin.0 = file);
    }
    tables
}

fn keys(table: &Table, counts: impl Fn(&Column) -> bool) -> HashSet<String> {
    table.columns.iter().filter(|column| counts(column)).map(|column| name_key(&column.name)).collect()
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
    let total: usize = tables.iter().map(Table::rows).sum();
    let mut tables = tables.into_iter();
    let mut whole = Table { name, ..tables.next()? };
    for table in tables {
        let rows = whole.rows();
        for column in table.columns {
            let is_free = |index: &usize| whole.columns[*index].rows() == rows;
            let index = whole.find(&column.name).filter(is_free).unwrap_or_else(|| {
                whole.columns.push(Column::new(column.name.clone(), None, Values::Numbers(vec![f64::NAN; rows])));
                whole.columns.len() - 1
            });
            append(&mut whole.columns[index], column, total);
        }
        whole.origins.extend(table.origins);
        whole.columns.iter_mut().for_each(|column| column.values.resize(whole.origins.len()));
    }
    sort_by_time(&mut whole);
    Some(whole)
}

fn append(column: &mut Column, mut more: Column, total: usize) {
    if column.kind() != more.kind() {
        reconcile(column, &mut more);
    }
    match (&mut column.values, more.values) {
        (Values::Numbers(values) | Values::Times(values), Values::Numbers(later) | Values::Times(later)) => {
            values.reserve_exact(total.saturating_sub(values.len()));
            values.extend(later);
        }
        (Values::Text { names, codes }, Values::Text { names: later_names, codes: later }) => {
            let mut dictionary = Dictionary::default();
            let [own, other] =
                [&*names, &later_names].map(|names| names.iter().map(|name| dictionary.code(name)).collect::<Vec<_>>());
            let recode = |code: u32, new: &[u32]| new.get(code as usize).copied().unwrap_or(MISSING);
            codes.iter_mut().for_each(|code| *code = recode(*code, &own));
            codes.extend(later.into_iter().map(|code| recode(code, &other)));
            *names = dictionary.names;
        }
        _ => {}
    }
    for (word, count) in more.junk {
        match column.junk.iter_mut().find(|(own, _)| *own == word) {
            Some((_, sum)) => *sum += count,
            None => column.junk.push((word, count)),
        }
    }
    column.junk = commonest(std::mem::take(&mut column.junk), 8);
    column.below_limit += more.below_limit;
    column.unit = column.unit.take().or(more.unit);
}

/// Gives one type to a column that two files read differently.
fn reconcile(first: &mut Column, second: &mut Column) {
    // A tag that was down all day holds a word or two, which must not turn the other days' numbers into text.
    let is_down = |column: &Column, other: &Column| match &column.values {
        Values::Text { names, .. } if names.len() <= 2 && other.kind() != ColumnKind::Text => {
            few_distinct((0..other.rows()).map(|row| other.level(row)), 5).is_none()
        }
        _ => column.filled() == 0,
    };
    let blank = |column: &mut Column, like: &Column| {
        column.junk.extend(summarise(column).categories);
        let rows = column.rows();
        column.values = like.values.take(&[]);
        column.values.resize(rows);
    };
    if is_down(second, first) {
        blank(second, first);
    } else if is_down(first, second) {
        blank(first, second);
    } else {
        for column in [first, second].into_iter().filter(|column| column.kind() != ColumnKind::Text) {
            let mut dictionary = Dictionary::default();
            let codes =
                (0..column.rows()).map(|row| column.text(row).map_or(MISSING, |text| dictionary.code(&text))).collect();
            column.values = Values::Text { names: dictionary.names, codes };
        }
    }
}

/// Each row's time, or that of the row above where it has none.
pub(crate) fn carried(times: &[f64]) -> Vec<f64> {
    let mut last = f64::NEG_INFINITY;
    let carry = |&time: &f64| {
        last = if time.is_finite() { time } else { last };
        last
    };
    times.iter().map(carry).collect()
}

fn sort_by_time(table: &mut Table) {
    if let Some(times) = table.times().map(carried).filter(|times| !times.is_sorted()) {
        let mut order: Vec<usize> = (0..times.len()).collect();
        order.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        table.keep(&order);
    }
}

/// A historian may export tags beside each other, each with its own column of times and its own length.
pub(crate) fn split_side_by_side(mut table: Table) -> Vec<Table> {
    let length = |column: &Column| (0..column.rows()).rfind(|&row| column.has(row)).map_or(0, |last| last + 1);
    let is_clock = |index: usize| {
        let (own, next) = (&table.columns[index], table.columns.get(index + 1));
        own.kind() == ColumnKind::Time && next.is_some_and(|next| next.kind() != ColumnKind::Time)
    };
    let clocks: Vec<usize> = (0..table.columns.len()).filter(|&index| is_clock(index)).collect();
    let mut starts: Vec<(usize, usize)> = Vec::new();
    for (place, &clock) in clocks.iter().enumerate() {
        let rows = length(&table.columns[clock]);
        // A date that is merely blank in some rows has gaps, or values beside and below it.
        let block = &table.columns[clock..clocks.get(place + 1).copied().unwrap_or(table.columns.len())];
        if rows == 0
            || 100 * block[0].filled() < 99 * rows
            || block.iter().any(|column| column.times().is_none() && length(column) > rows)
        {
            return vec![table];
        }
        if starts.last().is_none_or(|&(_, earlier)| earlier != rows) {
            let start = (0..clock).rev().take_while(|&index| table.columns[index].kind() == ColumnKind::Time).last();
            starts.push((start.unwrap_or(clock), rows));
        }
    }
    if starts.len() < 2 {
        return vec![table];
    }
    starts[0].0 = 0;
    let part = |(start, rows): (usize, usize)| {
        let mut columns = table.columns.split_off(start);
        columns.iter_mut().for_each(|column| column.values.resize(rows));
        Table { name: table.name.clone(), columns, origins: table.origins[..rows].to_vec() }
    };
    let mut parts: Vec<Table> = starts.into_iter().rev().map(part).collect();
    parts.reverse();
    parts
}
