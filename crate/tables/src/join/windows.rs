//! Finds the stretch of time that each laboratory result stands for.

use emberlens_protocol::{Join, Result, SamplingWindow, TableError, TableSettings, WindowSide};
use serde::{Deserialize, Serialize};

use super::Averaging;
use crate::names::mentions;
use crate::statistics::{median, steps};
use crate::table::{Column, DAY, Table};
use crate::time_roles::TimeRole;
use crate::units::seconds_in;

const HOUR: f64 = 3600.0;
/// The longest window that is assumed: a stack sample of dioxin takes about this long.
const LONGEST_GUESS: f64 = 6.0 * HOUR;
/// After a known start, a shorter guess stays within the sampling, and a longer one takes in what came afterwards.
const LONGEST_GUESS_AFTER: f64 = 4.0 * HOUR;

/// What the user has decided of a join. Whatever is `None` is found from the results.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct JoinSettings {
    pub time: Option<String>,
    pub side: Option<WindowSide>,
    pub seconds: Option<f64>,
    pub clock_offset: Option<f64>,
}

impl JoinSettings {
    pub fn of(settings: &TableSettings) -> JoinSettings {
        JoinSettings {
            time: settings.join_time.clone(),
            side: settings.window_side,
            seconds: settings.window.filter(|seconds| seconds.is_finite() && *seconds >= 0.0),
            clock_offset: settings.clock_offset.filter(|hours| hours.is_finite()),
        }
    }
}

/// Decides how these results are joined. `usual` is the window's length where neither the user nor the table gives one.
pub fn choose(results: &Table, settings: &JoinSettings, usual: Option<f64>) -> Result<Join> {
    let untimed = || TableError::NoTimes { file: results.name.clone() };
    let clock = match &settings.time {
        Some(name) => &results.columns[results.require(name)?],
        None => sampling_time(results).ok_or_else(untimed)?,
    };
    let (times, role) = (clock.times().ok_or_else(untimed)?, TimeRole::of(&clock.name));
    let is_open = settings.seconds.is_none() && settings.side != Some(WindowSide::Before);
    let end = if role.is_start && is_open { sampling_end(results, clock) } else { None };
    let window = match (end, settings.side) {
        (Some((end, _)), _) => SamplingWindow::Until { end: end.name.clone() },
        (None, Some(WindowSide::Before)) => SamplingWindow::Before,
        (None, Some(WindowSide::After)) => SamplingWindow::After,
        (None, None) if are_days(times) => SamplingWindow::Day,
        (None, None) if role.is_start => SamplingWindow::After,
        (None, None) => SamplingWindow::Before,
    };
    let longest = if window == SamplingWindow::After { LONGEST_GUESS_AFTER } else { LONGEST_GUESS };
    let guess = || match are_days(times) {
        true => usual.unwrap_or(DAY).max(DAY),
        false => usual.or_else(|| Some(median(steps(times))?.min(longest))).unwrap_or(longest),
    };
    let stated = || {
        end.map(|(_, seconds)| seconds).or_else(|| duration(results).filter(|_| usual.is_none() && !are_days(times)))
    };
    let seconds = settings.seconds.or_else(stated).unwrap_or_else(guess);
    let clock_offset = settings.clock_offset.unwrap_or(0.0);
    Ok(Join { time: clock.name.clone(), window, seconds, clock_offset, is_zone_unknown: false, is_pasted: false })
}

fn are_days(times: &[f64]) -> bool {
    times.iter().all(|time| time.is_nan() || time % DAY == 0.0)
}

/// Chooses the column of sampling times by its name. Failing that it takes the earliest, since sampling comes before
/// all else.
fn sampling_time(results: &Table) -> Option<&Column> {
    let middle = |column: &Column| {
        let times = column.times().unwrap_or_default();
        // A date alone counts as the end of its day, so that a time on the same day comes first.
        median(times.iter().copied()).unwrap_or(0.0) + if are_days(times) { DAY } else { 0.0 }
    };
    let is_sampling =
        |column: &&Column| TimeRole::of(&column.name).is_sampling && !TimeRole::of(&column.name).is_administrative;
    let sampled = results.clocks().filter(is_sampling).map(middle).reduce(f64::min);
    let earliest = results.clocks().map(middle).fold(f64::INFINITY, f64::min);
    let rank = |column: &&Column| {
        let role = TimeRole::of(&column.name);
        // What happens over a day after the sampling is done in the laboratory, whatever it is called.
        let is_late = middle(column) > sampled.unwrap_or(if role.is_start { f64::INFINITY } else { earliest }) + DAY;
        (is_late, role.is_administrative, !role.is_start, !role.is_sampling, middle(column) as i64)
    };
    results.clocks().min_by_key(rank)
}

/// The column in which the sampling that began at `start` ends, and the usual seconds between them.
fn sampling_end<'a>(results: &'a Table, start: &Column) -> Option<(&'a Column, f64)> {
    let starts = start.times()?;
    let plausible = |end: &'a Column| {
        let role = Some(TimeRole::of(&end.name)).filter(|role| role.is_end && !role.is_administrative)?;
        let seconds = median(spans_between(starts, end.times()?).iter().map(|(start, end)| end - start))?;
        // A sampler may run for weeks, but then each sample ends before the next begins.
        let is_own = role.is_sampling || !TimeRole::of(&start.name).is_sampling;
        let is_in_turn =
            median(steps(starts)).is_none_or(|step| seconds <= 1.5 * step + DAY * f64::from(are_days(starts)));
        (seconds > 0.0 && (seconds <= DAY || (is_own && is_in_turn))).then_some((end, seconds))
    };
    results.clocks().filter_map(plausible).min_by(|a, b| a.1.total_cmp(&b.1))
}

/// The usual length of sampling, from a column such as `Duration (h)`.
fn duration(results: &Table) -> Option<f64> {
    results.columns.iter().find_map(|column| {
        let unit = seconds_in(column.known_unit()?)?;
        let is_duration =
            mentions(&column.name, "duration *dauer durée 时长 历时") && !TimeRole::of(&column.name).is_administrative;
        Some(unit * median(column.numbers()?.iter().copied())?).filter(|&seconds| is_duration && seconds > 0.0)
    })
}

fn spans_between(starts: &[f64], ends: &[f64]) -> Vec<(f64, f64)> {
    let last_day = if are_days(starts) && are_days(ends) { DAY } else { 0.0 };
    // An end given as a time of day may fall after midnight.
    let span = |(&start, &end): (&f64, &f64)| (start, last_day + if end < start { end + DAY } else { end });
    starts.iter().zip(ends).map(span).collect()
}

/// Each result's window.
pub struct Windows {
    /// From start to end on the results' clock; NaN where a result has no time.
    spans: Vec<(f64, f64)>,
    /// A window that ends at a time holds that time. Any other holds its start.
    holds_start: bool,
    clock: Column,
    clock_offset: f64,
}

impl Windows {
    pub fn of(results: &Table, join: &Join) -> Result<Windows> {
        let column = |name: &str| results.require(name).map(|index| &results.columns[index]);
        let (clock, seconds) = (column(&join.time)?, join.seconds);
        let times = clock.times().unwrap_or_default();
        let from = |start: f64| times.iter().map(|time| (time + start, time + start + seconds)).collect();
        let spans = match &join.window {
            SamplingWindow::Before => times.iter().map(|&time| (time - seconds, time)).collect(),
            SamplingWindow::After => from(0.0),
            SamplingWindow::Day => from((DAY - seconds).min(0.0)),
            SamplingWindow::Until { end } => spans_between(times, column(end)?.times().unwrap_or_default()),
        };
        let (holds_start, clock_offset) = (join.window != SamplingWindow::Before, HOUR * join.clock_offset);
        Ok(Windows { spans, holds_start, clock: clock.clone(), clock_offset })
    }

    /// Whether one side is in UTC while the other names no zone, and so may be in either.
    pub fn is_zone_unknown(&self, log: &Table) -> bool {
        let is_mixed = |utc: &Column, other: &Column| utc.is_utc() && other.zones.is_empty();
        log.clock().is_some_and(|clock| is_mixed(clock, &self.clock) || is_mixed(&self.clock, clock))
    }

    /// If both tables state their time zones, times are matched in UTC. Otherwise local times are matched as they are
    /// written.
    pub fn over(&self, log: &Table, least_coverage: f64) -> Result<Averaging> {
        let (clock, monotonic) =
            log.clock().zip(log.times()).ok_or_else(|| TableError::NoTimes { file: log.name.clone() })?;
        let timed: Vec<usize> = (0..log.rows()).filter(|&row| clock.has(row)).collect();
        let latest = |last: &mut f64, &row: &usize| {
            *last = last.max(clock.level(row));
            Some(*last)
        };
        let reached: Vec<f64> = timed.iter().scan(f64::NEG_INFINITY, latest).collect();
        let to_monotonic = |result: usize, time: f64| {
            let time = time - self.clock_offset;
            let row = timed[reached.partition_point(|&local| local < time).min(timed.len() - 1)];
            match self.clock.zone(result).filter(|_| clock.zone(row).is_some()) {
                Some(zone) => time - zone + (monotonic[row] - clock.instant(row)),
                None => time + (monotonic[row] - clock.level(row)),
            }
        };
        let span =
            |(result, &(start, end)): (usize, &(f64, f64))| (to_monotonic(result, start), to_monotonic(result, end));
        let spans: Vec<_> = self.spans.iter().enumerate().map(span).collect();
        Ok(Averaging::new(log, &spans, self.holds_start, least_coverage))
    }
}
