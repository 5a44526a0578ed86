//! Finds a row's past by time, so that a lag means the same seconds in every log.

use emberlens_tables::{Table, time_steps};

/// A pause of more steps than this breaks a log.
const GAP_STEPS: f64 = 10.0;
/// In steps: what rounding may leave of a sum of fractions.
const ROUNDING: f64 = 1e-6;

pub struct RowTimes {
    /// Each row's time, in the model's steps.
    steps: Vec<f64>,
    /// For each row, the first of its unbroken stretch, which stands in for any earlier time.
    starts: Vec<usize>,
}

/// A time between two rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    /// The last row up to that time.
    pub row: usize,
    /// How far it lies towards the next row, from 0 to 1.
    pub fraction: f32,
}

impl RowTimes {
    /// `step` is the model's, in seconds.
    pub fn new(table: &Table, step: Option<f64>) -> Self {
        Self::of_steps(time_steps(table, step))
    }

    pub fn of_steps(steps: Vec<f64>) -> Self {
        let mut starts = vec![0; steps.len()];
        for row in 1..steps.len() {
            starts[row] = if steps[row] - steps[row - 1] > GAP_STEPS { row } else { starts[row - 1] };
        }
        Self { steps, starts }
    }

    /// The whole steps of unbroken log before a row.
    pub fn past_steps(&self, row: usize) -> usize {
        (self.steps[row] - self.steps[self.starts[row]] + ROUNDING) as usize
    }

    /// The steps from a row to the next.
    pub fn gap_after(&self, row: usize) -> f64 {
        self.steps[row + 1] - self.steps[row]
    }

    /// The time `age` steps before a row.
    pub fn before(&self, row: usize, age: usize) -> Moment {
        let (start, wanted) = (self.starts[row], self.steps[row] - age as f64);
        if row >= start + age && self.steps[row - age] == wanted {
            return Moment { row: row - age, fraction: 0.0 };
        }
        let earlier = start + self.steps[start + 1..=row].partition_point(|&step| step <= wanted + ROUNDING);
        let beyond = wanted - self.steps[earlier];
        Moment {
            row: earlier,
            fraction: if beyond > ROUNDING { (beyond / self.gap_after(earlier)) as f32 } else { 0.0 },
        }
    }
}

impl Moment {
    /// The one or two rows that it lies between, each with its weight.
    pub fn rows(self) -> impl Iterator<Item = (usize, f32)> {
        [(self.row, 1.0 - self.fraction), (self.row + 1, self.fraction)].into_iter().filter(|(_, weight)| *weight > 0.0)
    }
}
