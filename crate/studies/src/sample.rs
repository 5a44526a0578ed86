//! A sampled frame, and its record in a frame pack.

use emberlens_data::frame::Frame;
use emberlens_neural::ComputeDevice;
use emberlens_protocol::{Crop, FeatureNetwork, Picture, SourceInfo};

/// What a model knows of a frame.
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

/// Appends a frame's record for its frame pack. The device must hold MobileNet.
pub async fn write_record(device: &ComputeDevice, frame: &Frame, crop: Crop, records: &mut Vec<u8>) {
    let network = FeatureNetwork::Mobilenet;
    let features = device.features(network, &frame.square(crop, network.side())).await;
    records.extend_from_slice(frame.picture(crop).rgb());
    records.extend_from_slice(bytemuck::cast_slice(&features));
}
