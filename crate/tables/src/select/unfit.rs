//! Columns that are unfit as inputs whatever the target is.

use emberlens_protocol::Unfit;

use crate::names::name_words;
use crate::statistics::{distinct_up_to, finite, range};
use crate::table::{Column, Values};

const COUNTER_WORDS: [&str; 12] =
    ["id", "no", "nr", "number", "index", "idx", "row", "sample", "record", "unnamed", "序号", "编号"];

/// Judged on `rows`.
pub fn reason(column: &Column, rows: &[usize]) -> Option<Unfit> {
    let filled = rows.iter().filter(|&&row| column.has(row)).count();
    match &column.values {
        Values::Times(_) => Some(Unfit::Time),
        _ if 2 * filled < rows.len() => Some(Unfit::MostlyMissing),
        _ if distinct_up_to(rows.iter().map(|&row| column.level(row)), 1).is_some() => Some(Unfit::Constant),
        Values::Numbers(values) => is_row_number(&column.name, values).then_some(Unfit::RowNumber),
        Values::Text { names, codes } => {
            let mut is_used = vec![false; names.len()];
            for &row in rows {
                if let Some(is_used) = is_used.get_mut(codes[row] as usize) {
                    *is_used = true;
                }
            }
            let distinct = is_used.into_iter().filter(|&is_used| is_used).count();
            ((distinct > 10 && 2 * distinct > filled) || (distinct > 3 && distinct == filled) || distinct > 1000)
                .then_some(Unfit::Identifier)
        }
    }
}

fn is_row_number(name: &str, values: &[f64]) -> bool {
    let mut values = finite(values.iter().copied());
    let Some((low, high)) = range(values.iter().copied()).filter(|_| values.len() >= 5) else { return false };
    // A count may start again in each file, and skip the rows that were deleted.
    let counted = values
        .windows(2)
        .filter(|pair| (pair[1] - pair[0]).abs() == 1.0 && (pair[1] > pair[0]) == (values[1] > values[0]))
        .count();
    if 10 * counted >= 9 * (values.len() - 1) {
        return true;
    }
    if values.iter().any(|value| value.fract() != 0.0) {
        return false;
    }
    // Sorting by another column shuffles a count, but leaves each number there once.
    let words = name_words(name);
    let is_named = words.iter().all(|word| COUNTER_WORDS.contains(&word.as_str()) || word == "0")
        || words.last().is_some_and(|word| word == "id");
    if !is_named && (values.len() < 10 || high - low + 1.0 != values.len() as f64) {
        return false;
    }
    values.sort_unstable_by(f64::total_cmp);
    values.windows(2).all(|pair| pair[0] < pair[1])
}
