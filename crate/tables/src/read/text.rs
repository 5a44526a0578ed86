//! Delimited and aligned text, decoded and split as it streams.

use std::io::{self, BufRead, BufReader, Read, Seek};
use std::ops::ControlFlow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use csv::ByteRecord;
use emberlens_protocol::{Delimiter, Error, Reading, Result, TableError};
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::aligned::Alignment;
use super::cell::{CellType, cell_type};
use super::source::{Row, Source, Visit, mode};

const BUFFER_BYTES: usize = 1 << 16;
/// The lines from which the delimiter is found.
const SAMPLE_LINES: usize = 120;
/// A quoted cell of more lines than this has swallowed the rows below it.
const CELL_LINES: usize = 20;

pub struct Text<'a, R> {
    name: &'a str,
    bytes: R,
    pub encoding: &'static Encoding,
    pub delimiter: Delimiter,
    alignment: Alignment,
}

impl<'a, R: Read + Seek> Text<'a, R> {
    pub fn open(name: &'a str, bytes: R, head: &[u8], is_whole: bool, reading: &Reading) -> Result<Self> {
        let encoding = match &reading.encoding {
            Some(label) => Encoding::for_label_no_replacement(label.as_bytes())
                .ok_or_else(|| TableError::UnknownEncoding { file: name.into(), encoding: label.clone() })?,
            None => {
                let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
                detector.feed(head, is_whole);
                // A lone `³` or `µ` fits many encodings, so the detector is told to lean towards the Western one.
                detector.guess(Some(b"uk"), Utf8Detection::Allow)
            }
        };
        let (head, encoding, _) = encoding.decode(head);
        // A logger that lost power leaves some NULs, so those alone do not make a file binary.
        let controls = head.bytes().filter(|&byte| (1..b' ').contains(&byte) && !byte.is_ascii_whitespace()).count();
        if head.bytes().take(8).any(|byte| byte == 0) || controls > 1 + head.len() / 50 {
            return Err(Error::UnknownFormat { file: name.into() });
        }
        let lines: Vec<&str> =
            head.split(['\r', '\n']).filter(|line| !line.trim().is_empty()).take(SAMPLE_LINES).collect();
        let alignment = Alignment::of(&lines);
        let delimiter = reading.delimiter.unwrap_or_else(|| detect_delimiter(&lines.join("\n"), &alignment));
        Ok(Text { name, bytes, encoding, delimiter, alignment })
    }
}

impl<R: Read + Seek> Source for Text<'_, R> {
    fn scan(&mut self, visit: Visit) -> Result<()> {
        let damaged = |_| Error::DamagedFile { file: self.name.into() };
        self.bytes.rewind().map_err(damaged)?;
        // UTF-8 passes unchecked, since only the few cells that are words are ever made into strings.
        let decoded = DecodeReaderBytesBuilder::new()
            .encoding(Some(self.encoding).filter(|&encoding| encoding != encoding_rs::UTF_8))
            .utf8_passthru(true)
            .strip_bom(true)
            .build(&mut self.bytes);
        match split(decoded, self.delimiter, &self.alignment, visit).map_err(damaged)? {
            Some(line) => Err(TableError::OpenQuote { file: self.name.into(), line }.into()),
            None => Ok(()),
        }
    }
}

/// Gives the line of a quotation mark that is never closed, if it meets one.
fn split(text: impl Read, delimiter: Delimiter, alignment: &Alignment, visit: Visit) -> io::Result<Option<u32>> {
    let text = LineFeeds { text, after_return: false }.chain(&b"\n"[..]);
    let mut record = ByteRecord::new();
    let delimiter = match delimiter {
        Delimiter::Comma => b',',
        Delimiter::Semicolon => b';',
        Delimiter::Tab => b'\t',
        Delimiter::Bar => b'|',
        Delimiter::Spaces => {
            for (number, line) in (1..).zip(BufReader::with_capacity(BUFFER_BYTES, text).split(b'\n')) {
                alignment.split(&String::from_utf8_lossy(&line?), &mut record);
                if visit(number, &record).is_break() {
                    break;
                }
            }
            return Ok(None);
        }
    };
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).buffer_capacity(BUFFER_BYTES);
    let (mut reader, mut previous) = (builder.from_reader(text), 0);
    while reader.read_byte_record(&mut record)? {
        let line = (reader.position().line() - 1) as u32;
        if line > previous + 1 {
            let breaks = |cell: &[u8]| memchr::memchr_iter(b'\n', cell).count();
            let holds_rows = |cell: &[u8]| breaks(cell) > 1 && cell.ends_with(b"\n") && cell.contains(&delimiter);
            if record.iter().any(|cell| breaks(cell) > CELL_LINES || holds_rows(cell)) {
                return Ok(Some(previous + 1));
            }
        }
        previous = line;
        if visit(line, &record).is_break() {
            break;
        }
    }
    Ok(None)
}

/// Makes every line end a line feed, which is the only one that the CSV reader counts.
struct LineFeeds<R> {
    text: R,
    after_return: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.text.read(buffer)?;
            let (mut from, mut kept) = (0, 0);
            while from < length {
                from += usize::from(self.after_return && buffer[from] == b'\n');
                let found = memchr::memchr(b'\r', &buffer[from..length]);
                let end = found.map_or(length, |place| from + place + 1);
                buffer.copy_within(from..end, kept);
                (from, kept, self.after_return) = (end, kept + end - from, found.is_some());
                if self.after_return {
                    buffer[kept - 1] = b'\n';
                }
            }
            if kept > 0 || length == 0 {
                return Ok(kept);
            }
        }
    }
}

/// The delimiter that cuts the lines most evenly into the cleanest cells.
fn detect_delimiter(sample: &str, alignment: &Alignment) -> Delimiter {
    let mut best = (Delimiter::Comma, f64::NEG_INFINITY);
    for delimiter in [Delimiter::Comma, Delimiter::Tab, Delimiter::Semicolon, Delimiter::Bar, Delimiter::Spaces] {
        let mut rows = Vec::new();
        // The sample may end inside quotes, and the rows before that are enough.
        let _ = split(sample.as_bytes(), delimiter, alignment, &mut |line, record| {
            rows.extend(Row::new(line, record));
            ControlFlow::Continue(())
        });
        // Tabs are spaces too, and say more.
        let is_outranked = delimiter == Delimiter::Spaces && best.0 == Delimiter::Tab;
        let score = score(&rows);
        if score > best.1 && !is_outranked {
            best = (delimiter, score);
        }
    }
    best.0
}

fn score(rows: &[Row]) -> f64 {
    let width = mode(rows.iter().map(|row| row.cells.len())).max(2);
    let evenness = |row: &Row| f64::from(row.cells.len() > 1) + f64::from(row.cells.len() == width) / 2.0;
    let cell_score = |cell: &str| match cell_type(cell) {
        CellType::Number | CellType::Time => 1.0,
        _ if cell.contains([',', ';', '\t', '|']) => -1.0,
        _ => 0.0,
    };
    let cleanness = |row: &Row| row.filled().map(cell_score).sum::<f64>() / row.filled().count() as f64;
    rows.iter().map(|row| evenness(row) + cleanness(row)).sum::<f64>() / rows.len() as f64
}
