//! Target leakage: inputs that are copies or bins of the target, or other readings of the same quantity.

use emberlens_protocol::Unfit;

use super::target::emission;
use crate::names::name_words;
use crate::statistics::{correlation, distinct_up_to, median, range, ranks, spread};
use crate::summary::FEW_VALUES;
use crate::table::{Column, Table};

const SAMPLE_ROWS: usize = 5000;
/// The log odds against chance that a pattern needs. It is high because hundreds of columns are tested.
const MIN_LOG_ODDS: f64 = 11.0;

pub fn find(table: &Table, target: usize, candidates: &[usize], rows: &[usize], is_log: bool) -> Vec<(usize, Unfit)> {
    let measured = &table.columns[target];
    let (mut found, mut correlated) = (Vec::new(), Vec::new());
    for &index in candidates {
        let column = &table.columns[index];
        let pairs = spread(rows, SAMPLE_ROWS).filter(|&row| column.has(row));
        let (own, wanted): (Vec<f64>, Vec<f64>) = pairs.map(|row| (column.level(row), measured.level(row))).unzip();
        let [own_classes, wanted_classes] =
            [(column, &own), (measured, &wanted)].map(|(column, values)| classes(column, values));
        let (are_own_numbers, are_wanted_numbers) = (column.numbers().is_some(), measured.numbers().is_some());
        let is_binned = match (&own_classes, &wanted_classes) {
            (Some(own_classes), Some(wanted_classes)) => is_renaming(&own, own_classes, &wanted, wanted_classes),
            (Some(classes), None) => are_wanted_numbers && bins(&own, classes, &wanted),
            (None, Some(classes)) => are_own_numbers && bins(&wanted, classes, &own),
            (None, None) => false,
        };
        if is_binned {
            found.push((index, Unfit::CopyOfTarget));
        } else if are_own_numbers && are_wanted_numbers && own.len() >= 5 {
            let (linear, ranked) = (correlation(&own, &wanted), correlation(&ranks(&own), &ranks(&wanted)));
            let is_varied = distinct_up_to(wanted.iter().copied(), 11).is_none();
            let is_linear = linear.abs() >= 0.9999
                && ranked.abs() >= 0.99
                && (is_varied || own == wanted || own.len() >= 20 || wanted_classes.is_none());
            if is_linear || (is_varied && ranked.abs() >= 0.99999) {
                found.push((index, Unfit::CopyOfTarget));
            } else if linear.max(ranked) >= 0.9 && names_same_quantity(&column.name, &measured.name) {
                found.push((index, Unfit::SecondAnalyser));
            } else {
                correlated.push((
                    linear.abs().max(ranked.abs()),
                    index,
                    linear > 0.0 && is_proportional(&own, &wanted),
                ));
            }
        }
    }
    // Where names say nothing: among many tags, one alone follows the target closely, at about its size.
    correlated.sort_by(|a, b| b.0.total_cmp(&a.0));
    if let [(closest, index, true), (next, ..), ..] = correlated[..]
        && is_log
        && correlated.len() >= 15
        && closest >= 0.93
        && next < 0.6
    {
        found.push((index, Unfit::SecondAnalyser));
    }
    found
}

/// The levels of a column of words or of few whole numbers, where rows share them.
fn classes(column: &Column, values: &[f64]) -> Option<Vec<f64>> {
    let levels = distinct_up_to(values.iter().copied(), if column.numbers().is_some() { FEW_VALUES / 2 } else { 50 })?;
    (levels.iter().all(|level| level.fract() == 0.0) && 2 * levels.len() <= values.len()).then_some(levels)
}

fn members<'a>(labels: &'a [f64], class: f64, values: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
    labels.iter().zip(values).filter(move |(label, _)| **label == class).map(|(_, value)| *value)
}

/// Whether there are so many ways to assign the rows to these classes that a perfect match cannot be chance.
fn is_significant(labels: &[f64], classes: &[f64]) -> bool {
    let log_factorial = |count: usize| (2..=count).map(|factor| (factor as f64).ln()).sum::<f64>();
    let within: f64 = classes.iter().map(|&class| log_factorial(members(labels, class, labels).count())).sum();
    log_factorial(labels.len()) - within - log_factorial(classes.len()) >= MIN_LOG_ODDS
}

fn is_renaming(first: &[f64], first_classes: &[f64], second: &[f64], second_classes: &[f64]) -> bool {
    first_classes.len() == second_classes.len()
        && first_classes.iter().all(|&class| distinct_up_to(members(first, class, second), 1).is_some())
        && is_significant(first, first_classes)
}

/// Whether the classes are adjoining ranges of the values. Clusters that merely lie far apart are not leakage.
fn bins(labels: &[f64], classes: &[f64], values: &[f64]) -> bool {
    let extent = |&class: &f64| Some((range(members(labels, class, values))?, members(labels, class, values).count()));
    let mut extents: Vec<((f64, f64), usize)> = classes.iter().filter_map(extent).collect();
    extents.sort_by(|a, b| a.0.0.total_cmp(&b.0.0).then(a.0.1.total_cmp(&b.0.1)));
    let gaps = extents.windows(2).map(|pair| {
        let [((low, top), below), ((bottom, high), above)] = [pair[0], pair[1]];
        (bottom - top, 10.0 * ((top - low) / below as f64).max((high - bottom) / above as f64))
    });
    let is_apart = gaps.clone().all(|(gap, _)| gap >= 0.0);
    let adjoining = gaps.filter(|&(gap, usual)| gap <= usual).count();
    let is_varied = distinct_up_to(values.iter().copied(), 2 * classes.len()).is_none();
    is_apart && is_varied && 2 * adjoining >= extents.len() && is_significant(labels, classes)
}

/// An emission before its treatment is a legitimate input for the same emission at the stack.
fn names_same_quantity(input: &str, target: &str) -> bool {
    let is_upstream = name_words(input).iter().any(|word| ["in", "inlet", "raw", "upstream"].contains(&word.as_str()));
    emission(target).is_some() && emission(input) == emission(target) && !is_upstream
}

fn is_proportional(own: &[f64], wanted: &[f64]) -> bool {
    let ratios = || own.iter().zip(wanted).map(|(own, wanted)| own / wanted);
    let Some(usual) = median(ratios()).filter(|ratio| (0.4..2.5).contains(ratio)) else { return false };
    median(ratios().map(|ratio| (ratio / usual - 1.0).abs())).is_some_and(|scatter| scatter < 0.1)
}
