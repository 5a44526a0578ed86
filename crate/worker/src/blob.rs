//! Reading and making Blobs. A worker may read synchronously, which lets a ZIP be read in place.

use std::io::{self, Read, Seek, SeekFrom, Write};

use js_sys::{Array, Uint8Array};
use web_sys::{Blob, FileReaderSync};

/// Fails where the file has been moved or changed since it was dropped.
pub fn read_range(blob: &Blob, start: u64, length: u64) -> io::Result<Vec<u8>> {
    let is_whole = start == 0 && length >= blob.size() as u64;
    let slice = || blob.slice_with_f64_and_f64(start as f64, start.saturating_add(length) as f64);
    let part = if is_whole { Ok(blob.clone()) } else { slice() };
    let buffer = part.and_then(|part| FileReaderSync::new()?.read_as_array_buffer(&part));
    Ok(Uint8Array::new(&buffer.map_err(|_| io::ErrorKind::NotFound)?.into()).to_vec())
}

pub fn read_all(blob: &Blob) -> io::Result<Vec<u8>> {
    read_range(blob, 0, blob.size() as u64)
}

pub fn from_bytes(bytes: &[u8]) -> Blob {
    join([Uint8Array::from(bytes)])
}

pub fn join(parts: impl IntoIterator<Item = impl AsRef<wasm_bindgen::JsValue>>) -> Blob {
    Blob::new_with_blob_sequence(&Array::from_iter(parts)).expect("parts make a Blob")
}

const CHUNK_BYTES: usize = 8 << 20;

/// Makes a Blob piece by piece, so that a large video never lies in the module's memory.
#[derive(Default)]
pub struct BlobWriter {
    pieces: Vec<Blob>,
    rest: Vec<u8>,
}

impl BlobWriter {
    pub fn finish(mut self) -> Blob {
        self.pieces.push(from_bytes(&self.rest));
        if self.pieces.len() == 1 { self.pieces.remove(0) } else { join(self.pieces) }
    }
}

impl Write for BlobWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.rest.extend_from_slice(bytes);
        if self.rest.len() >= CHUNK_BYTES {
            self.pieces.push(from_bytes(&self.rest));
            self.rest.clear();
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn from_reader(reader: &mut dyn Read) -> io::Result<Blob> {
    let mut writer = BlobWriter::default();
    io::copy(reader, &mut writer)?;
    Ok(writer.finish())
}

const BUFFER_BYTES: u64 = 1 << 20;

/// Each read of a Blob takes about a millisecond, however short, so this reads a window at a time.
pub struct BlobReader {
    blob: Blob,
    position: u64,
    /// The buffered range: its offset and its bytes.
    window: Option<(u64, Vec<u8>)>,
}

impl BlobReader {
    pub fn new(blob: &Blob) -> Self {
        Self { blob: blob.clone(), position: 0, window: None }
    }

    /// Many small Blobs, one after another, take few reads.
    pub fn joining<'a>(blobs: impl IntoIterator<Item = &'a Blob>) -> Self {
        Self::new(&join(blobs))
    }
}

impl Read for BlobReader {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        let start = self.position / BUFFER_BYTES * BUFFER_BYTES;
        let (_, bytes) = match &mut self.window {
            Some(window) if window.0 == start => window,
            other => other.insert((start, read_range(&self.blob, start, BUFFER_BYTES)?)),
        };
        let length = bytes.get((self.position - start) as usize..).unwrap_or_default().read(target)?;
        self.position += length as u64;
        Ok(length)
    }
}

impl Seek for BlobReader {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => (self.blob.size() as u64).checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
