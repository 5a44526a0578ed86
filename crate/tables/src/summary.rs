//! What the preview shows of a column.

use std::cmp::Reverse;

use emberlens_protocol::{ColumnSummary, Histogram, TableNote};

use crate::column::shown;
use crate::statistics::{distinct_up_to, range};
use crate::table::{Column, Values};

const BINS: usize = 24;
const FIRST_CELLS: usize = 5;
/// The most words and fault codes of a column that are shown.
pub const JUNK_WORDS: usize = 8;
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
        junk: most_frequent(codes(column).chain(column.junk.iter().cloned()).collect(), JUNK_WORDS),
        below_limit: column.below_limit,
        first: (0..column.rows().min(FIRST_CELLS)).map(|row| column.text(row).unwrap_or_default()).collect(),
    }
}

fn codes(column: &Column) -> impl Iterator<Item = (String, u32)> {
    column.codes.iter().take(JUNK_WORDS).map(|&(code, count)| (shown(code), count))
}

/// What was done to a column's cells.
pub fn notes(column: &Column) -> impl Iterator<Item = TableNote> + use<> {
    let name = || column.name.clone();
    let (below, coded) = (column.below_limit as u32, column.codes.iter().map(|(_, count)| count).sum());
    let conversion = column.converted_from.clone().and_then(|from| Some((from, column.known_unit()?.to_owned())));
    [
        (below > 0).then(|| TableNote::BelowLimit { column: name(), cells: below }),
        (coded > 0).then(|| TableNote::FaultCodes {
            column: name(),
            codes: codes(column).map(|code| code.0).collect(),
            cells: coded,
        }),
        conversion.map(|(from, to)| TableNote::Converted { column: name(), from, to }),
    ]
    .into_iter()
    .flatten()
}

/// Equal counts keep their order.
pub fn most_frequent(mut counts: Vec<(String, u32)>, most: usize) -> Vec<(String, u32)> {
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
            let levels = distinct_up_to(values.iter().copied(), FEW_VALUES);
            let levels = levels.filter(|levels| levels.iter().all(|level| level.fract() == 0.0)).unwrap_or_default();
            let count = |level: f64| values.iter().filter(|&&value| value == level).count() as u32;
            most_frequent(
                levels.into_iter().map(|level| ((level + 0.0).to_string(), count(level))).collect(),
                CATEGORIES,
            )
        }
        Values::Text { names, codes } => {
            let mut counts = vec![0; names.len()];
            for &code in codes {
                if let Some(count) = counts.get_mut(code as usize) {
                    *count += 1;
                }
            }
            most_frequent(names.iter().cloned().zip(counts).filter(|(_, count)| *count > 0).collect(), CATEGORIES)
        }
    }
}
