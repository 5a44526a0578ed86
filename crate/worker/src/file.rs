//! A dropped file, and the errors that reading it can give.

use emberlens_data::format::{Format, HEAD_BYTES, identify};
use emberlens_data::frame::Frame;
use emberlens_data::random::digest;
use emberlens_data::still;
use emberlens_protocol::request::{NamedBlob, TableSource};
use emberlens_protocol::{Error, Result, limits};
use web_sys::Blob;

use crate::{blob, glue};

pub struct File<'a> {
    pub name: &'a str,
    pub blob: &'a Blob,
}

impl<'a> From<&'a NamedBlob> for File<'a> {
    fn from(NamedBlob { name, blob }: &'a NamedBlob) -> Self {
        Self { name, blob }
    }
}

impl<'a> From<&'a TableSource> for File<'a> {
    fn from(table: &'a TableSource) -> Self {
        Self { name: &table.info.name, blob: table.blob() }
    }
}

impl File<'_> {
    /// The error for a failed read: the file has been moved, or else it is damaged.
    pub fn read_error(&self) -> Error {
        self.check_present().err().unwrap_or_else(|| Error::DamagedFile { file: self.name.into() })
    }

    /// A decoder stops silently when its file is moved or changed, so its caller checks this afterwards.
    pub fn check_present(&self) -> Result<()> {
        blob::read_range(self.blob, 0, 1).map(drop).map_err(|_| Error::FileMoved { file: self.name.into() })
    }

    pub fn format(&self) -> Result<Format> {
        identify(self.name, &blob::read_range(self.blob, 0, HEAD_BYTES as u64).map_err(|_| self.read_error())?)
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        if self.blob.size() as u64 > limits::FILE_BYTES {
            return Err(Error::FileTooLarge { file: self.name.into(), limit: limits::FILE_BYTES });
        }
        blob::read_all(self.blob).map_err(|_| self.read_error())
    }

    pub fn image(&self, white: u16) -> Result<Frame> {
        still::decode(self.name, &self.bytes()?, white)
    }

    /// A hash of the size and of four 64 KB samples, since a video may be gigabytes.
    pub fn sampled_digest(&self) -> Result<u64> {
        let size = self.blob.size() as u64;
        let add = |state, quarter| {
            blob::read_range(self.blob, quarter * size / 4, 1 << 16).map(|bytes| digest(state, &bytes))
        };
        (0..4).try_fold(size, add).map_err(|_| self.read_error())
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
            None if index.times.is_empty() => Err(self.read_error()),
            None => Ok(index),
        }
    }
}
