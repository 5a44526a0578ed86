//! Tells rows that follow each other in time from rows that are shuffled, or sorted by class or by size.

use emberlens_protocol::RowOrder;

use crate::statistics::{correlation, distinct_up_to, finite, median, ranks};
use crate::summary::FEW_VALUES;
use crate::table::{Column, Table};

/// The most rows that are looked at, from the middle of the table.
const SAMPLE_ROWS: usize = 10_000;

pub fn of(table: &Table, target: usize, inputs: &[usize], chosen: Option<bool>) -> RowOrder {
    if table.times().is_some() {
        RowOrder::Timed
    } else if chosen.unwrap_or_else(|| is_autocorrelated(table, target, inputs)) {
        RowOrder::InTimeOrder
    } else {
        RowOrder::Unordered
    }
}

fn is_autocorrelated(table: &Table, target: usize, inputs: &[usize]) -> bool {
    let start = table.rows().saturating_sub(SAMPLE_ROWS) / 2;
    let rows: Vec<usize> = (start..table.rows().min(start + SAMPLE_ROWS)).collect();
    let columns = || [&target].into_iter().chain(inputs).map(|&column| &table.columns[column]);
    let sorted_by = columns().find(|column| is_sorted_by_class(column));
    // Rows of one class are alike for that reason alone, so each class is measured from its own mean.
    let blocks: Vec<&[usize]> =
        rows.chunk_by(|&a, &b| sorted_by.is_none_or(|class| class.level(a) == class.level(b))).collect();
    let autocorrelation = |column: &Column| {
        let values = &column.numbers()?[start..start + rows.len()];
        distinct_up_to(values.iter().copied(), 2).is_none().then_some(())?;
        let mut ranks = ranks(values);
        for block in &blocks {
            let block = &mut ranks[block[0] - start..][..block.len()];
            let known = finite(block.iter().copied());
            let mean = known.iter().sum::<f64>() / known.len() as f64;
            block.iter_mut().for_each(|rank| *rank -= mean);
        }
        let ranks = finite(ranks);
        Some(correlation(&ranks, ranks.get(1..)?))
    };
    let is_monotone = |column: &Column| {
        let values = finite(column.numbers().unwrap_or_default().iter().copied());
        distinct_up_to(values.iter().copied(), FEW_VALUES).is_none()
            && (values.is_sorted() || values.iter().rev().is_sorted())
    };
    let usual = median(columns().filter_map(autocorrelation)).unwrap_or(0.0);
    let chance = 3.0 / (rows.len() as f64).sqrt();
    if is_monotone(&table.columns[target]) {
        false
    } else if sorted_by.is_some() {
        usual >= chance.max(0.75)
    } else {
        // A target that follows its neighbours leaks across a random split, however noisy the inputs are.
        let is_sorted_by_input = columns().any(is_monotone);
        let own = autocorrelation(&table.columns[target]).filter(|_| !is_sorted_by_input).unwrap_or(0.0);
        usual.max(own) >= chance.max(0.5)
    }
}

/// Whether a column has few values, and hardly ever returns to one that it has left.
fn is_sorted_by_class(column: &Column) -> bool {
    let levels = || (0..column.rows()).map(|row| column.level(row)).filter(|level| level.is_finite());
    distinct_up_to(levels(), FEW_VALUES).is_some_and(|classes| {
        let changes = levels().zip(levels().skip(1)).filter(|(a, b)| a != b).count();
        classes.len() > 1 && changes < 2 * classes.len() && 3 * changes < column.rows()
    })
}
