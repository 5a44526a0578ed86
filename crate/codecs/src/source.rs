//! A file's bytes, read through a window, since each read of a Blob is costly.

use wasm_bindgen::prelude::*;

const WINDOW: u64 = 1 << 20;
/// No frame is this large, so a length above it is damage.
pub const LARGEST_PACKET: u64 = 128 << 20;

#[wasm_bindgen]
extern "C" {
    pub type Bytes;
    #[wasm_bindgen(method, getter)]
    fn size(this: &Bytes) -> f64;
    #[wasm_bindgen(method)]
    fn read(this: &Bytes, start: f64, end: f64) -> Vec<u8>;
}

pub struct Source<'a> {
    read: Box<dyn Fn(u64, u64) -> Vec<u8> + 'a>,
    pub size: u64,
    /// The least that is read at once.
    ahead: u64,
    start: u64,
    window: Vec<u8>,
}

impl<'a> Source<'a> {
    pub fn new(bytes: &'a Bytes) -> Self {
        let read = Box::new(|start, end| bytes.read(start as f64, end as f64));
        Self { read, size: bytes.size() as u64, ahead: WINDOW, start: 0, window: Vec::new() }
    }

    #[cfg(test)]
    pub fn of(bytes: &'a [u8]) -> Self {
        let read = Box::new(|start, end| bytes[start as usize..end as usize].to_vec());
        Self { read, size: bytes.len() as u64, ahead: 64, start: 0, window: Vec::new() }
    }

    pub fn reading_ahead(self, ahead: u64) -> Self {
        Self { ahead, ..self }
    }

    /// `None` past the end.
    pub fn at(&mut self, start: u64, length: u64) -> Option<&[u8]> {
        let end = Some(start + length).filter(|&end| end <= self.size && length <= LARGEST_PACKET)?;
        if start < self.start || end > self.start + self.window.len() as u64 {
            (self.start, self.window) = (start, (self.read)(start, end.max(start + self.ahead).min(self.size)));
        }
        self.window.get((start - self.start) as usize..(end - self.start) as usize)
    }

    pub fn array<const N: usize>(&mut self, start: u64) -> Option<[u8; N]> {
        self.at(start, N as u64)?.try_into().ok()
    }
}

pub fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte))
}
