//! Removes the rows that overlapping exports hold twice.

use std::collections::HashMap;

use crate::table::Table;

/// Without times, equal rows may be genuine. They count as an overlap only if this many consecutive rows are also in
/// another file.
const OVERLAP_ROWS: usize = 5;

/// Gives the count removed.
pub fn remove(table: &mut Table) -> usize {
    let rows: Vec<usize> = (0..table.rows()).collect();
    let mut is_repeat = vec![false; rows.len()];
    if let Some(times) = table.times() {
        for rows in rows.chunk_by(|&a, &b| times[a] == times[b]).filter(|rows| rows.len() > 1) {
            duplicates(table, rows).for_each(|(row, _)| is_repeat[row] = true);
        }
    } else if table.origins.iter().any(|origin| origin.0 != table.origins[0].0) {
        let copies: Vec<_> =
            duplicates(table, &rows).filter(|&(row, first)| table.origin(row).0 != table.origin(first).0).collect();
        for run in copies.chunk_by(|a, b| a.0 + 1 == b.0) {
            let in_step = run.windows(2).filter(|pair| pair[0].1 + 1 == pair[1].1).count() + 1;
            if in_step >= OVERLAP_ROWS && 2 * in_step > run.len() {
                run.iter().for_each(|&(row, _)| is_repeat[row] = true);
            }
        }
    }
    let kept: Vec<usize> = rows.into_iter().filter(|&row| !is_repeat[row]).collect();
    if kept.len() < is_repeat.len() {
        table.keep(&kept);
    }
    is_repeat.len() - kept.len()
}

/// Each of `rows` that equals an earlier one, with the first that it equals.
fn duplicates<'a>(table: &'a Table, rows: &'a [usize]) -> impl Iterator<Item = (usize, usize)> + 'a {
    let cells = move |row: usize| table.cells(row);
    let mut seen = HashMap::new();
    rows.iter().filter_map(move |&row| {
        let digest =
            cells(row).fold(0u64, |digest, cell| (digest.rotate_left(29) ^ cell).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let first = *seen.entry(digest).or_insert(row);
        (first != row && cells(row).eq(cells(first))).then_some((row, first))
    })
}
