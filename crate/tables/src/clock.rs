//! Undoes daylight saving time: local times repeat an hour in autumn and skip one in spring.

use std::ops::Range;

use jiff::SignedDuration;
use jiff::civil::{DateTime, Weekday};

use crate::statistics::{median, steps};
use crate::table::{Column, Table};

const HOUR: f64 = 3600.0;

/// A monotonic time for each row, which equals the local time at the start. The table's files follow each other, each
/// in its own order. Returns `None` if the clock never changes.
pub fn monotonic_times(table: &Table, clock: &Column) -> Option<Vec<f64>> {
    let local = clock.times()?;
    let timed = || (0..local.len()).filter(|&row| local[row].is_finite());
    let mut monotonic = local.to_vec();
    if timed().all(|row| clock.zone(row).is_some()) {
        let first = timed().min_by(|&a, &b| clock.instant(a).total_cmp(&clock.instant(b)))?;
        let zone = clock.zone(first)?;
        timed().for_each(|row| monotonic[row] = clock.instant(row) + zone);
    } else {
        let step = median(steps(local)).filter(|&step| step <= HOUR)?;
        let files = files_in_order(table, local);
        for repeat in repeats(table, local, &files, step) {
            for (file, rows) in files.iter().enumerate() {
                let second = repeat.second_pass(file, rows, local);
                let is_later = |&(place, &row): &(usize, &usize)| {
                    local[row] >= repeat.hour.end || (local[row] >= repeat.hour.start && place >= second)
                };
                rows.iter().enumerate().filter(is_later).for_each(|(_, &row)| monotonic[row] += HOUR);
            }
        }
        for skip in skips(local, step) {
            timed().filter(|&row| local[row] >= skip).for_each(|row| monotonic[row] -= HOUR);
        }
    }
    timed().any(|row| monotonic[row] != local[row]).then_some(monotonic)
}

/// Each file's rows that have a time, oldest first, with the files in the order in which they begin.
fn files_in_order(table: &Table, local: &[f64]) -> Vec<Vec<usize>> {
    let timed: Vec<usize> = (0..local.len()).filter(|&row| local[row].is_finite()).collect();
    let mut files: Vec<Vec<usize>> =
        timed.chunk_by(|&a, &b| table.origin(a).0 == table.origin(b).0).map(Vec::from).collect();
    for rows in &mut files {
        let rises = rows.windows(2).filter(|pair| local[pair[0]] < local[pair[1]]).count();
        if falls(rows, local) > rises {
            rows.reverse();
        }
    }
    files.sort_by(|a, b| local[a[0]].total_cmp(&local[b[0]]));
    files
}

fn falls(rows: &[usize], local: &[f64]) -> usize {
    rows.windows(2).filter(|pair| local[pair[0]] > local[pair[1]]).count()
}

/// An hour that the clock showed twice.
struct Repeat {
    hour: Range<f64>,
    /// Where its second occurrence begins: the file, and the index among that file's rows.
    starts: Vec<(usize, usize)>,
}

impl Repeat {
    /// The index from which a file's rows in this hour belong to its second occurrence.
    fn second_pass(&self, file: usize, rows: &[usize], local: &[f64]) -> usize {
        let seen = self.starts.iter().find(|start| start.0 == file).map(|start| start.1);
        let runs_on = local[rows[0]] >= self.hour.start && local[rows[rows.len() - 1]] >= self.hour.end;
        seen.unwrap_or(if runs_on { 0 } else { rows.len() })
    }
}

fn repeats(table: &Table, local: &[f64], files: &[Vec<usize>], step: f64) -> Vec<Repeat> {
    let mut found: Vec<Repeat> = Vec::new();
    for (file, rows) in files.iter().enumerate() {
        // In a shuffled file, a step back says nothing.
        if falls(rows, local) > 1 + rows.len() / 50 {
            continue;
        }
        for place in 0..rows.len() {
            let earlier = if place == 0 && file > 0 { &files[file - 1][..] } else { &rows[..place] };
            let Some(&last) = earlier.last() else { continue };
            let (before, now) = (local[last], local[rows[place]]);
            let back = before - now;
            if !(0.0..=HOUR).contains(&back) || (back == 0.0 && step < HOUR) {
                continue;
            }
            let is_one_step = (back + step - HOUR).abs() <= step;
            // On any other date, the log must have fixed steps on both sides of the change.
            let is_regular = |rows: &[usize]| {
                let within = rows.iter().filter(|&&row| (now..=before).contains(&local[row])).count();
                (within as f64 * step / HOUR - 1.0).abs() <= 0.1 && falls(rows, local) <= 1
            };
            let is_clock_change = match (is_autumn_change(now), place) {
                (true, 0) => is_one_step,
                (true, _) => is_one_step || back >= HOUR / 6.0,
                (false, _) => {
                    place > 0 && is_one_step && back >= 2.0 * step && is_regular(earlier) && is_regular(&rows[place..])
                }
            };
            if !is_clock_change || is_copy(table, local, earlier, &rows[place..]) {
                continue;
            }
            let whole_hour = now - now.rem_euclid(HOUR);
            let hour = if before < whole_hour + HOUR { whole_hour..whole_hour + HOUR } else { now..before.next_up() };
            match found.iter_mut().find(|known| (known.hour.start - hour.start).abs() < 24.0 * HOUR) {
                Some(known) => known.starts.push((file, place)),
                None => found.push(Repeat { hour, starts: vec![(file, place)] }),
            }
        }
    }
    found
}

/// Whether `later` begins by repeating rows at the end of `earlier`, as overlapping exports do.
fn is_copy(table: &Table, local: &[f64], earlier: &[usize], later: &[usize]) -> bool {
    let (now, before) = (local[later[0]], local[earlier[earlier.len() - 1]]);
    let overlap = || earlier.iter().rev().take_while(|&&row| local[row] >= now);
    let has_duplicate =
        |&row: &usize| overlap().any(|&other| local[other] == local[row] && table.cells(row).eq(table.cells(other)));
    later.iter().take(3).take_while(|&&row| local[row] <= before).all(has_duplicate)
}

/// The first time in the log after each hour that the clock skipped.
fn skips(local: &[f64], step: f64) -> Vec<f64> {
    let mut times: Vec<f64> = local.iter().copied().filter(|time| time.is_finite()).collect();
    times.sort_unstable_by(f64::total_cmp);
    let is_skip = |pair: &&[f64]| {
        let (rest, skipped) = (pair[1] - pair[0] - HOUR, (pair[0] / HOUR).floor() * HOUR + HOUR);
        rest > 0.0
            && rest <= 1.5 * step
            && [skipped, pair[0]]
                .into_iter()
                .any(|hour| hour % HOUR == 0.0 && pair[1] >= hour + HOUR && is_spring_change(hour))
    };
    times.windows(2).filter(is_skip).map(|pair| pair[1]).collect()
}

/// A time in the small hours of a Sunday, when clocks are changed.
fn sunday_night(time: f64) -> Option<DateTime> {
    let time = DateTime::constant(1970, 1, 1, 0, 0, 0, 0).checked_add(SignedDuration::from_secs(time as i64)).ok()?;
    (time.weekday() == Weekday::Sunday && (1..=3).contains(&time.hour())).then_some(time)
}

/// The dates of Europe, of North America, and of Australia and New Zealand.
fn is_autumn_change(time: f64) -> bool {
    sunday_night(time).is_some_and(|time| matches!((time.month(), time.day()), (10, 25..) | (11 | 4, ..=7)))
}

fn is_spring_change(time: f64) -> bool {
    sunday_night(time).is_some_and(|time| {
        matches!((time.month(), time.day(), time.hour()), (3, 25.., _) | (3, 8..=14, 2) | (10, ..=7, 2) | (9, 24.., 2))
    })
}
