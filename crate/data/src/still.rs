//! Decodes an image file into the frame that a viewer would display.

use std::io::Cursor;

use emberlens_protocol::{Error, Result, limits};
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader};

use crate::frame::Frame;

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

fn is_deep(decoder: &impl ImageDecoder) -> bool {
    decoder.color_type().bytes_per_pixel() == 2 * decoder.color_type().channel_count()
}

/// The highest value of a 16-bit image. Any other gives 0 from its header alone.
pub fn peak(name: &str, bytes: &[u8]) -> Result<u16> {
    let decoder = open(name, bytes)?;
    if !is_deep(&decoder) {
        return Ok(0);
    }
    let image = DynamicImage::from_decoder(decoder).map_err(damaged(name))?;
    Ok(image.into_rgb16().iter().copied().max().unwrap_or(0).max(1))
}

/// `white` is the 16-bit value that becomes 255; 0 means the full range.
pub fn decode(name: &str, bytes: &[u8], white: u16) -> Result<Frame> {
    let mut decoder = open(name, bytes)?;
    let white = is_deep(&decoder).then_some(if white == 0 { u16::MAX } else { white });
    let orientation = decoder.orientation().map_err(damaged(name))?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged(name))?;
    image.apply_orientation(orientation);
    Ok(match white {
        Some(white) => Frame::from_deep(image.into_rgb16(), white),
        None => Frame::new(image.into_rgba8()),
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
    fn a_cut_off_image_is_named() {
        assert_eq!(
            decode("a.png", &twelve_bit_png(9)[..50], 0).err(),
            Some(Error::DamagedFile { file: "a.png".into() })
        );
    }
}
