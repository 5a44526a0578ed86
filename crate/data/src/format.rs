//! Tells a file's kind from its first bytes, since recorders and people misname files.

use emberlens_protocol::{Error, Result};

/// Enough to hold three packets of a transport stream.
pub const HEAD_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Image,
    Video,
    Archive,
    Table,
}

pub fn identify(name: &str, head: &[u8]) -> Result<Format> {
    let file = name.to_owned();
    let at = |offset: usize, magic: &[u8]| head.get(offset..).is_some_and(|rest| rest.starts_with(magic));
    let packets = |first: usize, size: usize| (0..3).all(|packet| at(first + packet * size, b"G"));
    let is_text = head.iter().all(|&byte| byte >= b' ' || byte.is_ascii_whitespace());
    let needs_codecs = at(8, b"AVI ") || [&b"FLV\x01"[..], b"\0\0\x01\xba", b"IMKH"].iter().any(|magic| at(0, magic));
    if head.is_empty() {
        Err(Error::EmptyFile { file })
    } else if is_text || at(0, b"\xff\xfe") || at(0, b"\xfe\xff") || emberlens_tables::is_workbook(head) {
        Ok(Format::Table)
    } else if at(0, b"\x30\x26\xb2\x75") {
        Err(Error::UnsupportedContainer { file, container: "Windows Media".into() })
    } else if needs_codecs {
        Ok(Format::Video)
    } else if at(0, b"PK") {
        Ok(Format::Archive)
    } else if image::guess_format(head).is_ok() {
        Ok(Format::Image)
    } else if [b"ftyp", b"moov", b"mdat", b"wide", b"free"].iter().any(|atom| at(4, *atom))
        || at(0, b"\x1a\x45\xdf\xa3")
        || packets(0, 188)
        || packets(4, 192)
    {
        Ok(Format::Video)
    } else {
        Err(Error::UnknownFormat { file })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn content_decides_and_the_name_does_not() {
        assert_eq!(identify("a.jpg", b"\0\0\0\x20ftypisom"), Ok(Format::Video));
        assert_eq!(identify("a.mp4", b"\x89PNG\r\n\x1a\n\0"), Ok(Format::Image));
        assert_eq!(identify("a.bmp", b"BMI,P1\n1,2\n"), Ok(Format::Table));
        assert_eq!(identify("a", b""), Err(Error::EmptyFile { file: "a".into() }));
        assert_eq!(identify("a.mp4", b"IMKH\x01\x01"), Ok(Format::Video));
    }
}
