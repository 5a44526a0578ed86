//! Uncompressed TIFFs that the image library refuses: packed 10- to 14-bit grey, as cameras write it, and palettes.

use std::io::Cursor;

use emberlens_protocol::limits;
use image::{DynamicImage, ImageBuffer};
use tiff::decoder::Decoder;
use tiff::tags::Tag;

const GREY: u16 = 1;
const PALETTE: u16 = 3;

pub fn decode(bytes: &[u8]) -> Option<DynamicImage> {
    let mut tiff = Decoder::new(Cursor::new(bytes)).ok()?;
    let mut tag = |tag| tiff.find_tag_unsigned::<u16>(tag).ok().map(|value| value.unwrap_or(1));
    let (bits, kind) = (usize::from(tag(Tag::BitsPerSample)?), tag(Tag::PhotometricInterpretation)?);
    let is_plain = [Tag::Compression, Tag::SamplesPerPixel, Tag::FillOrder, Tag::Orientation].map(tag) == [Some(1); 4];
    let (width, height) = tiff.dimensions().ok().filter(|_| is_plain && (1..16).contains(&bits))?;
    if !(1..=limits::PIXELS).contains(&(u64::from(width) * u64::from(height))) {
        return None;
    }
    let [starts, lengths] = [Tag::StripOffsets, Tag::StripByteCounts].map(|tag| tiff.get_tag_u32_vec(tag).ok());
    let strip = |(start, length): (u32, u32)| bytes.get(start as usize..)?.get(..length as usize);
    let strips: Vec<&[u8]> = starts?.into_iter().zip(lengths?).map(strip).collect::<Option<_>>()?;
    // Each row starts on a whole byte, with the highest bit first.
    let rows = strips.into_iter().flat_map(|strip| strip.chunks_exact((width as usize * bits).div_ceil(8)));
    let samples = rows.take(height as usize).flat_map(|row| {
        let bit = move |place: usize| u16::from(row[place / 8] >> (7 - place % 8) & 1);
        (0..width as usize).map(move |sample| (0..bits).fold(0, |value, place| value << 1 | bit(sample * bits + place)))
    });
    match kind {
        GREY if bits > 8 => ImageBuffer::from_raw(width, height, samples.collect()).map(DynamicImage::ImageLuma16),
        PALETTE => {
            let palette = tiff.get_tag_u16_vec(Tag::ColorMap).ok().filter(|palette| palette.len() == 3 << bits)?;
            let colour =
                |index: u16| [0, 1, 2].map(|channel| (palette[channel << bits | usize::from(index)] >> 8) as u8);
            ImageBuffer::from_raw(width, height, samples.flat_map(colour).collect()).map(DynamicImage::ImageRgb8)
        }
        _ => None,
    }
}
