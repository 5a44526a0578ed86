//! Decodes an image file into the frame that a viewer would display.

use std::io::Cursor;

use emberlens_protocol::{Error, Result, limits};
use image::{ColorType, DynamicImage, ImageDecoder, ImageError, ImageReader};

use crate::frame::Frame;
use crate::packed_tiff;

fn damaged(name: &str) -> impl Fn(ImageError) -> Error {
    |cause| match cause {
        ImageError::Unsupported(_) => Error::UnsupportedImage { file: name.into() },
        ImageError::Limits(_) => Error::TooManyPixels { file: name.into() },
        _ => Error::DamagedFile { file: name.into() },
    }
}

fn open<'a>(name: &str, bytes: &'a [u8]) -> Result<impl ImageDecoder + 'a> {
    let format = image::guess_format(bytes).map_err(damaged(name))?;
    let decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(damaged(name))?;
    let (width, height) = decoder.dimensions();
    match u64::from(width) * u64::from(height) {
        0 => Err(Error::DamagedFile { file: name.into() }),
        pixels if pixels > limits::PIXELS => Err(Error::TooManyPixels { file: name.into() }),
        _ => Ok(decoder),
    }
}

fn is_deep(colour: ColorType) -> bool {
    colour.bytes_per_pixel() == 2 * colour.channel_count()
}

/// The pixels, with the EXIF orientation applied.
fn pixels(name: &str, bytes: &[u8]) -> Result<DynamicImage> {
    let mut decoder = match open(name, bytes) {
        Err(error @ Error::UnsupportedImage { .. }) => return packed_tiff::decode(bytes).ok_or(error),
        decoder => decoder?,
    };
    let orientation = decoder.orientation().map_err(damaged(name))?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged(name))?;
    image.apply_orientation(orientation);
    Ok(image)
}

/// The highest value of a 16-bit image. Any other gives 0, from its header alone where it can.
pub fn peak(name: &str, bytes: &[u8]) -> Result<u16> {
    if open(name, bytes).is_ok_and(|decoder| !is_deep(decoder.color_type())) {
        return Ok(0);
    }
    let image = Some(pixels(name, bytes)?).filter(|image| is_deep(image.color()));
    Ok(image.map_or(0, |image| image.into_rgb16().iter().copied().max().unwrap_or(0).max(1)))
}

/// `white` is the 16-bit value that becomes 255; 0 means the full range.
pub fn decode(name: &str, bytes: &[u8], white: u16) -> Result<Frame> {
    let image = pixels(name, bytes)?;
    Ok(match is_deep(image.color()) {
        true => Frame::from_deep(image.into_rgb16(), if white == 0 { u16::MAX } else { white }),
        false => Frame::new(image.into_rgba8()),
    })
}

#[cfg(test)]
mod tests {
    use emberlens_protocol::Crop;
    use image::{ImageBuffer, ImageFormat, Luma};

    use super::*;

    fn twelve_bit_png(value: u16) -> Vec<u8> {
        let mut file = Cursor::new(Vec::new());
        ImageBuffer::from_pixel(8, 6, Luma([value])).write_to(&mut file, ImageFormat::Png).unwrap();
        file.into_inner()
    }

    #[test]
    fn deep_images_share_one_scale() {
        assert_eq!(peak("a", &twelve_bit_png(3000)), Ok(3000));
        let grey = |value| decode("a", &twelve_bit_png(value), 4095).unwrap().picture(Crop::WHOLE).rgb()[0];
        assert_eq!([grey(4095), grey(1024), grey(0)], [255, 64, 0]);
    }

    #[test]
    fn one_count_in_twelve_bits_survives_in_the_mean_of_a_few_pixels() {
        for value in 100..120 {
            let picture = decode("a", &twelve_bit_png(value), 4095).unwrap().picture(Crop::WHOLE);
            let corner = picture.rgb().chunks(3 * 64).take(4).flat_map(|row| &row[..12]);
            let mean = corner.map(|&byte| f32::from(byte)).sum::<f32>() / 48.0;
            assert_eq!((mean * 4095.0 / 255.0).round(), f32::from(value));
        }
    }

    #[test]
    fn packed_twelve_bit_samples_are_unpacked() {
        // Width, height, bits, no compression, grey, and one strip of five bytes at 8.
        let tags = [(256u16, 3u32), (257, 1), (258, 12), (259, 1), (262, 1), (273, 8), (278, 1), (279, 5)];
        let entries =
            tags.map(|(tag, value)| [&tag.to_le_bytes()[..], &[3, 0, 1, 0, 0, 0], &value.to_le_bytes()].concat());
        let file = [&b"II*\0\x0e\0\0\0\x12\x3a\xbc\x00\x10\0\x08\0"[..], &entries.concat(), &[0; 4]].concat();
        assert_eq!(pixels("a", &file).unwrap().into_luma16().into_raw(), [0x123, 0xabc, 0x001]);
        assert_eq!(peak("a", &file), Ok(0xabc));
    }

    #[test]
    fn a_cut_off_image_is_named() {
        assert_eq!(
            decode("a.png", &twelve_bit_png(9)[..50], 0).err(),
            Some(Error::DamagedFile { file: "a.png".into() })
        );
    }
}
