//! MPEG program streams, as CCTV recorders write them. Frames begin anywhere within their packets.

use crate::demuxer::{Demuxer, Packet, USUAL_FRAME_SECONDS};
use crate::nal::{self, Role, START, Unit};
use crate::source::{Source, big_endian};

const TICKS_PER_SECOND: f64 = 90_000.0;
/// A start code and the three bytes that tell its unit's kind.
const UNIT_HEAD: usize = 6;

/// Cuts the video stream into frames as its pieces come.
#[derive(Default)]
struct FrameSplitter {
    /// The end of the last piece, in which a unit's head may have begun.
    carried: Vec<u8>,
    has_slice: bool,
    /// The time that the next frame to begin is given, if any.
    stamp: Option<f64>,
}

impl FrameSplitter {
    fn take(&mut self, demuxer: &mut Demuxer, piece: &[u8]) {
        let offset = demuxer.stream_length() - self.carried.len() as u64;
        let window = [&self.carried, piece].concat();
        for start in memchr::memmem::find_iter(&window, &START).filter(|start| start + UNIT_HEAD <= window.len()) {
            self.add_unit(demuxer, offset + start as u64, &window[start + START.len()..]);
        }
        self.carried = window[window.len().saturating_sub(UNIT_HEAD - 1)..].to_vec();
    }

    fn add_unit(&mut self, demuxer: &mut Demuxer, place: u64, unit: &[u8]) {
        if demuxer.codec.is_empty() {
            demuxer.codec = match unit[..2] {
                [0x40, 1] => "hevc",
                [0xb3, _] => "MPEG-2",
                [0xb0, _] => "MPEG-4 in a program stream",
                [first, _] if first & 0x9f == 7 => "avc",
                _ => return,
            }
            .into();
        }
        let kind = nal::kind(demuxer.codec == "hevc", unit);
        let opens = matches!(kind, Unit::Parameters | Unit::Prefix | Unit::Slice { is_first: true, .. });
        if opens && (std::mem::take(&mut self.has_slice) || demuxer.packets.is_empty()) {
            demuxer.packets.last_mut().into_iter().for_each(|last| last.bytes.end = place);
            demuxer.packets.push(Packet {
                bytes: place..place,
                time: self.stamp.take().unwrap_or(f64::NAN),
                role: Role::Plain,
            });
        }
        if let (Unit::Slice { role, .. }, Some(packet)) = (kind, demuxer.packets.last_mut()) {
            (self.has_slice, packet.role) = (true, role);
        }
    }
}

/// `None` if it breaks off.
pub fn read(source: &mut Source, demuxer: &mut Demuxer) -> Option<()> {
    let mut splitter = FrameSplitter::default();
    let whole = walk(source, demuxer, &mut splitter);
    let end = demuxer.stream_length();
    demuxer.packets.last_mut().into_iter().for_each(|last| last.bytes.end = end);
    if whole.is_none() || !splitter.has_slice {
        demuxer.packets.pop();
    }
    demuxer.fix_timestamps();
    fill_times(&mut demuxer.packets);
    whole
}

fn walk(source: &mut Source, demuxer: &mut Demuxer, splitter: &mut FrameSplitter) -> Option<()> {
    let (mut place, mut video) = (0, None);
    while let Some(head) = source.array::<6>(place) {
        // A recorder's own header, a pack header or padding is passed over by looking for the next packet.
        let [0, 0, 1, stream @ 0xbb..=0xff, length @ ..] = head else {
            place += if head.starts_with(&[0, 0, 1, 0xba]) { 12 } else { 1 };
            continue;
        };
        let (start, length) = (place + 6, big_endian(&length));
        place = start + length;
        if !(0xe0..=0xef).contains(&stream) || *video.get_or_insert(stream) != stream {
            continue;
        }
        let Some((stamps, piece)) = stamps_and_payload(source.at(start, length)?) else { continue };
        // If there are two timestamps, the second is the decoding time (DTS), which never goes back.
        if let Some(stamp) = stamps.last_chunk::<5>().map(|stamp| big_endian(stamp)) {
            splitter.stamp = Some(
                ((stamp >> 33 & 7) << 30 | (stamp >> 17 & 0x7fff) << 15 | stamp >> 1 & 0x7fff) as f64
                    / TICKS_PER_SECOND,
            );
        }
        splitter.take(demuxer, piece);
        demuxer.add_piece(place - piece.len() as u64, piece.len() as u64);
    }
    Some(())
}

/// Of a packet with MPEG-2's header or with MPEG-1's.
fn stamps_and_payload(packet: &[u8]) -> Option<(&[u8], &[u8])> {
    let stamp_bytes = |flags: u8| [0, 0, 5, 10][usize::from(flags & 3)];
    if let [0x80..0xc0, flags, length, rest @ ..] = packet {
        let (header, payload) = rest.split_at_checked((*length).into())?;
        return Some((header.get(..stamp_bytes(flags >> 6))?, payload));
    }
    let rest = &packet[packet.iter().position(|&byte| byte != 0xff)?..];
    let rest = if rest[0] >> 6 == 1 { rest.get(2..)? } else { rest };
    let length = stamp_bytes(rest.first()? >> 4);
    Some((rest.get(..length)?, rest.get(length.max(1)..)?))
}

/// Frames with no time of their own are spread evenly between those that have one.
fn fill_times(packets: &mut [Packet]) {
    let known: Vec<usize> = (0..packets.len()).filter(|&number| packets[number].time.is_finite()).collect();
    let step =
        |packets: &[Packet], from: usize, to: usize| (packets[to].time - packets[from].time) / (to - from) as f64;
    let mut steps: Vec<f64> = known.windows(2).map(|pair| step(packets, pair[0], pair[1])).collect();
    steps.sort_by(f64::total_cmp);
    let usual = steps.get(steps.len() / 2).copied().filter(|&step| step > 0.0).unwrap_or(USUAL_FRAME_SECONDS);
    for number in 0..packets.len() {
        let after = known.partition_point(|&other| other <= number);
        packets[number].time = match (after.checked_sub(1).map(|before| known[before]), known.get(after).copied()) {
            (Some(before), Some(after)) => {
                packets[before].time + (number - before) as f64 * step(packets, before, after)
            }
            (Some(near), None) | (None, Some(near)) => packets[near].time + (number as f64 - near as f64) * usual,
            (None, None) => number as f64 * usual,
        };
    }
}
