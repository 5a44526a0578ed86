//! FLV, as streaming recorders write it.

use crate::demuxer::Demuxer;
use crate::nal::Framing;
use crate::source::{Source, big_endian};

const VIDEO: u8 = 9;
const TAG_BYTES: u64 = 11;
const VIDEO_HEADER_BYTES: u64 = 5;

/// `None` if it breaks off.
pub fn read(source: &mut Source, demuxer: &mut Demuxer) -> Option<()> {
    // Each tag is followed by its length, and so is the header.
    let mut place = big_endian(source.at(5, 4)?) + 4;
    while place < source.size {
        let tag: [u8; TAG_BYTES as usize] = source.array(place)?;
        let (length, start) = (big_endian(&tag[1..4]), place + TAG_BYTES);
        place = start + length + 4;
        if tag[0] != VIDEO || length <= VIDEO_HEADER_BYTES {
            continue;
        }
        let [codec, kind, delay @ ..] = source.array::<5>(start)?;
        let (start, length) = (start + VIDEO_HEADER_BYTES, length - VIDEO_HEADER_BYTES);
        demuxer.codec = match codec & 0x8f {
            7 => "avc",
            12 => "hevc",
            _ => "Flash",
        }
        .into();
        let delay = i32::from_be_bytes([delay[0], delay[1], delay[2], 0]) >> 8;
        let milliseconds = big_endian(&[tag[7], tag[4], tag[5], tag[6]]) as f64 + f64::from(delay);
        match kind {
            0 => demuxer.framing = Framing::new(demuxer.codec == "hevc", source.at(start, length)?),
            1 => demuxer.add_frame(source, start, length, milliseconds / 1000.0)?,
            _ => {}
        }
    }
    Some(())
}
