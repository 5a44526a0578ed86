use emberlens_protocol::{Reply, Request, Result, SourceInfo};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;
use web_sys::{Blob, BlobPropertyBag};

use crate::worker::{self, unexpected};

/// A file with its path.
#[derive(Clone)]
pub struct Dropped {
    pub name: String,
    pub blob: Blob,
}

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

    /// An uncropped JPEG.
    pub fn thumbnail(&self, frame: usize) -> Blob {
        let range = self.info.thumbnail_range(frame);
        self.pack
            .slice_with_f64_and_f64_and_content_type(range.start as f64, range.end as f64, "image/jpeg")
            .expect_throw("any range slices")
    }
}

pub fn join_blobs(parts: impl IntoIterator<Item = impl AsRef<JsValue>>, media_type: &str) -> Blob {
    let options = BlobPropertyBag::new();
    options.set_type(media_type);
    Blob::new_with_blob_sequence_and_options(&Array::from_iter(parts), &options).expect_throw("parts make a Blob")
}

pub fn blob_of(bytes: &[u8], media_type: &str) -> Blob {
    join_blobs([Uint8Array::from(bytes)], media_type)
}

pub async fn zip(files: Vec<Dropped>) -> Result<Blob> {
    let (names, blobs): (Vec<_>, Vec<_>) = files.into_iter().map(|file| (file.name, file.blob)).unzip();
    match worker::ask(&Request::Zip { names }, &blobs, None).await? {
        (Reply::Done, archive) => Ok(join_blobs(archive, "application/zip")),
        (other, _) => Err(unexpected(other)),
    }
}

/// A project file's description, and then its other entries.
pub async fn project_entries(file: &Dropped) -> Result<Vec<Blob>> {
    Ok(worker::ask(&Request::OpenProject { name: file.name.clone() }, std::slice::from_ref(&file.blob), None).await?.1)
}
