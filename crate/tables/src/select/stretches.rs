//! Finds shutdowns, calibrations and frozen analysers in a log. Each rule asks for more than an unusual reading,
//! since the high emissions that a model must learn are unusual too.

use emberlens_ordering::nearest_quantile;
use std::ops::Range;

use emberlens_protocol::{Stretch, StretchKind};

use crate::shutdown::{Normal, ShutdownRule, Tally};
use crate::statistics::{distinct_up_to, finite, range, spread};
use crate::summary::FEW_VALUES;
use crate::table::Table;

/// Fewer readings do not show what is normal.
const MIN_READINGS: usize = 100;
/// A kind of stretch that covers more of the log than this is the analyser's normal behaviour.
const LARGEST_SHARE: f64 = 0.35;
/// How many readings an analyser takes to settle on a calibration gas.
const SETTLING: usize = 8;

pub fn find(table: &Table, target: usize, inputs: &[usize]) -> Vec<Stretch> {
    let values = table.columns[target].numbers().unwrap_or_default();
    // The analyser's rules count readings, so rows without one neither start nor end a stretch.
    let rows: Vec<usize> = (0..values.len()).filter(|&row| values[row].is_finite()).collect();
    let readings = finite(values.iter().copied());
    let is_measurement =
        readings.len() >= MIN_READINGS && distinct_up_to(readings.iter().copied(), FEW_VALUES / 2).is_none();
    let normal = Normal::of(spread(&readings, 20_000)).filter(|_| is_measurement);
    let in_rows =
        |runs: Vec<Range<usize>>| runs.into_iter().map(|run| rows[run.start]..rows[run.end - 1] + 1).collect();
    let mut found = vec![(StretchKind::Shutdown, shutdowns(table, inputs, values, normal))];
    if let Some(normal) = normal {
        found.push((StretchKind::Calibration, in_rows(calibrations(&readings, normal))));
        found.push((StretchKind::Frozen, in_rows(frozen(&readings))));
    }
    let mut kinds = vec![None; table.rows()];
    for (kind, runs) in found {
        let free: Vec<usize> = runs.into_iter().flatten().filter(|&row| kinds[row].is_none()).collect();
        if kind == StretchKind::Shutdown || free.len() as f64 <= LARGEST_SHARE * table.rows() as f64 {
            free.into_iter().for_each(|row| kinds[row] = Some(kind));
        }
    }
    let times = table.times();
    let stretch = |run: Range<usize>| {
        let times = times.map(|times| (times[run.start], times[run.end - 1]));
        let times = times.filter(|(start, end)| (start + end).is_finite());
        Some(Stretch { kind: kinds[run.start]?, start: run.start as u32, end: run.end as u32, times })
    };
    runs(&kinds).filter_map(stretch).collect()
}

/// The runs of equal items.
fn runs<T: PartialEq>(items: &[T]) -> impl Iterator<Item = Range<usize>> {
    items.chunk_by(T::eq).scan(0, |start, run| {
        *start += run.len();
        Some(*start - run.len()..*start)
    })
}

/// By the rule that a model uses later, or where the target falls together with a fifth of the inputs for five rows.
fn shutdowns(table: &Table, inputs: &[usize], target: &[f64], normal: Option<Normal>) -> Vec<Range<usize>> {
    if table.rows() < MIN_READINGS {
        return Vec::new();
    }
    let tallies = ShutdownRule::fit(table, inputs, &Vec::from_iter(0..table.rows())).tallies(table);
    let is_down = |(row, tally): (usize, Tally)| {
        let has_target_fallen = normal.is_some_and(|normal| normal.has_fallen(target[row]));
        tally.is_stopped() || (has_target_fallen && tally.fallen >= 1 && 5 * tally.fallen >= tally.watched)
    };
    let is_down: Vec<bool> = tallies.iter().copied().enumerate().map(is_down).collect();
    // A single row is a glitch of the historian.
    let is_sure = |run: &Range<usize>| {
        run.len() >= if tallies[run.clone()].iter().any(|tally| tally.is_stopped()) { 2 } else { 5 }
    };
    runs(&is_down).filter(|run| is_down[run.start] && is_sure(run)).collect()
}

/// The reading drops abruptly to zero gas, or jumps to a level plateau of span gas.
fn calibrations(readings: &[f64], normal: Normal) -> Vec<Range<usize>> {
    let runs_of = |is_off: &dyn Fn(f64) -> bool| {
        let is_off: Vec<bool> = readings.iter().map(|&reading| is_off(reading)).collect();
        runs(&is_off).filter(|run| is_off[run.start]).collect::<Vec<_>>()
    };
    let before = |run: &Range<usize>, count: usize| readings[..run.start].iter().rev().take(count);
    let after = |run: &Range<usize>, count: usize| readings[run.end..].iter().take(count);
    let is_settling = |reading: &&f64| **reading < 0.6 * normal.level;

    // Span gas and flushing come between the spells of zero gas, and belong to the same visit.
    let zeros = runs_of(&|reading| normal.is_clear_of_zero() && reading < 0.1 * normal.level);
    let zeros: Vec<_> = zeros.into_iter().filter(|run| run.len() >= 3).collect();
    let mut found = Vec::new();
    for visit in zeros.chunk_by(|earlier, later| later.start - earlier.end <= 3 * SETTLING) {
        let run = visit[0].start..visit[visit.len() - 1].end;
        let falling = before(&run, SETTLING).take_while(is_settling).count();
        let rising = after(&run, SETTLING).take_while(is_settling).count();
        if falling.min(rising) < SETTLING {
            found.push(run.start - falling..run.end + rising);
        }
    }

    // A plant can hold a high emission for hours too, so a plateau away from zero gas must be all but flat.
    let is_span_gas = |run: &Range<usize>| {
        let is_beside_zero =
            found.iter().any(|zero| zero.start <= run.end + SETTLING && run.start <= zero.end + SETTLING);
        let (fewest, flatness) = if is_beside_zero { (3, 0.2) } else { (8, 0.02) };
        let inner = readings[run.clone()].iter().copied().take(run.len() - 1).skip(1);
        let is_level = range(inner).is_some_and(|(low, high)| high - low <= flatness * (low - normal.level));
        let is_abrupt =
            before(run, 2).chain(after(run, 2)).any(|&reading| reading < normal.level + 2.0 * normal.deviation);
        run.len() >= fewest && is_level && is_abrupt
    };
    let mut spans = runs_of(&|reading| normal.deviation > 0.0 && reading > normal.level + 5.0 * normal.deviation);
    spans.retain(is_span_gas);
    [found, spans].concat()
}

/// The same reading for far longer than the analyser ever holds one in ordinary running.
fn frozen(readings: &[f64]) -> Vec<Range<usize>> {
    let mut lengths: Vec<f64> = runs(readings).map(|run| run.len() as f64).collect();
    let longest = (10.0 * nearest_quantile(&mut lengths, 0.9).unwrap_or(1.0)).max(15.0) as usize;
    // A clean plant may rest at the bottom of the analyser's range.
    let floor = range(readings.iter().copied()).map(|(low, _)| low);
    runs(readings).filter(|run| run.len() >= longest && Some(readings[run.start]) != floor).collect()
}
