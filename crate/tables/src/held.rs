//! Finds a laboratory's values in a column that a historian has held or interpolated between them. The rows between
//! were never measured, and a model that learns from them learns the wrong thing.

use emberlens_ordering::nearest_quantile;
use std::ops::Range;

use emberlens_protocol::Filling;

use crate::statistics::{distinct_up_to, median, range, steps};
use crate::table::{Table, Values};

/// Fewer values do not show a pattern.
const MIN_VALUES: usize = 5;
/// In rows.
const SHORTEST_HOLD: f64 = 3.0;
const LONG_HOLD: f64 = 8.0;
/// In steps from row to row.
const SHORTEST_LINE: usize = 4;

/// What was done to a column.
pub struct Reduction {
    pub filling: Filling,
    pub kept: usize,
    pub blanked: usize,
}

/// Blanks the rows of a column that were not measured. The table must be sorted. `expected` is how the column was
/// filled in earlier files. That needs less evidence, so that a short file is treated in the same way as a long one.
pub fn reduce(table: &mut Table, column: usize, expected: Option<Filling>) -> Option<Reduction> {
    let all = table.columns[column].numbers()?;
    let rows: Vec<usize> = (0..all.len()).filter(|&row| all[row].is_finite()).collect();
    let values: Vec<f64> = rows.iter().map(|&row| all[row]).collect();
    let times = table.times().map(|times| Vec::from_iter(rows.iter().map(|&row| times[row])));
    let times = times.filter(|times| times.is_sorted_by(|a, b| a < b));
    let signal = Signal { times: times.unwrap_or_else(|| rows.iter().map(|&row| row as f64).collect()), values };
    let held = || Some((Filling::Held, signal.held(expected == Some(Filling::Held))?));
    let interpolated = || Some((Filling::Interpolated, signal.interpolated(expected == Some(Filling::Interpolated))?));
    let (filling, kept) = held().or_else(interpolated)?;
    let mut reduced = vec![f64::NAN; all.len()];
    kept.iter().for_each(|&point| reduced[rows[point]] = signal.values[point]);
    table.columns[column].values = Values::Numbers(reduced);
    Some(Reduction { filling, kept: kept.len(), blanked: rows.len() - kept.len() })
}

struct Signal {
    /// Rising.
    times: Vec<f64>,
    values: Vec<f64>,
}

/// A straight line through some points.
struct Line {
    points: Range<usize>,
    centre: (f64, f64),
    slope: f64,
}

impl Signal {
    fn length(&self, points: &Range<usize>) -> f64 {
        self.times[points.end - 1] - self.times[points.start]
    }

    /// The first point of each run of equal values.
    fn held(&self, is_expected: bool) -> Option<Vec<usize>> {
        let values = &self.values;
        let changes: Vec<usize> = (1..values.len()).filter(|&point| values[point] != values[point - 1]).collect();
        let edges = [&[0], &changes[..], &[values.len()]].concat();
        let lengths = || edges.windows(2).map(|pair| (pair[1] - pair[0]) as f64);
        let usual = median(lengths()).filter(|&usual| usual >= SHORTEST_HOLD)?;
        if !(is_expected || self.is_sampled(&changes) || is_scheduled(&changes, values)) {
            return None;
        }
        // The first value may have been measured before the file begins, and one after a gap at any time in the gap.
        let step = median(self.times.windows(2).map(|pair| pair[1] - pair[0]))?;
        let is_seen = |&point: &usize| self.times[point] - self.times[point - 1] <= step * (usual / 2.0).max(3.0);
        let whole = median(changes.windows(2).map(|pair| (pair[1] - pair[0]) as f64));
        let first = whole.filter(|&whole| changes[0] as f64 >= whole).map(|_| 0);
        Some(first.into_iter().chain(changes.into_iter().filter(is_seen)).collect())
    }

    /// Whether the value changes when a sample is taken. An analyser that is coarse, or has a dead band, changes whenever
    /// the plant has moved by its smallest step: at any time, and by little.
    fn is_sampled(&self, changes: &[usize]) -> bool {
        if changes.len() < MIN_VALUES || distinct_up_to(self.values.iter().copied(), MIN_VALUES - 1).is_some() {
            return false;
        }
        let at = |mut numbers: Vec<f64>, shares: [f64; 2]| {
            shares.map(|share| nearest_quantile(&mut numbers, share).unwrap_or(0.0))
        };
        let jumps: Vec<f64> =
            changes.iter().map(|&point| (self.values[point] - self.values[point - 1]).abs()).collect();
        let [small_jump, usual_jump] = at(jumps, [0.1, 0.5]);
        let [short_hold, usual_hold] =
            at(changes.windows(2).map(|pair| (pair[1] - pair[0]) as f64).collect(), [0.1, 0.5]);
        let [low, high] = at(changes.iter().map(|&point| self.values[point]).collect(), [0.1, 0.9]);
        let is_regular = short_hold >= (0.4 * usual_hold).max(SHORTEST_HOLD);
        let (is_long, is_far_apart) = (usual_hold >= LONG_HOLD && short_hold >= 2.0, usual_jump >= 0.15 * (high - low));
        // A short hold of a value that has hardly moved is an analyser's cycle, and does no harm.
        let signs = [is_regular, is_long, is_far_apart].into_iter().filter(|&sign| sign).count();
        let rounding = range(steps(&self.values)).map_or(0.0, |(smallest, _)| smallest);
        usual_jump > (1.6 * small_jump).max(2.5 * rounding) && signs >= 2
    }

    /// The points at which straight lines meet.
    fn interpolated(&self, is_expected: bool) -> Option<Vec<usize>> {
        let resolution = resolution(&self.values)?;
        let pieces = self.straight_pieces(resolution).into_iter().filter(|points| points.len() > SHORTEST_LINE);
        let lines: Vec<Line> = pieces.map(|points| self.fit(points)).collect();
        if 4 * lines.iter().map(|line| line.points.len() - 1).sum::<usize>() < 3 * (self.values.len() - 1).max(1) {
            return None;
        }
        let corners: Vec<(usize, f64)> = lines.windows(2).filter_map(|pair| self.corner(&pair[0], &pair[1])).collect();
        let mut points: Vec<usize> = corners.iter().map(|corner| corner.0).collect();
        // A smooth curve also passes for straight lines once it is rounded, but its corners are as small as the rounding.
        let is_sharp = median(corners.iter().map(|corner| corner.1)).is_some_and(|bend| bend >= 12.0 * resolution);
        let is_varied = distinct_up_to(points.iter().map(|&point| self.values[point]), MIN_VALUES - 1).is_none();
        if !(is_expected || (is_sharp && is_varied && 3 * corners.len() >= 2 * (lines.len() - 1))) {
            return None;
        }
        // The file's first and last rows are measured only if a whole line leads to them.
        let usual = median(points.windows(2).map(|pair| self.times[pair[1]] - self.times[pair[0]]));
        let ends = [points.first().map(|&first| (0, first)), points.last().map(|&last| (self.values.len() - 1, last))];
        for (end, corner) in ends.into_iter().flatten() {
            let is_whole =
                usual.is_some_and(|usual| ((self.times[end] - self.times[corner]).abs() / usual - 1.0).abs() < 0.02);
            points.extend((is_whole && self.values[end] != self.values[corner]).then_some(end));
        }
        points.sort_unstable();
        points.dedup();
        Some(points)
    }

    /// The swinging-door algorithm: each piece is the longest whose points all lie within `tolerance` of its chord.
    fn straight_pieces(&self, tolerance: f64) -> Vec<Range<usize>> {
        let (mut pieces, mut start) = (Vec::new(), 0);
        while start + 1 < self.values.len() {
            let (mut least, mut most, mut end) = (f64::NEG_INFINITY, f64::INFINITY, start + 1);
            for point in start + 1..self.values.len() {
                let (run, rise) = (self.times[point] - self.times[start], self.values[point] - self.values[start]);
                (least, most) = (least.max((rise - tolerance) / run), most.min((rise + tolerance) / run));
                if least > most {
                    break;
                } else if (least..=most).contains(&(rise / run)) {
                    end = point;
                }
            }
            pieces.push(start..end + 1);
            start = end;
        }
        pieces
    }

    /// By least squares, without the ends, which rounding lets run past a corner.
    fn fit(&self, points: Range<usize>) -> Line {
        let inner = points.start + points.len() / 6..points.end - points.len() / 6;
        let (times, values) = (&self.times[inner.clone()], &self.values[inner]);
        let mean = |numbers: &[f64]| {
            numbers[0] + numbers.iter().map(|number| number - numbers[0]).sum::<f64>() / numbers.len() as f64
        };
        let centre = (mean(times), mean(values));
        let covariance: f64 = times.iter().zip(values).map(|(x, y)| (x - centre.0) * (y - centre.1)).sum();
        Line { points, centre, slope: covariance / times.iter().map(|x| (x - centre.0).powi(2)).sum::<f64>() }
    }

    /// The point nearest to where two lines cross, and how far the shorter strays from the other's course.
    fn corner(&self, first: &Line, second: &Line) -> Option<(usize, f64)> {
        let (turn, shorter) = (first.slope - second.slope, self.length(&first.points).min(self.length(&second.points)));
        let second_at_first = second.centre.1 + second.slope * (first.centre.0 - second.centre.0);
        let crossing = first.centre.0 + (second_at_first - first.centre.1) / turn;
        let joint = self.times[first.points.end - 1] - shorter / 3.0..self.times[second.points.start] + shorter / 3.0;
        let distance = |point: &usize| (self.times[*point] - crossing).abs();
        let nearest = (first.points.start..second.points.end).min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
        joint.contains(&crossing).then_some((nearest, turn.abs() * shorter))
    }
}

/// Whether the value changes only on a fixed schedule, however coarsely it is rounded. A staircase or a square wave is
/// a setting, not a measurement.
fn is_scheduled(changes: &[usize], values: &[f64]) -> bool {
    let mut lengths: Vec<f64> = changes.windows(2).map(|pair| (pair[1] - pair[0]) as f64).collect();
    let Some(period) = nearest_quantile(&mut lengths, 0.1).filter(|&period| period >= LONG_HOLD) else { return false };
    let on_time = lengths.iter().filter(|&&length| length % period == 0.0).count();
    let rises = changes.iter().filter(|&&point| values[point] > values[point - 1]).count();
    lengths.len() >= 2 * MIN_VALUES
        && 10 * on_time >= 9 * lengths.len()
        && (changes.len() / 4..=3 * changes.len() / 4).contains(&rises)
        && distinct_up_to(values.iter().copied(), 3).is_none()
}

/// The step to which the values were rounded. It is judged by the larger ones, since a fixed count of digits rounds
/// those more coarsely.
fn resolution(values: &[f64]) -> Option<f64> {
    let largest = range(values.iter().map(|value| value.abs()))?.1;
    let decade = 10f64.powf(largest.log10().floor());
    let top: Vec<f64> = values.iter().copied().filter(|value| value.abs() >= decade).collect();
    let judged = if distinct_up_to(top.iter().copied(), 5).is_none() { &top[..] } else { values };
    let steps = (1..=5).flat_map(|digits| [10.0, 5.0, 2.0].map(|step| step * decade / 10f64.powi(digits)));
    let mut steps =
        steps.filter(|step| judged.iter().all(|value| (value / step - (value / step).round()).abs() < 0.02));
    // Finer than this is the noise of single precision, or too fine to matter.
    Some(1.001 * steps.next().unwrap_or(1e-5 * decade)).filter(|step| *step > 0.0)
}
