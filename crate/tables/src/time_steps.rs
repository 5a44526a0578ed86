//! Expresses a log's times in a model's time steps, whatever the rate at which the log was written.

use crate::statistics::finite;
use crate::table::Table;

/// A log whose usual step is within this share of the model's is taken to have the same rate.
const SAME_RATE: f64 = 0.1;
/// At the same rate, a row may be early or late by this share of a step.
const JITTER: f64 = 0.35;

/// The median step between times. Rows with equal times, as when the seconds were cut off, share the step to the next
/// time.
pub fn usual_step(times: impl IntoIterator<Item = f64>) -> Option<f64> {
    let times = finite(times);
    let runs: Vec<&[f64]> = times.chunk_by(|first, second| first == second).collect();
    let shared = |pair: &[&[f64]]| std::iter::repeat_n((pair[1][0] - pair[0][0]) / pair[0].len() as f64, pair[0].len());
    let steps: Vec<f64> = runs.windows(2).flat_map(shared).collect();
    (!steps.is_empty()).then(|| emberlens_ordering::median(steps)).filter(|&step| step > 0.0)
}

/// Each row's time since the first, in steps of `step` seconds; strictly rising. Without times or without a step, each
/// row is one step.
pub fn time_steps(table: &Table, step: Option<f64>) -> Vec<f64> {
    let Some((times, step)) = table.times().zip(step) else { return (0..table.rows()).map(|row| row as f64).collect() };
    let own = usual_step(times.iter().copied()).unwrap_or(step);
    let is_same_rate = (own / step - 1.0).abs() < SAME_RATE;
    let (mut places, mut place) = (Vec::with_capacity(times.len()), 0.0);
    for run in times.chunk_by(|first, second| first == second) {
        let (rows, next) = (run.len() as f64, times.get(places.len() + run.len()));
        let gap = next.map(|next| next - run[0]).filter(|&gap| gap > 0.0).unwrap_or(rows * own);
        let within = if gap / rows > 2.0 * own { own } else { gap / rows };
        for row in 1..=run.len() {
            places.push(place);
            let steps = if row < run.len() { within } else { gap - (rows - 1.0) * within } / step;
            let whole = steps.round().max(1.0);
            place += if is_same_rate && (steps - whole).abs() < JITTER { whole } else { steps };
        }
    }
    places
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::{Column, Values};

    fn steps(times: &[f64], step: f64) -> Vec<f64> {
        time_steps(&Table::from_columns("", vec![Column::new("t", None, Values::Times(times.into()))]), Some(step))
    }

    #[test]
    fn jitter_is_ignored_and_lost_rows_and_other_rates_are_not() {
        assert_eq!(steps(&[0.0, 61.0, 119.0, 180.0, 300.0, 360.0], 60.0), [0.0, 1.0, 2.0, 3.0, 5.0, 6.0]);
        assert_eq!(steps(&[0.0, 15.0, 30.0], 60.0), [0.0, 0.25, 0.5]);
        assert_eq!(steps(&[0.0, 0.0, 60.0, 60.0, 600.0, 600.0, 660.0], 30.0), [0.0, 1.0, 2.0, 3.0, 20.0, 21.0, 22.0]);
    }
}
