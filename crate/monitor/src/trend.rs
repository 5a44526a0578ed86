//! The recent findings, as a mean for each second.

use std::collections::VecDeque;

use emberlens_protocol::live::{Finding, Value};

#[derive(Clone)]
struct Second {
    start: f64,
    sums: Vec<f64>,
    count: u32,
}

#[derive(Clone, Default)]
pub struct Trend(VecDeque<Second>);

impl Trend {
    pub const SECONDS: f64 = 600.0;

    /// Records each class's probability, or a shell's score, or a value and both ends of its interval.
    pub fn add(&mut self, time: f64, finding: &Finding) {
        let values = match *finding {
            Finding::State(ref probabilities) => probabilities.iter().copied().map(f64::from).collect(),
            Finding::Shell(ref shell) => vec![shell.score.into()],
            Finding::Value(Value { value, half_width, .. }) => vec![value, value - half_width, value + half_width],
        };
        match self.0.back_mut().filter(|last| last.start == time.floor()) {
            Some(last) => {
                last.sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
                last.count += 1;
            }
            None => self.0.push_back(Second { start: time.floor(), sums: values, count: 1 }),
        }
        while self.0.pop_front_if(|first| first.start < time - Self::SECONDS).is_some() {}
    }

    /// Seconds before `now`, below 0, against the mean. A value that is not a number marks a gap in the readings.
    pub fn series(&self, series: usize, now: f64) -> Vec<(f64, f64)> {
        let (mut points, mut previous) = (Vec::new(), f64::MAX);
        for Second { start, sums, count } in self.0.iter().filter(|second| second.start >= now - Self::SECONDS) {
            points.extend((start - previous > 2.0).then_some((start - now, f64::NAN)));
            points.push((start - now, sums.get(series).map_or(f64::NAN, |sum| sum / f64::from(*count))));
            previous = *start;
        }
        points
    }
}
