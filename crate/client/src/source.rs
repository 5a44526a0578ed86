//! Sampled images and videos, and archives of files.

use emberlens_protocol::request::files::{OpenProject, ProjectEntries, Zip};
use emberlens_protocol::request::{FramePack, NamedBlob};
use emberlens_protocol::{Result, SourceInfo};
use wasm_bindgen::prelude::*;
use web_sys::Blob;

use crate::js::join_blobs;
use crate::transport;

/// A sampled image or video. Its bytes stay in Blobs, outside the page's memory.
#[derive(Clone)]
pub struct Source {
    pub info: SourceInfo,
    /// The frame pack that [`SourceInfo`] describes.
    pub pack: Blob,
    /// The file itself, for playing and resampling.
    pub original: Option<Blob>,
}

impl Source {
    /// Whether it can be sampled again, which a large video cannot after a reload.
    pub fn can_be_read_again(&self) -> bool {
        self.original.is_some() || self.info.simulated
    }

    pub(crate) fn frame_pack(&self) -> FramePack {
        FramePack { info: self.info.clone(), blob: self.pack.clone() }
    }

    /// An uncropped JPEG.
    pub fn thumbnail(&self, frame: usize) -> Blob {
        let range = self.info.thumbnail_range(frame);
        self.pack
            .slice_with_f64_and_f64_and_content_type(range.start as f64, range.end as f64, "image/jpeg")
            .expect_throw("any range slices")
    }
}

pub(crate) fn frame_packs(sources: &[Source]) -> Vec<FramePack> {
    sources.iter().map(Source::frame_pack).collect()
}

pub async fn zip(files: Vec<NamedBlob>) -> Result<Blob> {
    Ok(join_blobs([transport::ask(Zip { files }).await?.0], "application/zip"))
}

pub async fn project_entries(file: &NamedBlob) -> Result<ProjectEntries> {
    transport::ask(OpenProject { file: file.clone() }).await
}
