//! Reads what a heat map needs out of a frame pack, which may be far larger.

use emberlens_data::still;
use emberlens_protocol::{Error, FeatureNetwork, Result, SourceInfo};
use emberlens_studies::LocalHost;
use emberlens_studies::flame_state::{Model, Sample};
use web_sys::Blob;

use crate::{blob, machine};

pub async fn heat(model: Model, source: SourceInfo, pack: &Blob, frame: usize, class: usize) -> Result<Vec<f32>> {
    let read = |start: usize, length: usize| {
        let bytes = blob::read_range(pack, start as u64, length as u64).ok().filter(|bytes| bytes.len() == length);
        bytes.ok_or_else(|| Error::DamagedFile { file: source.name.clone() })
    };
    let (excerpt, frames) = model.frames_behind(&source, frame);
    let mut samples = Vec::new();
    for frame in frames {
        samples.extend(Sample::read_records(&read(frame * SourceInfo::RECORD_BYTES, SourceInfo::RECORD_BYTES)?));
    }
    let range = source.thumbnail_range(frame);
    let thumbnail = still::decode(&source.name, &read(range.start, range.len())?, 0)?;
    let host = LocalHost::new(machine::with(Some(FeatureNetwork::Mobilenet)).await?, drop);
    Ok(model.heat(&host, excerpt, samples, &thumbnail, class).await)
}
