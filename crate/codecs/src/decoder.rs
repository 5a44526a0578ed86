//! Decodes packets into pictures, in presentation order.

use std::collections::VecDeque;

use oxideav_core::{CodecId, CodecParameters, Frame, Packet, TimeBase};
use rust_h265::PixelData;
use wasm_bindgen::prelude::*;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::nal::Framing;

/// As WebCodecs takes one: planes end to end, without padding.
#[wasm_bindgen]
pub struct Picture {
    format: &'static str,
    #[wasm_bindgen(readonly)]
    pub width: u32,
    #[wasm_bindgen(readonly)]
    pub height: u32,
    bytes: Vec<u8>,
}

#[wasm_bindgen]
impl Picture {
    #[wasm_bindgen(getter)]
    pub fn format(&self) -> String {
        self.format.into()
    }

    #[wasm_bindgen(js_name = intoBytes)]
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }
}

enum Engine {
    Hevc(Box<rust_h265::Decoder>, Framing),
    Mpeg4(Box<dyn oxideav_core::Decoder>),
    Jpeg,
    Raw { channels: usize, is_upwards: bool },
}

#[wasm_bindgen]
pub struct Decoder {
    engine: Engine,
    size: (u32, u32),
    ready: VecDeque<Picture>,
}

#[wasm_bindgen]
impl Decoder {
    /// `None` for a codec that the pack lacks. `record` is an `hvcC`, where packets have no start codes.
    pub fn of(codec: &str, width: u32, height: u32, record: &[u8]) -> Option<Decoder> {
        let mut parameters = CodecParameters::video(CodecId::new(codec));
        (parameters.width, parameters.height) = (Some(width), Some(height));
        let engine = match codec {
            "hevc" => {
                Engine::Hevc(Box::new(rust_h265::Decoder::new().with_display_order()), Framing::new(true, record))
            }
            "mpeg4" => Engine::Mpeg4(oxideav_mpeg4video::decoder::make_decoder(&parameters).ok()?),
            "mjpeg" => Engine::Jpeg,
            "grey" => Engine::Raw { channels: 1, is_upwards: false },
            "bgr" | "bgr-upwards" => Engine::Raw { channels: 3, is_upwards: codec != "bgr" },
            _ => return None,
        };
        Some(Self { engine, size: (width, height), ready: VecDeque::new() })
    }

    /// False if the packet could not be decoded.
    pub fn push(&mut self, packet: Vec<u8>) -> bool {
        let (width, height) = self.size;
        let decoded = match &mut self.engine {
            Engine::Hevc(decoder, framing) => {
                let stream = [std::mem::take(&mut framing.parameters), framing.with_start_codes(&packet)].concat();
                rust_h265::parse_annex_b(&stream).iter().try_for_each(|unit| {
                    let first = decoder.decode_nal(unit).ok()?;
                    self.ready
                        .extend(first.into_iter().chain(std::iter::from_fn(|| decoder.next_output())).map(from_hevc));
                    Some(())
                })
            }
            Engine::Mpeg4(decoder) => {
                let sent = decoder.send_packet(&Packet::new(0, TimeBase::new(1, 1), packet)).ok();
                self.ready.extend(std::iter::from_fn(|| from_mpeg4(decoder.receive_frame().ok()?, width, height)));
                sent
            }
            Engine::Jpeg => from_jpeg(&packet).map(|picture| self.ready.push_back(picture)),
            &mut Engine::Raw { channels, is_upwards } => {
                from_raw(&packet, width, height, channels, is_upwards).map(|picture| self.ready.push_back(picture))
            }
        };
        decoded.is_some()
    }

    /// Flushes the pictures that were held back for reordering.
    pub fn finish(&mut self) {
        let (width, height) = self.size;
        match &mut self.engine {
            Engine::Hevc(decoder, _) => self.ready.extend(std::iter::from_fn(|| decoder.flush()).map(from_hevc)),
            Engine::Mpeg4(decoder) => {
                let _ = decoder.flush();
                self.ready.extend(std::iter::from_fn(|| from_mpeg4(decoder.receive_frame().ok()?, width, height)));
            }
            _ => {}
        }
    }

    pub fn take(&mut self) -> Option<Picture> {
        self.ready.pop_front()
    }
}

fn from_hevc(frame: rust_h265::Frame) -> Picture {
    let planes = [frame.y, frame.u, frame.v].map(|plane| match plane {
        PixelData::U8(plane) => plane,
        PixelData::U16(plane) => plane.iter().map(|value| (value >> (frame.bit_depth - 8)) as u8).collect(),
    });
    let format = if frame.chroma_format_idc == 3 { "I444" } else { "I420" };
    Picture { format, width: frame.width, height: frame.height, bytes: planes.concat() }
}

fn from_mpeg4(frame: Frame, width: u32, height: u32) -> Option<Picture> {
    let Frame::Video(frame) = frame else { return None };
    let mut bytes = Vec::new();
    for (plane, shrinking) in frame.planes.get(..3)?.iter().zip([1, 2, 2]) {
        for row in 0..height.div_ceil(shrinking) as usize {
            bytes.extend_from_slice(plane.data.get(row * plane.stride..)?.get(..width.div_ceil(shrinking) as usize)?);
        }
    }
    Some(Picture { format: "I420", width, height, bytes })
}

fn from_jpeg(packet: &[u8]) -> Option<Picture> {
    let options = DecoderOptions::default().jpeg_set_out_colorspace(ColorSpace::RGBA);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(packet), options);
    let (bytes, (width, height)) = (decoder.decode().ok()?, decoder.dimensions()?);
    (bytes.len() == 4 * width * height).then_some(Picture {
        format: "RGBX",
        width: width as u32,
        height: height as u32,
        bytes,
    })
}

fn from_raw(packet: &[u8], width: u32, height: u32, channels: usize, is_upwards: bool) -> Option<Picture> {
    let stride =
        packet.len().checked_div(height as usize).filter(|stride| width > 0 && stride / channels >= width as usize)?;
    let mut rows: Vec<&[u8]> = packet.chunks_exact(stride).take(height as usize).collect();
    if is_upwards {
        rows.reverse();
    }
    let pixels = rows.into_iter().flat_map(|row| row.chunks_exact(channels).take(width as usize));
    let bytes = pixels.flat_map(|pixel| [pixel[0], pixel[channels / 2], pixel[channels - 1], 255]).collect();
    Some(Picture { format: "BGRX", width, height, bytes })
}
