//! Finds a row's past by time, so that a lag means the same seconds in every log.

use emberlens_tables::{Table, time_steps};

/// A pause of more timesteps than this breaks a log.
const GAP_TIMESTEPS: f64 = 10.0;
/// In timesteps: what rounding may leave of a sum of fractions.
const ROUNDING: f64 = 1e-6;

pub struct RowTimes {
    /// Each row's time, in the model's timesteps.
    times: Vec<f64>,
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
    /// `step` is the model's timestep, in seconds.
    pub fn new(table: &Table, step: Option<f64>) -> Self {
        Self::of_timesteps(time_steps(table, step))
    }

    pub fn of_timesteps(times: Vec<f64>) -> Self {
        let mut starts = vec![0; times.len()];
        for row in 1..times.len() {
            starts[row] = if times[row] - times[row - 1] > GAP_TIMESTEPS { row } else { starts[row - 1] };
        }
        Self { times, starts }
    }

    /// The whole timesteps of unbroken log before a row.
    pub fn past_timesteps(&self, row: usize) -> usize {
        (self.times[row] - self.times[self.starts[row]] + ROUNDING) as usize
    }

    /// The timesteps from a row to the next.
    pub fn gap_after(&self, row: usize) -> f64 {
        self.times[row + 1] - self.times[row]
    }

    /// The time `age` timesteps before a row.
    pub fn before(&self, row: usize, age: usize) -> Moment {
        let (start, wanted) = (self.starts[row], self.times[row] - age as f64);
        if row >= start + age && self.times[row - age] == wanted {
            return Moment { row: row - age, fraction: 0.0 };
        }
        let earlier = start + self.times[start + 1..=row].partition_point(|&time| time <= wanted + ROUNDING);
        let beyond = wanted - self.times[earlier];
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
