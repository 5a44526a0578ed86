//! Tells a frozen tag from one that is merely steady, by how long it held a value in training.

use std::ops::Range;

use emberlens_onnx::Attribute::Integer;
use emberlens_onnx::{Kind, Value};
use serde::{Deserialize, Serialize};

use crate::statistics::{median, range};

/// A tag that changed less often than this is a setting, which may stay as it is for ever.
const MIN_CHANGES: usize = 30;
/// In rows. A tag that has rested this long at an end of its range, as a shut valve does, may rest there again.
const REST: usize = 3;
/// Both ends of the range, and one setpoint.
const MAX_RESTS: usize = 3;
/// A change of up to this share of the tag's usual one is only the noise of a dead sensor. It is no round number, so that
/// a change by one last digit never lies exactly on it.
const DEAD_BAND: f64 = 0.19;
/// A hold continues across a gap of fewer than `2^BRIDGED` blank rows.
const BRIDGED: u32 = 3;

/// How long a tag may keep one value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HoldLimit {
    /// In rows, and in time steps.
    pub longest: usize,
    dead_band: f64,
    /// The values at which it may stay for longer.
    rests: Vec<f32>,
}

/// The runs of consecutive rows in which the tag does not move, each with its value.
fn runs(values: &[f64], rows: Range<usize>, dead_band: f64) -> Vec<(Range<usize>, f64)> {
    let (mut runs, mut last) = (Vec::<(Range<usize>, f64)>::new(), None);
    for row in rows {
        let value = Some(values[row]).filter(|value| value.is_finite());
        let blanks = |last: usize| row - last - usize::from(value.is_some());
        let earlier = last.filter(|&last| blanks(last) < 1 << BRIDGED).map(|last: usize| values[last]);
        match (runs.last_mut(), earlier, value) {
            (Some((run, _)), Some(earlier), _) if value.is_none_or(|value| (value - earlier).abs() <= dead_band) => {
                run.end = row + 1
            }
            (.., Some(value)) => runs.push((row..row + 1, value)),
            _ => {}
        }
        last = value.map_or(last, |_| Some(row));
    }
    runs
}

/// The length beyond which a hold is clearly longer than holds of this length.
fn well_beyond(length: usize) -> usize {
    3 * length + 2
}

impl HoldLimit {
    /// Learns from these ranges of rows. The limit lies well beyond the longest ordinary hold. A hold that is itself
    /// well beyond all shorter ones was a freeze, and is ignored.
    pub fn fit(values: &[f64], stretches: &[Range<usize>]) -> Option<Self> {
        let windows = |size: usize| stretches.iter().flat_map(move |rows| values[rows.clone()].windows(size));
        let change = median(windows(2).map(|pair| (pair[1] - pair[0]).abs())).unwrap_or(0.0);
        let bend = median(windows(3).map(|three| (three[2] - 2.0 * three[1] + three[0]).abs())).unwrap_or(0.0);
        // A noisy tag falls quiet only when it dies. A smooth one also does on a slow ramp, so it gets no dead band.
        let dead_band = if 2.0 * bend >= change { DEAD_BAND * change } else { 0.0 };
        let all = Vec::from_iter(stretches.iter().flat_map(|rows| runs(values, rows.clone(), dead_band)));
        let (low, high) = range(all.iter().map(|(_, value)| *value))?;
        let holds = |least: usize| all.iter().filter(move |(run, _)| run.len() >= least).map(|(_, value)| *value);
        // A controller's setpoint or limit is where most of the long holds are, and not only one of them.
        let long = Vec::from_iter(holds(2 * REST));
        let is_setpoint =
            |&value: &f64| 2 * long.iter().filter(|&&own| own == value).count() > long.len().max(2 * REST);
        let ends = [low, high].into_iter().filter(|&end| holds(REST).any(|value| value == end));
        let rests = Vec::from_iter(ends.chain(median(long.iter().copied()).filter(is_setpoint)));

        let mut lengths =
            Vec::from_iter(all.iter().filter(|(_, value)| !rests.contains(value)).map(|(run, _)| run.len()));
        lengths.sort_unstable();
        let longer = Some(&lengths[lengths.len() * 9 / 10..]).filter(|_| lengths.len() >= MIN_CHANGES)?;
        // The cap keeps a series of ever longer freezes from passing as ordinary holds.
        let most = well_beyond(well_beyond(lengths[lengths.len() * 98 / 100]));
        let ordinary = longer.chunk_by(|&shorter, &next| next <= well_beyond(shorter).min(most)).next()?.last()?;
        Some(Self {
            longest: well_beyond(*ordinary),
            dead_band,
            rests: rests.into_iter().map(|rest| rest as f32).collect(),
        })
    }

    /// The runs in which the tag is frozen, each from its first row. `steps` are the rows' [`time_steps`].
    ///
    /// [`time_steps`]: crate::time_steps
    pub fn frozen<'a>(&'a self, values: &'a [f64], steps: &'a [f64]) -> impl Iterator<Item = Range<usize>> {
        let is_frozen = |(run, value): &(Range<usize>, f64)| {
            run.len() > self.longest
                && steps[run.end - 1] - steps[run.start] >= self.longest as f64
                && !self.rests.contains(&(*value as f32))
        };
        runs(values, 0..values.len(), self.dead_band).into_iter().filter(is_frozen).map(|(run, _)| run)
    }

    /// 1 in each frozen cell, else 0. `cells` are doubles, with a row for each time step and a column for each limit.
    pub fn onnx<'g>(limits: &[Option<&Self>], cells: Value<'g>) -> Value<'g> {
        const NEVER: usize = 1 << 30;
        let (graph, count) = (cells.graph, cells.length(0));
        let longest = Vec::from_iter(limits.iter().map(|limit| limit.map_or(NEVER, |limit| limit.longest) as i64));
        let (longest, rows) = (graph.integers(&longest), count.count_up());
        let at = |values: Value<'g>, rows: Value<'g>| values.apply("GatherElements", &[rows], &[("axis", Integer(0))]);
        let flag = |condition: Value<'g>| condition.cast(Kind::F64);
        let earlier = |cells: Value<'g>, by: u32| cells.gather(0, (rows - f64::from(by)).max(0.0));
        let cells =
            (0..BRIDGED).fold(cells, |cells, power| cells.only_if(cells.equals(cells), earlier(cells, 1 << power)));
        let dead_bands = Vec::from_iter(limits.iter().map(|limit| limit.map_or(0.0, |limit| limit.dead_band)));
        let changes = (cells - earlier(cells, 1)).map("Abs");
        let repeats =
            (flag(changes.equals(changes)) - flag(changes.is_above(graph.doubles(&dead_bands)))).running_sum(0);
        let rows = rows.reshape(&[-1, 1]);
        let is_too_long = flag((repeats - at(repeats, (rows - longest).max(0.0))).equals(longest.cast(Kind::F64)));
        // Every row of a run lies at most `longest` rows before one at which the run has become too long.
        let so_far = is_too_long.running_sum(0);
        let is_frozen = (at(so_far, (rows + longest).min(count - 1.0)) - so_far + is_too_long).min(1.0);
        (0..MAX_RESTS).fold(is_frozen, |is_frozen, end| {
            let rest = |limit: &Option<&Self>| {
                limit.and_then(|limit| limit.rests.get(end)).map_or(f64::NAN, |&rest| rest.into())
            };
            is_frozen - is_frozen * flag(cells.equals(graph.doubles(&Vec::from_iter(limits.iter().map(rest)))))
        })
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
        let later = [vec![-0.9, -0.3], vec![0.3; 12], vec![0.9]].concat();
        assert_eq!(frozen(&moving(1), &later, 1.0), Vec::from_iter(std::iter::once(2..14)));
        assert_eq!(frozen(&[moving(1), vec![0.5; 200]].concat(), &later, 1.0).len(), 1, "a freeze in training");
        assert_eq!(frozen(&moving(10), &later, 1.0), [], "an analyser that updates every ten rows");
        assert_eq!(frozen(&moving(1), &later, 0.1), [], "a log that is written ten times as often");
        assert_eq!(frozen(&moving(100), &[0.3; 5000], 1.0), [], "a setting");
        let valve = Vec::from_iter(moving(1).into_iter().map(|opening| opening.max(0.0)));
        assert_eq!(frozen(&valve, &[0.0; 500], 1.0), [], "a shut valve");
        let limited = Vec::from_iter(
            moving(1).into_iter().enumerate().map(|(row, value)| if row % 100 < 8 { 0.25 } else { value }),
        );
        assert_eq!(frozen(&limited, &[0.25; 500], 1.0), [], "a setpoint");
        assert_eq!(
            frozen(&moving(1), &[0.3, 0.31, f64::NAN].repeat(9), 1.0),
            Vec::from_iter(std::iter::once(0..27)),
            "noise and blanks"
        );
    }

    #[test]
    fn a_smooth_tag_on_a_slow_ramp_is_not_frozen() {
        let mut values = Vec::from_iter((0..600).map(|row| (f64::from(row) / 7.0).sin()));
        let limit = HoldLimit::fit(&values, std::slice::from_ref(&(0..600))).unwrap();
        values.extend((0..200).map(|row| 0.002 * f64::from(row)));
        let steps = Vec::from_iter((0..800).map(f64::from));
        assert_eq!(limit.frozen(&values, &steps).count(), 0);
    }
}
