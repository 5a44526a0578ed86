//! Separates the tables that one file holds side by side.

use emberlens_protocol::ColumnKind;

use crate::table::{Column, Table};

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
        columns.iter_mut().for_each(|column| column.resize(rows));
        let mut part = Table::from_columns(&table.name, columns);
        (part.origins, part.lacks_header) = (table.origins[..rows].to_vec(), table.lacks_header);
        part
    };
    let mut parts: Vec<Table> = starts.into_iter().rev().map(part).collect();
    parts.reverse();
    parts
}
