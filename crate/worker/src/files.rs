//! Finds out what dropped files hold, and packs and unpacks archives.

use std::io::{self, Read};

use emberlens_data::format::{Format, HEAD_BYTES, identify};
use emberlens_data::random::digest;
use emberlens_data::{archive, label_table, still};
use emberlens_protocol::request::files::{
    AnyRequest, Inspect, OpenProject, Probe, Probed, ProjectEntries, Sample, Sampled, Zip,
};
use emberlens_protocol::request::{NamedBlob, OutputFile};
use emberlens_protocol::{Error, Inspection, MODEL_ENTRY, PROJECT_ENTRY, Result, limits, starts_with_entry};

use crate::blob::{self, BlobReader, BlobWriter};
use crate::dispatch::{Answer, Caller, Handler};
use crate::file::File;
use crate::media::each_video_frame;
use crate::packs::PackWriter;
use crate::{glue, tables};

/// Counting a longer video's frames by decoding them all would take minutes, so its index is trusted.
const MAX_FRAMES_DECODED_TO_COUNT: usize = 5000;
/// Most images are no larger, and are then read only once to be probed.
const SMALL_BYTES: u64 = 1 << 18;

pub fn dispatch(request: AnyRequest, caller: Caller) -> Answer {
    match request {
        AnyRequest::Inspect(request) => request.answer(caller),
        AnyRequest::Probe(request) => request.answer(caller),
        AnyRequest::Sample(request) => request.answer(caller),
        AnyRequest::Zip(request) => request.answer(caller),
        AnyRequest::OpenProject(request) => request.answer(caller),
    }
}

impl Handler for Inspect {
    async fn handle(self, _: Caller) -> Result<Inspection> {
        let file = File::from(&self.file);
        match file.format()? {
            Format::Image => {
                let (width, height) = file.image(0)?.displayed_size();
                Ok(Inspection::Image { width, height })
            }
            Format::Video => {
                let times = file.video_index().await?.times;
                let mut size = None;
                each_video_frame(&file, &times[..1], async |frame| size = Some(frame.displayed_size())).await?;
                let (width, height) = size.ok_or_else(|| file.read_error())?;
                let frames = match times.len() {
                    ..=MAX_FRAMES_DECODED_TO_COUNT => {
                        glue::count_frames(file.blob, times[0]).await.as_f64().unwrap_or(0.0) as u32
                    }
                    indexed => indexed as u32,
                };
                Ok(Inspection::Video { width, height, frames })
            }
            Format::Table => Ok(Inspection::Table(Box::new(tables::parse(&file, &self.reading)?.1))),
            Format::Archive => Err(Error::NotAvailable { feature: "Inspecting a ZIP".into() }),
        }
    }
}

impl Handler for Probe {
    async fn handle(self, _: Caller) -> Result<Probed> {
        let file = File::from(&self.file);
        let start = blob::read_range(file.blob, 0, SMALL_BYTES).map_err(|_| file.read_error())?;
        let probed = match identify(file.name, &start[..start.len().min(HEAD_BYTES)])? {
            Format::Image => {
                let bytes = if file.blob.size() as u64 <= SMALL_BYTES { start } else { file.bytes()? };
                Probed::Image { peak: still::peak(file.name, &bytes)?, digest: digest(0, &bytes) >> 11 }
            }
            Format::Video => {
                let index = file.video_index().await?;
                Probed::Video {
                    times: index.times,
                    is_cut_short: index.is_cut_short,
                    digest: file.sampled_digest()? >> 11,
                }
            }
            Format::Table if self.as_labels => {
                let bytes = file.bytes()?;
                Probed::LabelTable { rows: label_table::read(file.name, &bytes), copy: blob::from_bytes(&bytes) }
            }
            Format::Table => {
                // A table is needed again later, and its file may meanwhile be moved or saved anew.
                let is_small = file.blob.size() as u64 <= limits::FILE_BYTES;
                let copy = is_small.then(|| blob::from_reader(&mut BlobReader::new(file.blob)));
                let copy = copy.transpose().map_err(|_| file.read_error())?;
                Probed::Table { digest: file.sampled_digest()? >> 11, copy }
            }
            Format::Archive => unpack(&file).map_err(|error| file.check_present().err().unwrap_or(error))?,
        };
        // An image is whole once it is read, and there may be thousands of them.
        if !matches!(probed, Probed::Image { .. }) {
            file.check_present()?;
        }
        Ok(probed)
    }
}

fn unpack(file: &File) -> Result<Probed> {
    let (mut entries, mut nested) = (Vec::new(), Vec::new());
    let mut skipped = archive::unpack(file.name, BlobReader::new(file.blob), |path, entry| {
        let (name, mut head) = (format!("{}/{path}", file.name), Vec::new());
        entry.take(HEAD_BYTES as u64).read_to_end(&mut head)?;
        let blob = blob::from_reader(&mut head.as_slice().chain(entry))?;
        if identify(&name, &head) == Ok(Format::Archive) {
            nested.push(Error::NestedArchive { file: name });
        } else {
            entries.push(NamedBlob { name, blob });
        }
        Ok(())
    })?;
    skipped.extend(nested);
    Ok(Probed::Archive { entries, skipped })
}

impl Handler for Sample {
    async fn handle(self, _: Caller) -> Result<Sampled> {
        let file = File::from(&self.file);
        let mut pack = PackWriter::new(self.sampling.crop).await?;
        match &self.times {
            Some(times) => each_video_frame(&file, times, async |frame| pack.add(frame).await).await?,
            None => pack.add(file.image(self.sampling.white)?).await,
        }
        let sampled = pack.finish();
        if sampled.thumbnail_ends.is_empty() { Err(file.read_error()) } else { Ok(sampled) }
    }
}

impl Handler for Zip {
    async fn handle(self, _: Caller) -> Result<OutputFile> {
        let entries = self.files.iter().map(|file| (file.name.clone(), file.blob.size() as u64));
        let mut target = BlobWriter::default();
        archive::store(entries, BlobReader::joining(self.files.iter().map(|file| &file.blob)), &mut target)?;
        Ok(OutputFile(target.finish()))
    }
}

/// Any damage refuses the whole project.
impl Handler for OpenProject {
    async fn handle(self, _: Caller) -> Result<ProjectEntries> {
        let (file, name) = (File::from(&self.file), self.file.name.clone());
        let head = blob::read_range(file.blob, 0, HEAD_BYTES as u64).unwrap_or_default();
        file.check_present()?;
        if starts_with_entry(&head, MODEL_ENTRY) {
            return Err(Error::ModelAsProject { file: name });
        }
        if !starts_with_entry(&head, PROJECT_ENTRY) {
            return Err(Error::NotAProject { file: name });
        }
        let mut entries = Vec::new();
        let take = |path: &str, entry: &mut dyn Read| {
            // In a file that was cut off, the last directory to be found is that of a model inside it.
            let expected = entries.len().checked_sub(1).map_or(PROJECT_ENTRY.into(), |blob| format!("blobs/{blob}"));
            entries.push(blob::from_reader(entry)?);
            if path == expected { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
        };
        let is_intact =
            archive::unpack(file.name, BlobReader::new(file.blob), take).is_ok_and(|damaged| damaged.is_empty());
        let mut entries = entries.into_iter();
        match entries.next().filter(|_| is_intact) {
            Some(description) => Ok(ProjectEntries { description, blobs: entries.collect() }),
            None => file.check_present().and(Err(Error::DamagedProject { file: name })),
        }
    }
}
