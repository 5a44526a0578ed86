//! How well the model keeps up.

use std::collections::VecDeque;

const SECONDS: f64 = 5.0;

/// Each recent reading's time and delay.
#[derive(Clone, Default)]
pub struct FrameRate(VecDeque<(f64, f64)>);

impl FrameRate {
    pub fn add(&mut self, arrived: f64, now: f64) {
        self.0.push_back((now, now - arrived));
        while self.0.pop_front_if(|(then, _)| now - *then > SECONDS).is_some() {}
    }

    /// Frames a second, and the longest delay in seconds, of late. `None` without two recent readings.
    pub fn figures(&self, now: f64) -> Option<(f64, f64)> {
        let recent: Vec<_> = self.0.iter().filter(|(then, _)| now - then <= SECONDS).collect();
        let span = Some(recent.last()?.0 - recent[0].0).filter(|&span| span > 0.0)?;
        Some(((recent.len() - 1) as f64 / span, recent.iter().map(|(_, delay)| *delay).fold(0.0, f64::max)))
    }
}
