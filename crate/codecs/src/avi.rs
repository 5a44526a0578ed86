//! AVI, by walking its chunks. Its index is never used, since a recording that was cut off has none.

use crate::demuxer::Demuxer;
use crate::nal::Framing;
use crate::source::Source;

const FORMAT_BYTES: u64 = 40;

fn codec(tag: [u8; 4], bits: u8) -> String {
    let tag = String::from_utf8_lossy(&tag).to_uppercase();
    match tag.as_str() {
        "H264" | "X264" | "AVC1" | "DAVC" | "VSSH" => "avc",
        "HEVC" | "H265" | "X265" | "HVC1" | "HEV1" => "hevc",
        "MJPG" | "JPEG" | "AVRN" => "mjpeg",
        "XVID" | "DIVX" | "DX50" | "FMP4" | "MP4V" | "M4S2" => "mpeg4",
        "MPG4" | "MP42" | "MP43" | "DIV3" => "Microsoft MPEG-4",
        "Y800" | "GREY" => "grey",
        "\0\0\0\0" if bits == 24 => "bgr",
        "\0\0\0\0" => "uncompressed",
        _ => return tag,
    }
    .into()
}

/// `None` if it breaks off.
pub fn read(source: &mut Source, demuxer: &mut Demuxer) -> Option<()> {
    let number = |source: &mut Source, place: u64| source.array(place).map(u32::from_le_bytes);
    let (mut place, mut streams, mut video, mut frame_seconds, mut frames) = (0, 0, None, 0.0, 0.0);
    while place < source.size {
        let (name, length, start) = (source.array::<4>(place)?, u64::from(number(source, place + 4)?), place + 8);
        match &name {
            b"RIFF" | b"LIST" => {
                place += 12;
                continue;
            }
            // A recorder leaves the rest of a file that it made in advance empty.
            [0, 0, 0, 0] => break,
            b"strh" => {
                if video.is_none() && source.array(start)? == *b"vids" {
                    video = Some(format!("{streams:02}d"));
                    frame_seconds =
                        f64::from(number(source, start + 20)?.max(1)) / f64::from(number(source, start + 24)?.max(1));
                }
                streams += 1;
            }
            b"strf" if video.is_some() && demuxer.codec.is_empty() => {
                let height = number(source, start + 8)?.cast_signed();
                demuxer.codec = codec(source.array(start + 16)?, source.array::<1>(start + 14)?[0]);
                (demuxer.width, demuxer.height) = (number(source, start + 4)?, height.unsigned_abs());
                let extra = source.at(start + FORMAT_BYTES, length.saturating_sub(FORMAT_BYTES))?;
                match demuxer.codec.as_str() {
                    "avc" | "hevc" => demuxer.framing = Framing::new(demuxer.codec == "hevc", extra),
                    "mpeg4" => demuxer.framing.parameters = extra.to_vec(),
                    "bgr" if height > 0 => demuxer.codec = "bgr-upwards".into(),
                    _ => {}
                }
            }
            _ if video.as_ref().is_some_and(|video| name.starts_with(video.as_bytes())) => {
                // An empty chunk is a dropped frame, which still takes its time.
                if length > 0 {
                    demuxer.add_frame(source, start, length, frames * frame_seconds)?;
                }
                frames += 1.0;
            }
            _ => {}
        }
        place = start + length.next_multiple_of(2);
    }
    Some(())
}
