//! Writes and reads frame packs, whose layout [`SourceInfo`] describes.

use std::io::{Read, Seek};

use emberlens_data::frame::Frame;
use emberlens_neural::ComputeDevice;
use emberlens_protocol::request::FramePack;
use emberlens_protocol::request::files::Sampled;
use emberlens_protocol::{Crop, Error, FeatureNetwork, Result, SourceInfo};
use emberlens_studies::{Sample, write_record};

use crate::blob::{self, BlobReader};
use crate::device;

pub struct PackWriter {
    device: ComputeDevice,
    crop: Crop,
    size: (u32, u32),
    records: Vec<u8>,
    thumbnails: Vec<u8>,
    thumbnail_ends: Vec<u32>,
}

impl PackWriter {
    pub async fn new(crop: Crop) -> Result<Self> {
        let device = device::get(Some(FeatureNetwork::Mobilenet)).await?;
        Ok(Self { device, crop, size: (0, 0), records: Vec::new(), thumbnails: Vec::new(), thumbnail_ends: Vec::new() })
    }

    pub async fn add(&mut self, frame: Frame) {
        write_record(&self.device, &frame, self.crop, &mut self.records).await;
        self.thumbnails.extend(frame.thumbnail());
        self.thumbnail_ends.push(self.thumbnails.len() as u32);
        self.size = frame.displayed_size();
    }

    pub fn finish(self) -> Sampled {
        let Self { size: (width, height), records, thumbnails, thumbnail_ends, .. } = self;
        let (records, thumbnails) = (blob::from_bytes(&records), blob::from_bytes(&thumbnails));
        Sampled { width, height, thumbnail_ends, records, thumbnails }
    }
}

/// Returns the packs' sources and their samples, in the same order.
pub fn read(packs: Vec<FramePack>) -> Result<(Vec<SourceInfo>, Vec<Vec<Sample>>)> {
    let mut reader = BlobReader::joining(packs.iter().map(|pack| &pack.blob));
    let read = |FramePack { info, blob }| {
        let mut records = vec![0; info.frames.len() * SourceInfo::RECORD_BYTES];
        let thumbnails = blob.size() as i64 - records.len() as i64;
        let outcome = reader.read_exact(&mut records).and_then(|()| reader.seek_relative(thumbnails));
        outcome.ok().filter(|()| thumbnails >= 0).ok_or_else(|| Error::DamagedFile { file: info.name.clone() })?;
        Ok((info, Sample::read_records(&records)))
    };
    packs.into_iter().map(read).collect()
}
