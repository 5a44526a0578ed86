//! The NAL units that H.264 and H.265 are made of.

use crate::source::big_endian;

pub const START: [u8; 3] = [0, 0, 1];

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Parameters,
    /// Comes before the slices of its picture.
    Prefix,
    Slice {
        is_first: bool,
        role: Role,
    },
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Role {
    /// Decoding can begin here.
    Key,
    /// Follows a key frame but is shown before it, and cannot be decoded if decoding began there.
    Leading,
    #[default]
    Plain,
}

/// From a unit's first three bytes.
pub fn kind(is_hevc: bool, unit: &[u8]) -> Unit {
    let byte = |place: usize| unit.get(place).copied().unwrap_or(0);
    let slice = |role| Unit::Slice { is_first: byte(1 + usize::from(is_hevc)) >= 0x80, role };
    match (is_hevc, if is_hevc { byte(0) >> 1 & 0x3f } else { byte(0) & 0x1f }) {
        (false, 5) | (true, 16..=21) => slice(Role::Key),
        (true, 8 | 9) => slice(Role::Leading),
        (false, 1) | (true, 0..=7) => slice(Role::Plain),
        (false, 7 | 8) | (true, 32..=34) => Unit::Parameters,
        (false, 6 | 9) | (true, 35 | 39) => Unit::Prefix,
        _ => Unit::Other,
    }
}

/// The units of a stream with start codes.
pub fn units(stream: &[u8]) -> Vec<&[u8]> {
    let starts: Vec<usize> = memchr::memmem::find_iter(stream, &START).chain([stream.len()]).collect();
    starts.windows(2).map(|pair| &stream[pair[0] + START.len()..pair[1]]).collect()
}

pub fn annex_b<'a>(units: impl IntoIterator<Item = &'a [u8]>) -> Vec<u8> {
    units.into_iter().flat_map(|unit| [&[0, 0, 0, 1], unit]).collect::<Vec<_>>().concat()
}

/// Takes length-prefixed units off the front of `rest`.
fn length_prefixed<'a>(rest: &mut &'a [u8], length_bytes: usize, most: usize) -> Vec<&'a [u8]> {
    let next = || {
        let length = big_endian(rest.split_off(..length_bytes)?);
        rest.split_off(..length as usize)
    };
    std::iter::from_fn(next).take(most).collect()
}

/// How MP4 and similar containers store a stream: the parameter sets in a separate record, and each unit after its
/// length.
#[derive(Default)]
pub struct Framing {
    /// With start codes.
    pub parameters: Vec<u8>,
    /// `None` where packets have start codes already.
    length_bytes: Option<usize>,
}

impl Framing {
    /// From an `avcC` or `hvcC` record, or from parameters with start codes.
    pub fn new(is_hevc: bool, record: &[u8]) -> Self {
        let read = || {
            let (head, mut rest) = record.split_at_checked(if is_hevc { 22 } else { 5 }).filter(|_| record[0] == 1)?;
            let mut units = Vec::new();
            for _ in 0..if is_hevc { *rest.split_off_first()? } else { 2 } {
                let count = if is_hevc {
                    big_endian(&rest.split_off(..3)?[1..])
                } else {
                    (rest.split_off_first()? & 0x1f).into()
                };
                units.extend(length_prefixed(&mut rest, 2, count as usize));
            }
            Some(Self { parameters: annex_b(units), length_bytes: Some(usize::from(head.last()? & 3) + 1) })
        };
        read().unwrap_or_else(|| Self { parameters: record.to_vec(), length_bytes: None })
    }

    pub fn with_start_codes(&self, mut packet: &[u8]) -> Vec<u8> {
        match self.length_bytes {
            Some(length_bytes) => annex_b(length_prefixed(&mut packet, length_bytes, usize::MAX)),
            None => packet.to_vec(),
        }
    }
}
