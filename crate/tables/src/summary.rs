//! What the preview shows of a column.

use std::cmp::Reverse;

use emberlens_protocol::{ColumnSummary, Histogram};

use crate::statistics::{few_distinct, range};
use crate::table::{Column, Values};

const BINS: usize = 24;
const FIRST_CELLS: usize = 5;
const CATEGORIES: usize = 50;
/// Whole numbers with no more distinct values than this may be classes.
pub const FEW_VALUES: usize = 20;

pub fn summarise(column: &Column) -> ColumnSummary {
    let filled = column.filled();
    let mean = |values: &[f64]| values.iter().filter(|value| value.is_finite()).sum::<f64>() / filled as f64;
    ColumnSummary {
        name: column.name.clone(),
        kind: column.kind(),
        unit: column.unit.clone(),
        missing: column.rows() - filled,
        mean: column.numbers().map(mean).filter(|mean| mean.is_finite()),
        histogram: column.numbers().or(column.times()).and_then(histogram),
        categories: categories(column),
        junk: column.junk.clone(),
        below_limit: column.below_limit,
        first: (0..column.rows().min(FIRST_CELLS)).map(|row| column.text(row).unwrap_or_default()).collect(),
    }
}

/// Equal counts keep their order.
pub fn commonest(mut counts: Vec<(String, u32)>, most: usize) -> Vec<(String, u32)> {
    counts.sort_by_key(|(_, count)| Reverse(*count));
    counts.truncate(most);
    counts
}

fn histogram(values: &[f64]) -> Option<Histogram> {
    let (low, high) = range(values.iter().copied())?;
    let mut counts = vec![0; if high > low { BINS } else { 1 }];
    let (last, density) = (counts.len() - 1, BINS as f64 / (high - low));
    for value in values.iter().filter(|value| value.is_finite()) {
        counts[(((value - low) * density) as u32 as usize).min(last)] += 1;
    }
    Some(Histogram { low, high, counts })
}

fn categories(column: &Column) -> Vec<(String, u32)> {
    match &column.values {
        Values::Times(_) => Vec::new(),
        Values::Numbers(values) => {
            let levels = few_distinct(values.iter().copied(), FEW_VALUES);
            let levels = levels.filter(|levels| levels.iter().all(|level| level.fract() == 0.0)).unwrap_or_default();
            let count = |level: f64| values.iter().filter(|&&value| value == level).count() as u32;
            commonest(levels.into_iter().map(|level| ((level + 0.0).to_string(), count(level))).collect(), CATEGORIES)
        }
        Values::Text { names, codes } => {
            let mut counts = vec![0; names.len()];
            for &code in codes {
                if let Some(count) = counts.get_mut(code as usize) {
                    *count += 1;
                }
            }
            commonest(names.iter().cloned().zip(counts).filter(|(_, count)| *count > 0).collect(), CATEGORIES)
        }
    }
}
