//! Where each frame of a video lies in its file, when it is shown, and where decoding can begin.

use std::ops::Range;

use wasm_bindgen::prelude::*;

use crate::nal::{self, Framing, Role, Unit};
use crate::source::{Bytes, Source};
use crate::{avi, flv, program_stream};

pub const USUAL_FRAME_SECONDS: f64 = 0.04;
const MPEG4_PICTURE: [u8; 4] = [0, 0, 1, 0xb6];

pub struct Packet {
    /// Within the video stream, which is the pieces end to end.
    pub bytes: Range<u64>,
    pub time: f64,
    pub role: Role,
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Demuxer {
    /// As [`crate::Decoder`] names it, or `avc`; else whatever the file calls it.
    #[wasm_bindgen(getter_with_clone, readonly)]
    pub codec: String,
    #[wasm_bindgen(readonly)]
    pub width: u32,
    #[wasm_bindgen(readonly)]
    pub height: u32,
    #[wasm_bindgen(readonly, js_name = isCutShort)]
    pub is_cut_short: bool,
    pub(crate) framing: Framing,
    /// Each piece's place in the file, and its end within the stream.
    pieces: Vec<(u64, u64)>,
    /// In the order of decoding.
    pub(crate) packets: Vec<Packet>,
}

#[wasm_bindgen]
impl Demuxer {
    /// `None` if the file is in none of these containers.
    pub fn open(file: &Bytes) -> Option<Demuxer> {
        Self::read(&mut Source::new(file))
    }

    /// Rising. The frames that a decoder gives, in its order, are shown at these times.
    pub fn times(&self) -> Vec<f64> {
        let mut times: Vec<f64> = self.packets.iter().map(|packet| packet.time).collect();
        times.sort_by(f64::total_cmp);
        times
    }

    /// For each packet: 0 for a key frame, 1 for one to pass over if decoding began at the last key frame, else 2.
    pub fn roles(&self) -> Vec<u8> {
        self.packets.iter().map(|packet| packet.role as u8).collect()
    }

    /// With start codes, and with the stream's parameters before a key frame.
    pub fn packet(&self, file: &Bytes, number: usize) -> Vec<u8> {
        let Packet { bytes, role, .. } = &self.packets[number];
        let source = &mut Source::new(file).reading_ahead(2 * (bytes.end - bytes.start));
        let parameters = if *role == Role::Key { &self.framing.parameters[..] } else { &[] };
        [parameters, &self.content(source, bytes.clone())].concat()
    }

    /// H.264's profile and level, as WebCodecs wants them.
    #[wasm_bindgen(js_name = avcName)]
    pub fn avc_name(&self) -> Option<String> {
        let units = nal::units(&self.framing.parameters);
        let &[_, profile, constraints, level, ..] =
            units.into_iter().find(|unit| unit.first().is_some_and(|byte| byte & 0x1f == 7))?
        else {
            return None;
        };
        Some(format!("avc1.{profile:02x}{constraints:02x}{level:02x}"))
    }
}

impl Demuxer {
    pub(crate) fn read(source: &mut Source) -> Option<Self> {
        let mut demuxer = Self::default();
        let whole = match source.array::<12>(0)? {
            [b'R', b'I', b'F', b'F', .., b'A', b'V', b'I', b' '] => avi::read(source, &mut demuxer),
            [b'F', b'L', b'V', ..] => flv::read(source, &mut demuxer),
            [0, 0, 1, 0xba, ..] | [b'I', b'M', b'K', b'H', ..] => program_stream::read(source, &mut demuxer),
            _ => return None,
        };
        demuxer.is_cut_short = whole.is_none();
        demuxer.fix_timestamps();
        demuxer.begin_at_key(source);
        Some(demuxer)
    }

    /// Where a clock starts again, as in joined recordings, time goes on from the latest frame before.
    pub(crate) fn fix_timestamps(&mut self) {
        const LONGEST_REORDERING: f64 = 1.0;
        let (mut latest, mut offset) = (f64::MIN, 0.0);
        for packet in self.packets.iter_mut().filter(|packet| packet.time.is_finite()) {
            if packet.time + offset < latest - LONGEST_REORDERING {
                offset = latest + USUAL_FRAME_SECONDS - packet.time;
            }
            packet.time += offset;
            latest = latest.max(packet.time);
        }
    }

    pub(crate) fn stream_length(&self) -> u64 {
        self.pieces.last().map_or(0, |piece| piece.1)
    }

    pub(crate) fn add_piece(&mut self, start: u64, length: u64) {
        self.pieces.push((start, self.stream_length() + length));
    }

    /// Adds a frame that lies in one piece. `None` if the file ends first.
    pub(crate) fn add_frame(&mut self, source: &mut Source, start: u64, length: u64, time: f64) -> Option<()> {
        let role = self.role(source.at(start, length)?);
        self.packets.push(Packet { bytes: self.stream_length()..self.stream_length() + length, time, role });
        self.add_piece(start, length);
        Some(())
    }

    fn role(&self, packet: &[u8]) -> Role {
        // A picture's type is its first two bits: 0 is an I-frame, and 2 a B-frame.
        let by_type =
            |first: Option<&u8>| match (first.map(|byte| byte >> 6), self.packets.last().map(|last| last.role)) {
                (Some(0), _) => Role::Key,
                (Some(2), Some(Role::Key | Role::Leading)) => Role::Leading,
                _ => Role::Plain,
            };
        match self.codec.as_str() {
            "avc" | "hevc" => {
                let stream = self.framing.with_start_codes(packet);
                let mut kinds = nal::units(&stream).into_iter().map(|unit| nal::kind(self.codec == "hevc", unit));
                kinds
                    .find_map(|kind| if let Unit::Slice { role, .. } = kind { Some(role) } else { None })
                    .unwrap_or_default()
            }
            "mpeg4" => by_type(memchr::memmem::find(packet, &MPEG4_PICTURE).and_then(|start| packet.get(start + 4))),
            _ => Role::Key,
        }
    }

    pub(crate) fn content(&self, source: &mut Source, bytes: Range<u64>) -> Vec<u8> {
        let (mut content, mut next) = (Vec::new(), bytes.start);
        for number in self.pieces.partition_point(|piece| piece.1 <= bytes.start)..self.pieces.len() {
            let ((place, end), start) =
                (self.pieces[number], number.checked_sub(1).map_or(0, |last| self.pieces[last].1));
            if next >= bytes.end || content.len() as u64 > crate::source::LARGEST_PACKET {
                break;
            }
            content.extend_from_slice(source.at(place + next - start, end.min(bytes.end) - next).unwrap_or_default());
            next = end;
        }
        self.framing.with_start_codes(&content)
    }

    /// Drops the frames that cannot be decoded, and keeps any parameters that only the first frame carries.
    fn begin_at_key(&mut self, source: &mut Source) {
        self.packets
            .drain(..self.packets.iter().position(|packet| packet.role == Role::Key).unwrap_or(self.packets.len()));
        let Some(first) = self.packets.first().map(|first| self.content(source, first.bytes.clone())) else { return };
        let leading = self.packets[1..].iter().take_while(|packet| packet.role == Role::Leading).count();
        self.packets.drain(1..1 + leading);
        let own = match self.codec.as_str() {
            "avc" | "hevc" => nal::annex_b(
                nal::units(&first).into_iter().filter(|unit| nal::kind(self.codec == "hevc", unit) == Unit::Parameters),
            ),
            "mpeg4" => first[..memchr::memmem::find(&first, &MPEG4_PICTURE).unwrap_or(0)].to_vec(),
            _ => Vec::new(),
        };
        if !own.is_empty() {
            self.framing.parameters = own;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ten frames, with a key frame every five, in each container.
    const SAMPLES: [&[u8]; 4] = [
        include_bytes!("../../../tests/fixtures/video/h264-mpeg1.mpg"),
        include_bytes!("../../../tests/fixtures/video/h264.avi"),
        include_bytes!("../../../tests/fixtures/video/h264.flv"),
        include_bytes!("../../../tests/fixtures/video/h264.mpg"),
    ];

    #[test]
    fn every_container_gives_the_same_frames() {
        for sample in SAMPLES {
            let demuxer = Demuxer::read(&mut Source::of(sample)).unwrap();
            assert_eq!(
                (demuxer.codec.as_str(), demuxer.is_cut_short, demuxer.roles()),
                ("avc", false, [0, 2, 2, 2, 2].repeat(2))
            );
            assert!(
                demuxer.times().windows(2).all(|pair| (pair[1] - pair[0] - 0.04).abs() < 1e-6),
                "{:?}",
                demuxer.times()
            );
            assert!(demuxer.avc_name().is_some());
        }
    }

    #[test]
    fn time_goes_on_where_a_clock_starts_again() {
        let packets = [5.0, 9.0, 8.5, 1.0, 2.0].map(|time| Packet { bytes: 0..0, time, role: Role::Key });
        let mut demuxer = Demuxer { packets: packets.into(), ..Demuxer::default() };
        demuxer.fix_timestamps();
        assert_eq!(
            Vec::from_iter(demuxer.packets.iter().map(|packet| (100.0 * packet.time).round())),
            [500., 900., 850., 904., 1004.]
        );
    }

    #[test]
    fn a_cut_or_changed_file_gives_at_most_about_its_frames() {
        for sample in SAMPLES {
            for place in (12..sample.len()).step_by(3) {
                let mut changed = sample.to_vec();
                changed[place] ^= (place % 255 + 1) as u8;
                for bytes in [&sample[..place], &changed] {
                    let source = &mut Source::of(bytes);
                    let demuxer = Demuxer::read(source).unwrap();
                    assert!(demuxer.packets.len() <= 12 && demuxer.times().iter().all(|time| time.is_finite()));
                    assert!(
                        demuxer
                            .packets
                            .iter()
                            .all(|packet| demuxer.content(source, packet.bytes.clone()).len() < 2 * bytes.len())
                    );
                }
            }
        }
    }
}
