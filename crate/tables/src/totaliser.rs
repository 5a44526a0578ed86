//! Recognises totalisers. A running total only tells the time, so it seems to explain any drift, and every new reading
//! lies outside the training range.

use std::ops::Range;

use crate::names::mentions;
use crate::statistics::{median, range};
use crate::table::Column;
use crate::units::is_intensive;

const NAMES: &str = "total* tot cumul* accum* counter count fq* *zähler* *zaehler* *summe kumul* 累计 累积 累計 总量";
const MEASUREMENTS: &str = "flow load temp* pressure level speed feed 流量 负荷 温度 压力";
const MIN_RISES: usize = 10;

/// Whether the column only ever rises within these runs of rows, apart from resets and rollovers. Without times, a
/// table may merely be sorted by the column.
pub fn is_totaliser(column: &Column, runs: &[Range<usize>], is_timed: bool) -> bool {
    let Some(values) = column.numbers() else { return false };
    let readings = |run: &Range<usize>| values[run.clone()].iter().copied().filter(|value| value.is_finite());
    let Some((_, highest)) = range(runs.iter().flat_map(readings)).filter(|(lowest, _)| *lowest >= 0.0) else {
        return false;
    };
    let (mut rises, mut falls) = (Vec::new(), Vec::new());
    for (before, after) in runs.iter().flat_map(|run| readings(run).zip(readings(run).skip(1))) {
        if after > before {
            rises.push(after - before);
        } else if after < before {
            falls.push((before, after));
        }
    }
    if rises.len() < MIN_RISES.max(5 * falls.len()) || column.known_unit().is_some_and(is_intensive) {
        return false;
    }
    let usual = median(rises.iter().copied()).unwrap_or(0.0);
    let resets = falls.iter().filter(|&&(before, after)| after <= (0.3 * before).max(usual.min(0.3 * highest))).count();
    if falls.len() - resets > rises.len() / 100 {
        return false;
    }
    let mean = rises.iter().sum::<f64>() / rises.len() as f64;
    // Equal steps also occur in legitimate inputs, such as a ramp in a trial or the hour of the day.
    let is_ramp = rises.iter().all(|rise| (rise - usual).abs() <= 1e-6 * usual)
        && (resets >= 2 || mentions(&column.name, MEASUREMENTS));
    // The gaps between sorted values are far more uneven than the increments of a total.
    let is_even = rises.iter().filter(|&&rise| (0.5 * mean..1.5 * mean).contains(&rise)).count() * 3 >= 2 * rises.len();
    mentions(&column.name, NAMES) || (!is_ramp && (is_timed || is_even))
}
