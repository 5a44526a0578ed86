//! Sampled frames, and the recent past that each may draw on.

use emberlens_protocol::{Picture, SourceInfo};
use serde::{Deserialize, Serialize};

use crate::Sample;

/// For each frame of several sources laid end to end, the earliest frame that it may draw on.
#[derive(Clone, Serialize, Deserialize)]
pub struct Windows(Vec<usize>);

impl Windows {
    pub fn new(sources: &[SourceInfo], context: f64) -> Self {
        let mut starts = Vec::new();
        for source in sources {
            let first = starts.len();
            // Sampled frames fall a little after their due time.
            let lookback = if context > 0.0 { context + source.sampling.interval / 2.0 } else { 0.0 };
            let earliest = |time: f64| source.frames.partition_point(|frame| frame.time < time - lookback);
            starts.extend(source.frames.iter().map(|frame| first + earliest(frame.time)));
        }
        Self(starts)
    }

    pub fn has_past(&self, frame: usize) -> bool {
        self.0[frame] < frame
    }

    /// The most earlier frames in any window.
    pub fn longest(&self) -> usize {
        self.0.iter().enumerate().map(|(frame, start)| frame - start).max().unwrap_or(0)
    }

    /// The frame and its past, without the `hidden` frames, which are in rising order.
    pub fn of<'a>(&self, frame: usize, hidden: &'a [usize]) -> impl Iterator<Item = usize> + use<'a> {
        (self.0[frame]..=frame).filter(move |earlier| *earlier == frame || hidden.binary_search(earlier).is_err())
    }
}

/// The frames of several sources laid end to end.
pub struct Frames {
    pub samples: Vec<Sample>,
    pub windows: Windows,
}

impl Frames {
    pub fn pictures(&self, frames: &[usize]) -> Vec<Picture> {
        frames.iter().map(|&frame| self.samples[frame].picture.clone()).collect()
    }
}
