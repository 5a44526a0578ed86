//! Sampled frames, and the recent past that each may draw on.

use emberlens_data::frame::Frame;
use emberlens_neural::ComputeDevice;
use emberlens_protocol::{Crop, FeatureNetwork, Picture, SourceInfo};
use serde::{Deserialize, Serialize};

/// What the classifiers know of a frame.
#[derive(Clone)]
pub struct Sample {
    pub picture: Picture,
    /// MobileNet's, of the frame at its full resolution.
    pub features: Vec<f32>,
}

impl Sample {
    /// Reads the records of a frame pack.
    pub fn read_records(records: &[u8]) -> Vec<Self> {
        let read = |record: &[u8]| {
            let (picture, features) = record.split_at(Picture::BYTES);
            Self { picture: Picture::new(picture), features: bytemuck::pod_collect_to_vec(features) }
        };
        records.chunks_exact(SourceInfo::RECORD_BYTES).map(read).collect()
    }
}

/// Appends a frame's record for its frame pack. The machine must hold MobileNet.
pub async fn write_record(machine: &ComputeDevice, frame: &Frame, crop: Crop, records: &mut Vec<u8>) {
    let network = FeatureNetwork::Mobilenet;
    let features = machine.features(network, &frame.square(crop, network.side())).await;
    records.extend_from_slice(frame.picture(crop).rgb());
    records.extend_from_slice(bytemuck::cast_slice(&features));
}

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
