//! A stream's recent past, sampled as a file's would be.

use std::collections::VecDeque;

use emberlens_protocol::{FrameInfo, Labels, Sampler, Sampling, SourceInfo};

use crate::Sample;

pub struct Recent {
    sampling: Sampling,
    /// Seconds of the past that the model may draw on, and a little more.
    lookback: f64,
    sampler: Sampler,
    frames: VecDeque<(FrameInfo, Sample)>,
}

impl Recent {
    pub fn new(sampling: Sampling, context: f64) -> Self {
        let lookback = if context > 0.0 { context + sampling.interval } else { 0.0 };
        Self { sampling, lookback, sampler: Sampler::new(sampling.interval), frames: VecDeque::new() }
    }

    /// The past and this frame, as a file that ends with it. Between the frames that are due, the latest stands in for
    /// the last of them, so that a window holds as many frames as in training.
    pub fn ending_with(&mut self, time: f64, sample: Sample) -> (SourceInfo, Vec<Sample>) {
        if let Some(time) = self.sampler.is_valid_for(time) {
            self.frames.push_back((FrameInfo { time, number: 0, thumbnail_end: 0 }, sample.clone()));
            while self.frames.pop_front_if(|(frame, _)| frame.time < time - self.lookback).is_some() {}
        }
        let (frames, mut samples): (Vec<_>, Vec<_>) = self.frames.iter().cloned().unzip();
        samples.pop();
        samples.push(sample);
        let source = SourceInfo {
            name: String::new(),
            digest: 0,
            width: 0,
            height: 0,
            duration: Some(time),
            start: 0.0,
            sampling: self.sampling,
            frames,
            labels: Labels::default(),
            simulated: false,
        };
        (source, samples)
    }
}
