//! Averages a log's columns over windows of time.

use emberlens_ordering::nearest_quantile;
use std::ops::Range;

use emberlens_protocol::Cause;

use crate::combine::forward_filled;
use crate::statistics::{median, steps};
use crate::table::{Column, MISSING, Table, Values};
use crate::totaliser;

/// The rows of one sorted log in each of some windows.
pub struct Averaging {
    times: Vec<f64>,
    rows: Vec<Range<usize>>,
    /// The seconds of each window that readings must cover for it to have a mean.
    needed: Vec<f64>,
}

impl Averaging {
    /// `spans` are in the log's monotonic time. If the log's step is longer than a window, its latest row is used.
    pub(super) fn new(log: &Table, spans: &[(f64, f64)], holds_start: bool, least_coverage: f64) -> Averaging {
        let times = forward_filled(log.times().unwrap_or_default());
        let step = median(steps(&times)).unwrap_or(0.0);
        let place = |edge: f64| times.partition_point(|&time| time < edge || (time == edge && !holds_start));
        let rows = |&(start, end): &(f64, f64)| match place(start)..place(end) {
            _ if !(start + end).is_finite() => 0..0,
            rows if rows.is_empty() && rows.end > 0 && end - times[rows.end - 1] <= 1.5 * step => {
                rows.end - 1..rows.end
            }
            rows if rows.is_empty() => 0..0,
            rows => rows,
        };
        let needed = spans.iter().map(|(start, end)| least_coverage * (end - start)).collect();
        Averaging { rows: spans.iter().map(rows).collect(), needed, times }
    }

    /// The window that ends at each row.
    pub(super) fn trailing(log: &Table, window: f64, least_coverage: f64) -> Option<Averaging> {
        let spans = Vec::from_iter(log.times()?.iter().map(|&time| (time - window, time)));
        let mut averaging = Averaging::new(log, &spans, false, least_coverage);
        // The log's first rows are judged only on the part of their window that the log can cover.
        let first = spans.iter().map(|span| span.1).fold(f64::INFINITY, f64::min);
        for (needed, (_, time)) in averaging.needed.iter_mut().zip(&spans) {
            *needed = needed.min(least_coverage * (time - first));
        }
        for (row, rows) in averaging.rows.iter_mut().enumerate() {
            // Later rows with the same time are still the future, and a row with no time stands alone.
            *rows = if rows.contains(&row) { rows.start..row + 1 } else { row..row + 1 };
        }
        Some(averaging)
    }

    pub fn is_empty(&self) -> bool {
        self.rows.iter().all(Range::is_empty)
    }

    /// Whether the log has enough rows in each window.
    pub fn has_log(&self) -> Vec<bool> {
        self.covered(|_| true, f64::INFINITY)
    }

    /// Whether the rows that `has` a reading cover enough of each window. A reading stands for the time up to the next,
    /// unless that is longer than this tag usually takes, or than `longest`.
    fn covered(&self, has: impl Fn(usize) -> bool, longest: f64) -> Vec<bool> {
        let read: Vec<usize> = (0..self.times.len()).filter(|&row| self.times[row].is_finite() && has(row)).collect();
        let gap = |pair: &[usize]| self.times[pair[1]] - self.times[pair[0]];
        let mut gaps: Vec<f64> = read.windows(2).map(gap).filter(|&gap| gap > 0.0).collect();
        // The longest pause is never the usual one, however few readings there are.
        let share = 0.95f64.min(1.0 - 1.0 / (gaps.len().max(2) - 1) as f64);
        let usual =
            nearest_quantile(&mut gaps, share).or_else(|| median(steps(&self.times))).unwrap_or(0.0).min(longest);
        let mut sums = vec![0.0; self.times.len() + 1];
        read.windows(2).for_each(|pair| sums[pair[0] + 1] = gap(pair).min(usual));
        read.last().into_iter().for_each(|last| sums[last + 1] = usual);
        (1..sums.len()).for_each(|row| sums[row] += sums[row - 1]);
        let is_covered = |(rows, &needed): (&Range<usize>, &f64)| {
            !rows.is_empty() && (needed.is_nan() || sums[rows.end] - sums[rows.start] >= needed * (1.0 - 1e-9))
        };
        self.rows.iter().zip(&self.needed).map(is_covered).collect()
    }

    /// The mean of numbers, and the last of categories, in each window.
    pub(super) fn of(&self, column: &Column) -> Column {
        // Blanks between readings mean a slow tag. Faults between them mean a failed tag, whose few readings do not
        // cover a window.
        let has_failed = column.faults() > column.filled();
        let longest = if has_failed { 2.0 * median(steps(&self.times)).unwrap_or(0.0) } else { f64::INFINITY };
        let values = match &column.values {
            Values::Numbers(values) | Values::Times(values) => {
                let means = means(values, &self.rows).into_iter().zip(self.covered(|row| column.has(row), longest));
                Values::Numbers(means.map(|(mean, is_covered)| if is_covered { mean } else { f64::NAN }).collect())
            }
            Values::Text { names, codes } => {
                let last = |(rows, has_log): (&Range<usize>, bool)| {
                    codes[rows.clone()]
                        .iter()
                        .copied()
                        .rfind(|&code| code != MISSING)
                        .filter(|_| has_log)
                        .unwrap_or(MISSING)
                };
                Values::Text { names: names.clone(), codes: self.rows.iter().zip(self.has_log()).map(last).collect() }
            }
        };
        // Averaging hides a totaliser's resets and a drifting tag's falls, so they are told apart beforehand.
        let all = 0..column.rows();
        let is_totaliser = Some(totaliser::is_totaliser(column, &[all], true));
        let rows_of = |cause| Vec::from_iter((0..column.failed.len()).filter(|&row| column.failed[row] == Some(cause)));
        let faults = [Cause::OutOfRange, Cause::Frozen].map(|cause| (cause, rows_of(cause)));
        let fault = |window: &Range<usize>| {
            let is_in = |rows: &[usize]| {
                rows.get(rows.partition_point(|&row| row < window.start)).is_some_and(|&row| row < window.end)
            };
            faults.iter().find(|(_, rows)| is_in(rows)).map(|(cause, _)| *cause)
        };
        let failed = self.rows.iter().filter(|_| !column.failed.is_empty()).map(fault).collect();
        Column { is_totaliser, failed, ..column.with(values) }
    }
}

/// Sliding-window means in linear time. Each is a suffix sum before a pivot plus a prefix sum after it. Nothing is
/// subtracted, so a reading of 1e30 spoils only the windows that hold it.
fn means(values: &[f64], rows: &[Range<usize>]) -> Vec<f64> {
    let add =
        |(sum, count): (f64, u32), value: &f64| if value.is_finite() { (sum + value, count + 1) } else { (sum, count) };
    let (mut backward, mut forward, mut pivot, mut end) = (Vec::new(), (0.0, 0), 0, 0);
    let mean = |rows: &Range<usize>| {
        if rows.is_empty() {
            return f64::NAN;
        }
        if rows.start >= pivot || pivot - rows.start > backward.len() || rows.end < end {
            backward.clear();
            for value in values[rows.clone()].iter().rev() {
                backward.push(add(backward.last().copied().unwrap_or((0.0, 0)), value));
            }
            (forward, pivot, end) = ((0.0, 0), rows.end, rows.end);
        }
        (forward, end) = (values[end..rows.end].iter().fold(forward, add), rows.end);
        let (sum, count) = backward[pivot - rows.start - 1];
        (sum + forward.0) / f64::from(count + forward.1)
    };
    rows.iter().map(mean).collect()
}
