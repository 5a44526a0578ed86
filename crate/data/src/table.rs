//! Reads delimited text into cells.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;

const DELIMITERS: [u8; 4] = [b'|', b'\t', b';', b','];

pub(crate) fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow)
}

/// A row that is not empty, with its cells trimmed.
pub struct Row {
    /// From 1, as an editor counts.
    pub line: u32,
    pub cells: Vec<String>,
}

impl Row {
    pub fn cell(&self, column: usize) -> Option<&str> {
        self.cells.get(column).map(String::as_str).filter(|cell| !cell.is_empty())
    }
}

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let records =
        reader.into_records().map_while(Result::ok).filter(|record| record.iter().any(|cell| !cell.is_empty()));
    records.map(|record| Row {
        line: record.position().map_or(0, |position| position.line() as u32),
        cells: record.iter().map(String::from).collect(),
    })
}

/// The delimiter is the one under which the first rows score highest.
pub fn read<Score: Ord>(bytes: &[u8], score: impl Fn(&[Row]) -> Score) -> Vec<Row> {
    let text = guess_encoding(bytes).decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n");
    let delimiter =
        DELIMITERS.into_iter().max_by_key(|&delimiter| score(&rows(&text, delimiter).take(50).collect::<Vec<_>>()));
    rows(&text, delimiter.unwrap_or(b',')).collect()
}

/// A number with a decimal point or comma.
pub fn number(cell: &str) -> Option<f64> {
    cell.replace(',', ".").replace('−', "-").parse().ok().filter(|value: &f64| value.is_finite())
}
