//! A table file with its bytes, and the id by which a worker recognises them.

use std::sync::atomic::{AtomicU64, Ordering};

use serde::{Deserialize, Serialize};
use web_sys::Blob;

use super::attachment;
use crate::TableFile;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct TableSource {
    pub info: TableFile,
    #[serde(with = "attachment")]
    blob: Blob,
    content_id: u64,
}

impl TableSource {
    /// Only the page makes these, so that no two have one id.
    pub fn new(info: TableFile, blob: Blob) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { info, blob, content_id: NEXT_ID.fetch_add(1, Ordering::Relaxed) }
    }

    pub fn blob(&self) -> &Blob {
        &self.blob
    }

    /// Equal ids mean equal bytes. [`TableFile::digest`] cannot promise that, since it samples only parts of a file.
    pub fn content_id(&self) -> u64 {
        self.content_id
    }

    /// `copy` must hold the same bytes.
    pub fn use_copy(&mut self, copy: Blob) {
        self.blob = copy;
    }
}
