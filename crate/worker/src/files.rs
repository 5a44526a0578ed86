//! What a dropped file is and holds.

use std::io::{self, Read};

use emberlens_data::format::{Format, HEAD_BYTES, identify};
use emberlens_data::frame::Frame;
use emberlens_data::random::digest;
use emberlens_data::{archive, label_table, still};
use emberlens_protocol::{
    Error, Inspection, MODEL_ENTRY, PROJECT_ENTRY, Probe, Reading, Result, limits, starts_with_entry,
};
use web_sys::Blob;

use crate::blob::{self, BlobReader};
use crate::{glue, media, tables};

/// Counting a longer video's frames by decoding them all would take minutes, so its index is trusted.
const MOST_FRAMES_DECODED_TO_COUNT: usize = 5000;
/// Most images are no larger, and are then read only once to be probed.
const SMALL_BYTES: u64 = 1 << 18;

pub struct File<'a> {
    pub name: &'a str,
    pub blob: &'a Blob,
}

impl File<'_> {
    /// Why it could not be read: it has left its drive, or else it is damaged.
    pub fn fault(&self) -> Error {
        self.check_present().err().unwrap_or_else(|| Error::DamagedFile { file: self.name.into() })
    }

    /// A decoder stops without a word when its file is moved or changed, so its caller checks this afterwards.
    pub fn check_present(&self) -> Result<()> {
        blob::read_range(self.blob, 0, 1).map(drop).map_err(|_| Error::FileMoved { file: self.name.into() })
    }

    fn format(&self) -> Result<Format> {
        identify(self.name, &blob::read_range(self.blob, 0, HEAD_BYTES as u64).map_err(|_| self.fault())?)
    }

    fn bytes(&self) -> Result<Vec<u8>> {
        if self.blob.size() as u64 > limits::FILE_BYTES {
            return Err(Error::FileTooLarge { file: self.name.into(), limit: limits::FILE_BYTES });
        }
        blob::read_all(self.blob).map_err(|_| self.fault())
    }

    pub fn image(&self, white: u16) -> Result<Frame> {
        still::decode(self.name, &self.bytes()?, white)
    }

    /// Of the size and a few stretches, since a video may be gigabytes.
    fn sampled_digest(&self) -> Result<u64> {
        let size = self.blob.size() as u64;
        let add = |state, quarter| {
            blob::read_range(self.blob, quarter * size / 4, 1 << 16).map(|bytes| digest(state, &bytes))
        };
        (0..4).try_fold(size, add).map_err(|_| self.fault())
    }

    /// It holds at least one frame.
    pub async fn video_index(&self) -> Result<glue::VideoIndex> {
        let file = self.name.to_owned();
        if !js_sys::Reflect::has(&js_sys::global(), &"VideoDecoder".into()).unwrap_or(false) {
            return Err(Error::NoVideoDecoder { file });
        }
        let index: glue::VideoIndex =
            serde_wasm_bindgen::from_value(glue::index_video(self.blob).await).expect("an index");
        match index.codec.as_deref() {
            Some("hevc") => Err(Error::UnsupportedCodec { file, codec: "H.265".into() }),
            Some("avc") => Err(Error::UnsupportedCodec { file, codec: "H.264".into() }),
            Some(codec) => Err(Error::UnsupportedCodec {
                file,
                codec: if codec.len() <= 4 { codec.to_uppercase() } else { codec.into() },
            }),
            None if index.times.is_empty() => Err(self.fault()),
            None => Ok(index),
        }
    }

    /// An archive's entries, or a table's copy, are added to `returned`.
    pub async fn probe(&self, as_labels: bool, returned: &mut Vec<Blob>) -> Result<Probe> {
        let start = blob::read_range(self.blob, 0, SMALL_BYTES).map_err(|_| self.fault())?;
        let probe = match identify(self.name, &start[..start.len().min(HEAD_BYTES)])? {
            Format::Image => {
                let bytes = if self.blob.size() as u64 <= SMALL_BYTES { start } else { self.bytes()? };
                Probe::Image { peak: still::peak(self.name, &bytes)?, digest: digest(0, &bytes) >> 11 }
            }
            Format::Video => {
                let index = self.video_index().await?;
                Probe::Video {
                    times: index.times,
                    is_cut_short: index.is_cut_short,
                    digest: self.sampled_digest()? >> 11,
                }
            }
            Format::Table if as_labels => {
                let bytes = self.bytes()?;
                returned.push(blob::from_bytes(&bytes));
                Probe::LabelTable(label_table::read(self.name, &bytes))
            }
            Format::Table => {
                // A table is read again and again, and its file may meanwhile be moved or saved anew.
                if self.blob.size() as u64 <= limits::FILE_BYTES {
                    returned.push(blob::from_reader(&mut BlobReader::new(self.blob)).map_err(|_| self.fault())?);
                }
                Probe::Table { digest: self.sampled_digest()? >> 11 }
            }
            Format::Archive => self.unpack(returned).map_err(|error| self.check_present().err().unwrap_or(error))?,
        };
        // An image is whole once it is read, and there may be thousands of them.
        if !matches!(probe, Probe::Image { .. }) {
            self.check_present()?;
        }
        Ok(probe)
    }

    fn unpack(&self, returned: &mut Vec<Blob>) -> Result<Probe> {
        let (mut names, mut nested) = (Vec::new(), Vec::new());
        let reader = BlobReader::new(self.blob);
        let mut skipped = archive::unpack(self.name, reader, |path, entry| {
            let (name, mut head) = (format!("{}/{path}", self.name), Vec::new());
            entry.take(HEAD_BYTES as u64).read_to_end(&mut head)?;
            let blob = blob::from_reader(&mut head.as_slice().chain(entry))?;
            if identify(&name, &head) == Ok(Format::Archive) {
                nested.push(Error::NestedArchive { file: name });
            } else {
                names.push(name);
                returned.push(blob);
            }
            Ok(())
        })?;
        skipped.extend(nested);
        Ok(Probe::Archive { names, skipped })
    }

    /// In their order, which is how the description refers to them. Any damage refuses the whole.
    pub fn project_entries(&self) -> Result<Vec<Blob>> {
        let (file, head) =
            (self.name.to_owned(), blob::read_range(self.blob, 0, HEAD_BYTES as u64).unwrap_or_default());
        self.check_present()?;
        if starts_with_entry(&head, MODEL_ENTRY) {
            return Err(Error::ModelAsProject { file });
        }
        if !starts_with_entry(&head, PROJECT_ENTRY) {
            return Err(Error::NotAProject { file });
        }
        let mut entries = Vec::new();
        let reader = BlobReader::new(self.blob);
        let take = |path: &str, entry: &mut dyn Read| {
            // In a file that was cut off, the last directory to be found is that of a model inside it.
            let expected = entries.len().checked_sub(1).map_or(PROJECT_ENTRY.into(), |blob| format!("blobs/{blob}"));
            entries.push(blob::from_reader(entry)?);
            if path == expected { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
        };
        match archive::unpack(self.name, reader, take) {
            Ok(damaged) if damaged.is_empty() && !entries.is_empty() => Ok(entries),
            _ => self.check_present().and(Err(Error::DamagedProject { file })),
        }
    }

    pub async fn inspect(&self, reading: &Reading) -> Result<Inspection> {
        match self.format()? {
            Format::Image => {
                let (width, height) = self.image(0)?.displayed_size();
                Ok(Inspection::Image { width, height })
            }
            Format::Video => {
                let times = self.video_index().await?.times;
                let mut size = None;
                media::each_video_frame(self, &times[..1], async |frame| size = Some(frame.displayed_size())).await?;
                let (width, height) = size.ok_or_else(|| self.fault())?;
                let frames = match times.len() {
                    ..=MOST_FRAMES_DECODED_TO_COUNT => {
                        glue::count_frames(self.blob, times[0]).await.as_f64().unwrap_or(0.0) as u32
                    }
                    indexed => indexed as u32,
                };
                Ok(Inspection::Video { width, height, frames })
            }
            Format::Table => Ok(Inspection::Table(Box::new(tables::read(self.name, self.blob, reading)?.1))),
            Format::Archive => Err(Error::NotAvailable { feature: "Inspecting a ZIP".into() }),
        }
    }
}
