//! Samples made of pictures. Each is one sampled frame of a capture.

use emberlens_protocol::{Picture, SIDE as PICTURE_SIDE, Sampling, SourceInfo};
use emberlens_stats::Matrix;
use emberlens_stats::scores::mean;

use super::captures::Capture;
use super::inputs::{PLANE, PRETRAINED, SIDE};
use crate::Sample;
use crate::live::Familiarity;

#[derive(Clone, Copy)]
pub struct Frame {
    pub capture: usize,
    pub frame: usize,
    /// The earliest frame that it is averaged with.
    pub earliest: usize,
}

pub struct Frames {
    pub sources: Vec<SourceInfo>,
    samples: Vec<Vec<Sample>>,
    pub bands: Vec<String>,
    pub captures: Vec<Capture>,
    pub list: Vec<Frame>,
}

impl Frames {
    /// A flame flickers, so each frame of a video is averaged with the `context` seconds before it.
    pub fn new(
        sources: Vec<SourceInfo>,
        samples: Vec<Vec<Sample>>,
        (captures, bands): (Vec<Capture>, Vec<String>),
        context: f64,
    ) -> Self {
        let mut list = Vec::new();
        for (capture, Capture { sources: files, .. }) in captures.iter().enumerate() {
            let SourceInfo { frames, sampling, .. } = &sources[files[0]];
            let count = files.iter().map(|&file| samples[file].len()).min().unwrap_or(0);
            // Sampled frames fall a little after their due time.
            let lookback = context + sampling.interval / 2.0;
            let earliest = |frame: usize| frames.partition_point(|other| other.time < frames[frame].time - lookback);
            list.extend((0..count).map(|frame| Frame { capture, frame, earliest: earliest(frame) }));
        }
        Self { sources, samples, bands, captures, list }
    }

    /// The file of its first band.
    pub fn source(&self, image: Frame) -> &SourceInfo {
        &self.sources[self.captures[image.capture].sources[0]]
    }

    pub fn seconds(&self, image: Frame) -> f64 {
        self.source(image).frames[image.frame].time
    }

    /// One a band.
    pub fn pictures(&self, image: Frame) -> Vec<&Picture> {
        self.captures[image.capture].sources.iter().map(|&source| &self.samples[source][image.frame].picture).collect()
    }

    /// Each band's, from 0 to 1.
    pub fn brightness(&self, image: Frame) -> Vec<f64> {
        let level = |picture: &Picture| {
            mean(picture.rgb().chunks(1024).map(|run| run.iter().copied().map(u32::from).sum::<u32>().into()))
        };
        self.pictures(image).into_iter().map(|picture| level(picture) / (255.0 * 1024.0)).collect()
    }

    /// The mean over each frame's window of what `add` writes for a band, which is `width` values.
    fn averaged(&self, chosen: &[Frame], width: usize, add: impl Fn(&Sample, &mut [f32])) -> Matrix {
        let columns = width * self.bands.len().max(1);
        let mut matrix = Matrix { columns, values: vec![0.0; columns * chosen.len()] };
        for (row, &Frame { capture, frame, earliest }) in matrix.rows_mut().zip(chosen) {
            for (sums, &source) in row.chunks_mut(width).zip(&self.captures[capture].sources) {
                self.samples[source][earliest..=frame].iter().for_each(|sample| add(sample, sums));
            }
            row.iter_mut().for_each(|sum| *sum /= (frame + 1 - earliest) as f32);
        }
        matrix
    }

    /// A grey plane for each band, or else a red, a green and a blue one.
    pub fn pixels(&self, chosen: &[Frame]) -> Matrix {
        let planes = if self.bands.is_empty() { 3 } else { 1 };
        let share = (planes * PLANE) as f32 / (255 * Picture::BYTES) as f32;
        self.averaged(chosen, planes * PLANE, |sample, sums| {
            for (pixel, rgb) in sample.picture.rgb().as_chunks::<3>().0.iter().enumerate() {
                let [row, column] = [pixel / PICTURE_SIDE, pixel % PICTURE_SIDE].map(|at| at * SIDE / PICTURE_SIDE);
                for (channel, &byte) in rgb.iter().enumerate() {
                    sums[channel.min(planes - 1) * PLANE + row * SIDE + column] += share * f32::from(byte);
                }
            }
        })
    }

    pub fn pretrained(&self, chosen: &[Frame]) -> Matrix {
        self.averaged(chosen, PRETRAINED, |sample, sums| {
            sums.iter_mut().zip(&sample.features).for_each(|(sum, feature)| *sum += feature);
        })
    }

    /// `None` for several bands, which no one camera gives.
    pub fn familiarity(&self) -> Option<Familiarity> {
        let sample = |image: &Frame| &self.samples[self.captures[image.capture].sources[0]][image.frame];
        (self.bands.len() <= 1).then(|| Familiarity::new(&Vec::from_iter(self.list.iter().map(sample))))
    }

    pub fn sampling(&self) -> Sampling {
        Sampling::of(&self.sources)
    }
}
