//! Joins sparse results to a dense log, by averaging the log over each result's sampling window.

use std::ops::Range;

use crate::combine::carried;
use crate::statistics::{median, steps};
use crate::table::{Column, DAY, MISSING, Table, Values, name_key, unused_name};

/// The longest window that is assumed: a stack sample of dioxin takes about this long.
const LONGEST_GUESS: f64 = 6.0 * 3600.0;

/// The stretch of time that each result stands for.
pub struct Windows {
    /// Each from its start to its end; NaN where a result has no time.
    spans: Vec<(f64, f64)>,
    /// A window that ends at a time holds that time. A calendar day, or a window with a stated start, holds its start.
    holds_start: bool,
    /// The usual length in seconds.
    pub length: f64,
}

impl Windows {
    /// From the table's start and end columns, or else the `length` before each time.
    pub fn of(results: &Table, length: Option<f64>) -> Option<Windows> {
        if let Some(spans) = stated(results) {
            let length = median(spans.iter().map(|(start, end)| end - start))?;
            return Some(Windows { spans, holds_start: true, length });
        }
        let times = results.times()?;
        let are_days = times.iter().all(|time| time.is_nan() || time % DAY == 0.0);
        let guess =
            || if are_days { DAY } else { median(steps(times)).map_or(LONGEST_GUESS, |step| step.min(LONGEST_GUESS)) };
        let length = length.filter(|length| length.is_finite() && *length >= 0.0).unwrap_or_else(guess);
        // A result with only a date belongs to that day, not to the day before its midnight.
        if are_days && length == DAY {
            return Some(Windows {
                spans: times.iter().map(|&day| (day, day + DAY)).collect(),
                holds_start: true,
                length,
            });
        }
        Some(Windows::ending_at(times, length))
    }

    fn ending_at(times: &[f64], length: f64) -> Windows {
        Windows { spans: times.iter().map(|&time| (time - length, time)).collect(), holds_start: false, length }
    }

    /// The rows of a sorted log in each window. Where the log is slower than the windows, its latest row still holds.
    pub fn rows_of(&self, log: &Table) -> Vec<Range<usize>> {
        let times = carried(log.times().unwrap_or_default());
        let step = median(steps(&times)).unwrap_or(0.0);
        let place = |edge: f64| times.partition_point(|&time| time < edge || (time == edge && !self.holds_start));
        let rows = |&(start, end): &(f64, f64)| match place(start)..place(end) {
            _ if !(start + end).is_finite() => 0..0,
            rows if rows.is_empty() && rows.end > 0 && end - times[rows.end - 1] <= 1.5 * step => {
                rows.end - 1..rows.end
            }
            rows if rows.is_empty() => 0..0,
            rows => rows,
        };
        self.spans.iter().map(rows).collect()
    }
}

/// From two time columns that are named as a start and an end.
fn stated(results: &Table) -> Option<Vec<(f64, f64)>> {
    let clocks = || results.columns.iter().filter(|column| column.times().is_some());
    let named = |words: &[&str]| clocks().find(|column| words.iter().any(|word| name_key(&column.name).contains(word)));
    let start = named(&["start", "begin", "from", "von", "début", "开始"]);
    let end = named(&["end", "stop", "finish", "until", "bis", "fin", "结束"])
        .or_else(|| clocks().find(|column| name_key(&column.name) == "to"));
    let (start, end) = (start?.times()?, end?.times()?);
    // An end given as a time of day may fall after midnight.
    let spans: Vec<_> =
        start.iter().zip(end).map(|(&start, &end)| (start, if end < start { end + DAY } else { end })).collect();
    let are_days = spans.iter().all(|(start, end)| (start + end).is_nan() || (start % DAY == 0.0 && end % DAY == 0.0));
    let spans: Vec<_> = spans.into_iter().map(|(start, end)| (start, if are_days { end + DAY } else { end })).collect();
    spans.iter().any(|(start, end)| end > start).then_some(spans)
}

/// Adds the log's columns to the results, each averaged over `rows`.
pub fn attach(results: &mut Table, log: &Table, rows: &[Range<usize>]) {
    for column in log.columns.iter().filter(|column| column.times().is_none()) {
        let mut column = averaged(column, rows);
        column.name = unused_name(&column.name, |name| results.columns.iter().any(|own| own.name == name));
        results.columns.push(column);
    }
}

/// Gives each row of a sorted log the mean over the window that ends at it, in every column but `spared`.
pub fn smooth(log: &mut Table, window: f64, spared: Option<usize>) {
    let Some(times) = log.times() else { return };
    let mut rows = Windows::ending_at(times, window).rows_of(log);
    for (row, rows) in rows.iter_mut().enumerate() {
        // Later rows with the same time are still the future, and a row with no time stands alone.
        *rows = if rows.contains(&row) { rows.start..row + 1 } else { row..row + 1 };
    }
    for (index, column) in log.columns.iter_mut().enumerate() {
        if column.times().is_none() && Some(index) != spared {
            *column = averaged(column, &rows);
        }
    }
}

/// The mean of numbers, and the last of categories, in each range of rows.
fn averaged(column: &Column, rows: &[Range<usize>]) -> Column {
    column.with(match &column.values {
        Values::Numbers(values) => Values::Numbers(means(values, rows)),
        Values::Times(times) => {
            Values::Times(rows.iter().map(|rows| times[rows.clone()].last().copied().unwrap_or(f64::NAN)).collect())
        }
        Values::Text { names, codes } => {
            let last = |rows: &Range<usize>| codes[rows.clone()].iter().copied().rfind(|&code| code != MISSING);
            Values::Text {
                names: names.clone(),
                codes: rows.iter().map(|rows| last(rows).unwrap_or(MISSING)).collect(),
            }
        }
    })
}

/// Linear in time for windows that slide forward. Each is a sum back from a pivot and a sum on from it: nothing is ever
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
