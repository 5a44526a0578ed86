//! The one preprocessing path, for training, previews and prediction alike.

use emberlens_protocol::{Crop, Picture, Png, SIDE};
use fast_image_resize::images::{Image, ImageRef};
use fast_image_resize::{FilterType, PixelType, ResizeAlg, ResizeOptions, Resizer};
use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageBuffer, ImageEncoder, Rgb, RgbaImage, imageops};

const THUMBNAIL_SIDE: u32 = 320;
const THUMBNAIL_QUALITY: u8 = 75;

type DeepImage = ImageBuffer<Rgb<u16>, Vec<u16>>;

/// An upright image or video frame. Its alpha is ignored.
pub struct Frame {
    pixels: RgbaImage,
    /// Differs from the size of `pixels` where a video's pixels are not square.
    displayed: (u32, u32),
    /// A 16-bit image as it was, with the value that counts as white.
    deep: Option<(DeepImage, u16)>,
}

impl Frame {
    pub fn new(pixels: RgbaImage) -> Self {
        Self { displayed: pixels.dimensions(), pixels, deep: None }
    }

    pub fn from_deep(deep: DeepImage, white: u16) -> Self {
        let shallow = |value: u16| (f32::from(value) * 255.0 / f32::from(white)).round() as u8;
        let rgba = deep.pixels().flat_map(|Rgb([red, green, blue])| [*red, *green, *blue, white].map(shallow));
        let frame = Self::from_rgba(deep.width(), deep.height(), rgba.collect());
        Self { deep: Some((deep, white)), ..frame }
    }

    /// # Panics
    /// If there are fewer than four bytes a pixel.
    pub fn from_rgba(width: u32, height: u32, rgba: Vec<u8>) -> Self {
        Self::new(RgbaImage::from_raw(width, height, rgba).expect("four bytes a pixel"))
    }

    pub fn from_picture(picture: &Picture) -> Self {
        let rgba = picture.rgb().chunks_exact(3).flat_map(|rgb| [rgb[0], rgb[1], rgb[2], 255]).collect();
        Self::from_rgba(SIDE as u32, SIDE as u32, rgba)
    }

    /// Turns a decoded video frame clockwise, then flips it, as its container asks.
    pub fn upright(self, degrees: u32, flip: bool, displayed: (u32, u32)) -> Self {
        let mut pixels = match degrees {
            90 => imageops::rotate90(&self.pixels),
            180 => imageops::rotate180(&self.pixels),
            270 => imageops::rotate270(&self.pixels),
            _ => self.pixels,
        };
        if flip {
            imageops::flip_horizontal_in_place(&mut pixels);
        }
        Self { pixels, displayed, deep: None }
    }

    pub fn displayed_size(&self) -> (u32, u32) {
        self.displayed
    }

    /// The left, top, width and height of a crop, in whole pixels.
    fn region(&self, crop: Crop) -> [f64; 4] {
        let snap = |start: f64, length: f64, pixels: u32| {
            let pixels = f64::from(pixels);
            let first = (start * pixels).round().clamp(0.0, pixels - 1.0);
            (first, (length * pixels).round().clamp(1.0, pixels - first))
        };
        let (left, width) = snap(crop.x, crop.width, self.pixels.width());
        let (top, height) = snap(crop.y, crop.height, self.pixels.height());
        [left, top, width, height]
    }

    /// RGB of the cropped region, through the antialiased bicubic filter that Pillow uses.
    pub fn resized(&self, crop: Crop, width: u32, height: u32) -> Vec<u8> {
        let [left, top, crop_width, crop_height] = self.region(crop);
        let options = ResizeOptions::new()
            .resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom))
            .use_alpha(false)
            .crop(left, top, crop_width, crop_height);
        let source = ImageRef::new(self.pixels.width(), self.pixels.height(), &self.pixels, PixelType::U8x4)
            .expect("four bytes a pixel");
        let mut resized = Image::new(width, height, PixelType::U8x4);
        Resizer::new().resize(&source, &mut resized, &options).expect("the crop lies inside the frame");
        let mut rgb = vec![0; 3 * (width * height) as usize];
        for (rgb, rgba) in rgb.chunks_exact_mut(3).zip(resized.buffer().chunks_exact(4)) {
            rgb.copy_from_slice(&rgba[..3]);
        }
        rgb
    }

    pub fn square(&self, crop: Crop, side: usize) -> Vec<u8> {
        self.resized(crop, side as u32, side as u32)
    }

    pub fn picture(&self, crop: Crop) -> Picture {
        let Some((deep, white)) = &self.deep else { return Picture::new(&self.square(crop, SIDE)) };
        crate::deep::picture(deep, deep.width() as usize, self.region(crop), *white)
    }

    /// A JPEG of the whole frame, so that the crop can be drawn on it.
    pub fn thumbnail(&self) -> Vec<u8> {
        let (width, height) = self.displayed;
        let scale = f64::from(THUMBNAIL_SIDE) / f64::from(width.max(height).max(THUMBNAIL_SIDE));
        let [width, height] = [width, height].map(|side| (f64::from(side) * scale).round().max(1.0) as u32);
        rgb_jpeg(&self.resized(Crop::WHOLE, width, height), width)
    }
}

fn encoded(bytes: &[u8], width: u32, height: u32, colour: ExtendedColorType) -> Png {
    let mut png = Vec::new();
    PngEncoder::new(&mut png).write_image(bytes, width, height, colour).expect("memory takes any write");
    png.into()
}

pub fn png(picture: &Picture) -> Png {
    rgb_png(picture.rgb(), SIDE as u32)
}

pub fn rgb_png(rgb: &[u8], width: u32) -> Png {
    encoded(rgb, width, rgb.len() as u32 / 3 / width, ExtendedColorType::Rgb8)
}

pub fn rgb_jpeg(rgb: &[u8], width: u32) -> Vec<u8> {
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, THUMBNAIL_QUALITY)
        .encode(rgb, width, rgb.len() as u32 / 3 / width, ExtendedColorType::Rgb8)
        .expect("memory takes any write");
    jpeg
}

pub fn deep_grey_png(grey: &[u16], width: u32) -> Png {
    let bytes: Vec<u8> = grey.iter().flat_map(|value| value.to_ne_bytes()).collect();
    encoded(&bytes, width, grey.len() as u32 / width, ExtendedColorType::L16)
}

/// The Euclidean distance between two pictures' pixels.
pub fn distance(first: &Picture, second: &Picture) -> f64 {
    let squares =
        first.rgb().iter().zip(second.rgb()).map(|(&first, &second)| u32::from(first.abs_diff(second)).pow(2));
    f64::from(squares.sum::<u32>()).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Red on the left, blue on the right.
    fn halves() -> Frame {
        Frame::new(RgbaImage::from_fn(200, 100, |x, _| {
            if x < 100 { [255, 0, 0, 255] } else { [0, 0, 255, 255] }.into()
        }))
    }

    #[test]
    fn a_crop_takes_only_its_region() {
        let picture = halves().picture(Crop { x: 0.6, y: 0.2, width: 0.4, height: 0.5 });
        assert!(picture.rgb().chunks(3).all(|pixel| pixel == [0, 0, 255]));
    }

    #[test]
    fn a_quarter_turn_clockwise_puts_the_left_on_top() {
        let picture = halves().upright(90, false, (100, 200)).picture(Crop::WHOLE);
        assert_eq!((&picture.rgb()[..3], &picture.rgb()[Picture::BYTES - 3..]), (&[255, 0, 0][..], &[0, 0, 255][..]));
    }

    #[test]
    fn fine_stripes_average_out() {
        let stripes = RgbaImage::from_fn(1024, 64, |x, _| [255 * (x % 2) as u8; 4].into());
        assert!(Frame::new(stripes).picture(Crop::WHOLE).rgb().iter().all(|value| value.abs_diff(128) < 10));
    }
}
