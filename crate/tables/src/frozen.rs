//! Tells a frozen tag from one that is merely steady, by how long it held a value in training.

use std::ops::Range;

use emberlens_onnx::Attribute::Integer;
use emberlens_onnx::{Kind, Value};
use serde::{Deserialize, Serialize};

use crate::statistics::range;
use crate::table::{Table, Values};
use crate::time_steps::{time_steps, usual_step};

/// A tag that changed less often than this is a setting, which may stay as it is for ever.
const FEWEST_CHANGES: usize = 30;
/// In rows. A tag that has rested this long at an end of its range, as a shut valve does, may rest there again.
const REST: usize = 3;

/// How long a tag may keep one value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HoldLimit {
    /// In rows, and in time steps.
    pub longest: usize,
    /// The values at which it may stay for longer.
    rests: Vec<f32>,
}

/// The runs of one value, among consecutive rows.
fn runs(values: &[f64], rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let run = |start: &mut usize, run: &[f64]| {
        *start += run.len();
        Some(*start - run.len()..*start)
    };
    values[rows.clone()].chunk_by(f64::eq).scan(rows.start, run).filter(|run| values[run.start].is_finite())
}

/// What a hold must exceed to be of another kind than those of this length.
fn well_beyond(length: usize) -> usize {
    3 * length + 2
}

impl HoldLimit {
    /// From these stretches of rows. The limit lies well beyond the longest ordinary hold. A hold that is itself well
    /// beyond all shorter ones was a freeze, and does not count.
    pub fn fit(values: &[f64], stretches: &[Range<usize>]) -> Option<Self> {
        let all = || stretches.iter().flat_map(|rows| runs(values, rows.clone()));
        let (low, high) = range(all().map(|run| values[run.start]))?;
        let is_rest = |&end: &f64| all().any(|run| run.len() >= REST && values[run.start] == end);
        let rests = Vec::from_iter([low, high].into_iter().filter(is_rest));
        let mut lengths = Vec::from_iter(all().filter(|run| !rests.contains(&values[run.start])).map(|run| run.len()));
        lengths.sort_unstable();
        let longer = Some(&lengths[lengths.len() * 9 / 10..]).filter(|_| lengths.len() >= FEWEST_CHANGES)?;
        let ordinary = longer.chunk_by(|&shorter, &next| next <= well_beyond(shorter)).next()?.last()?;
        Some(Self { longest: well_beyond(*ordinary), rests: rests.into_iter().map(|rest| rest as f32).collect() })
    }

    /// The runs in which the tag is frozen, each from its first row. `steps` are the rows' [`time_steps`].
    ///
    /// [`time_steps`]: crate::time_steps
    pub fn frozen<'a>(&'a self, values: &'a [f64], steps: &'a [f64]) -> impl Iterator<Item = Range<usize>> {
        runs(values, 0..values.len()).filter(|run| {
            run.len() > self.longest
                && steps[run.end - 1] - steps[run.start] >= self.longest as f64
                && !self.rests.contains(&(values[run.start] as f32))
        })
    }

    /// 1 in each frozen cell, else 0. `cells` are doubles, with a row for each time step and a column for each limit.
    pub fn onnx<'g>(limits: &[Option<&Self>], cells: Value<'g>) -> Value<'g> {
        const NEVER: usize = 1 << 30;
        let (graph, count) = (cells.graph, cells.length(0));
        let longest = Vec::from_iter(limits.iter().map(|limit| limit.map_or(NEVER, |limit| limit.longest) as i64));
        let (longest, rows) = (graph.integers(&longest), count.count_up());
        let at = |values: Value<'g>, rows: Value<'g>| values.apply("GatherElements", &[rows], &[("axis", Integer(0))]);
        let flag = |condition: Value<'g>| condition.cast(Kind::F64);
        let repeats = flag(cells.equals(cells.gather(0, (rows - 1.0).max(0.0)))).running_sum(0);
        let rows = rows.reshape(&[-1, 1]);
        let is_too_long = flag((repeats - at(repeats, (rows - longest).max(0.0))).equals(longest.cast(Kind::F64)));
        // Every row of a run lies at most `longest` rows before one at which the run has become too long.
        let so_far = is_too_long.running_sum(0);
        let is_frozen = (at(so_far, (rows + longest).min(count - 1.0)) - so_far + is_too_long).min(1.0);
        (0..2).fold(is_frozen, |is_frozen, end| {
            let rest = |limit: &Option<&Self>| {
                limit.and_then(|limit| limit.rests.get(end)).map_or(f64::NAN, |&rest| rest.into())
            };
            is_frozen - is_frozen * flag(cells.equals(graph.doubles(&Vec::from_iter(limits.iter().map(rest)))))
        })
    }
}

/// The limits of a log that is averaged over windows. A mean hides a freeze, so frozen cells are blanked beforehand.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LogHolds {
    step: Option<f64>,
    limits: Vec<(String, HoldLimit)>,
}

impl LogHolds {
    /// The log is sorted by time. `spared` is the target, which may be held between readings.
    pub fn fit(log: &Table, spared: Option<usize>) -> Self {
        let all = Vec::from_iter(std::iter::once(0..log.rows()));
        let columns = log.columns.iter().enumerate().filter(|(index, _)| Some(*index) != spared);
        let limits =
            columns.filter_map(|(_, column)| Some((column.name.clone(), HoldLimit::fit(column.numbers()?, &all)?)));
        Self { step: log.times().and_then(|times| usual_step(times.iter().copied())), limits: limits.collect() }
    }

    /// Follows the names that the log's columns take in a joined table.
    pub fn rename(&mut self, new_name: impl Fn(&str) -> Option<String>) {
        self.limits.iter_mut().for_each(|(name, _)| *name = new_name(name).unwrap_or_default());
    }

    pub fn blank(&self, log: &mut Table) {
        let steps = time_steps(log, self.step);
        for (name, limit) in &self.limits {
            let Some(column) = log.find(name).map(|index| &mut log.columns[index]) else { continue };
            let Values::Numbers(values) = &mut column.values else { continue };
            for run in Vec::from_iter(limit.frozen(values, &steps)) {
                column.frozen.resize(values.len(), false);
                column.frozen[run.clone()].fill(true);
                values[run].fill(f64::NAN);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn frozen(training: &[f64], later: &[f64], steps_a_row: f64) -> Vec<Range<usize>> {
        let limit = HoldLimit::fit(training, std::slice::from_ref(&(0..training.len())));
        let steps = Vec::from_iter((0..later.len()).map(|row| row as f64 * steps_a_row));
        limit.iter().flat_map(|limit| limit.frozen(later, &steps)).collect()
    }

    #[test]
    fn a_hold_is_judged_by_how_the_tag_moved_in_training() {
        let moving = |rows_a_value: usize| Vec::from_iter((0..1000).map(|row| ((row / rows_a_value) as f64).sin()));
        let later = [vec![0.1, 0.2], vec![0.3; 12], vec![0.4]].concat();
        assert_eq!(frozen(&moving(1), &later, 1.0), Vec::from_iter(std::iter::once(2..14)));
        assert_eq!(frozen(&[moving(1), vec![0.5; 200]].concat(), &later, 1.0).len(), 1, "a freeze in training");
        assert_eq!(frozen(&moving(10), &later, 1.0), [], "an analyser that updates every ten rows");
        assert_eq!(frozen(&moving(1), &later, 0.1), [], "a log that is written ten times as often");
        assert_eq!(frozen(&moving(100), &[0.3; 5000], 1.0), [], "a setting");
        let valve = Vec::from_iter(moving(1).into_iter().map(|opening| opening.max(0.0)));
        assert_eq!(frozen(&valve, &[0.0; 500], 1.0), [], "a shut valve");
    }
}
