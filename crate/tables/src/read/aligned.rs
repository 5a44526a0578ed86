//! Fixed-width and space-separated columns, whose cells may be blank or hold a space.

use std::ops::Range;

use csv::ByteRecord;

use super::cell::{CellType, cell_type};
use super::source::mode;
use super::time;

pub struct Alignment {
    /// Whether cells are separated by two or more spaces, so that a single space lies within a cell.
    has_wide_gaps: bool,
    /// The range of characters that each column covers in the complete rows.
    spans: Vec<Range<usize>>,
}

impl Alignment {
    pub fn of(lines: &[&str]) -> Alignment {
        let body = &lines[lines.len() / 2..];
        let width = |wide| mode(body.iter().map(|line| pieces(line, wide).len()));
        let is_several =
            |cell: &str| cell.split(' ').all(|word| cell_type(word).is_value()) && cell_type(cell) == CellType::Word;
        let has_wide_gaps = width(true) > 1
            && !body.iter().any(|line| pieces(line, true).into_iter().any(|piece| is_several(&line[piece])));
        let (width, mut spans) = (width(has_wide_gaps), Vec::new());
        for line in body {
            let pieces = pieces(line, has_wide_gaps);
            for (column, span) in characters(line, &pieces).enumerate().filter(|_| pieces.len() == width) {
                match spans.get_mut(column) {
                    Some(Range { start, end }) => (*start, *end) = (span.start.min(*start), span.end.max(*end)),
                    None => spans.push(span),
                }
            }
        }
        Alignment { has_wide_gaps, spans }
    }

    pub fn split(&self, line: &str, record: &mut ByteRecord) {
        let width = self.spans.len();
        let mut cells = pieces(line, self.has_wide_gaps);
        if cells.len() != width && !cells.is_empty() {
            let other = pieces(line, !self.has_wide_gaps);
            let is_padded = line.starts_with(' ') || line.contains("  ");
            if other.len() == width
                && (cells.len() > width || self.assign_columns(line, &other).iter().all(|cell| !cell.is_empty()))
            {
                cells = other;
            } else if is_padded && self.spans.windows(2).all(|pair| pair[0].end <= pair[1].start) {
                let separated: Vec<_> = cells.into_iter().flat_map(|cell| separated(line, cell)).collect();
                cells = self.assign_columns(line, &separated);
            }
        }
        record.clear();
        for cell in cells.into_iter().map(|cell| &line[cell]) {
            record
                .push_field(cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell).as_bytes());
        }
    }

    /// Gives each piece to the column that it overlaps most, or lies nearest.
    fn assign_columns(&self, line: &str, pieces: &[Range<usize>]) -> Vec<Range<usize>> {
        let mut cells = vec![0..0; self.spans.len()];
        for (piece, own) in pieces.iter().zip(characters(line, pieces)) {
            let first = self.spans.partition_point(|span| span.end <= own.start).saturating_sub(1);
            let near = first..cells.len().min(first + 2 + own.len());
            let overlap = |span: &Range<usize>| span.end.min(own.end) as isize - span.start.max(own.start) as isize;
            if let Some((cell, _)) =
                cells[near.clone()].iter_mut().zip(&self.spans[near]).max_by_key(|(_, span)| overlap(span))
            {
                *cell = if cell.end == 0 { piece.clone() } else { cell.start..piece.end };
            }
        }
        cells
    }
}

/// A long cell may crowd up to the value on its left.
fn separated(line: &str, cell: Range<usize>) -> Vec<Range<usize>> {
    let text = &line[cell.clone()];
    match &pieces(text, false)[..] {
        [first, second, ..] if cell_type(&text[first.clone()]).is_value() && !cell_type(text).is_value() => {
            vec![cell.start..cell.start + first.end, cell.start + second.start..cell.end]
        }
        _ => vec![cell],
    }
}

/// The characters that each of a line's pieces covers.
fn characters(line: &str, pieces: &[Range<usize>]) -> impl Iterator<Item = Range<usize>> {
    pieces.iter().scan((0, 0), |(bytes, count), piece| {
        let start = *count + line[*bytes..piece.start].chars().count();
        (*bytes, *count) = (piece.end, start + line[piece.clone()].chars().count());
        Some(start..*count)
    })
}

/// The bytes of each cell. Quotes hold a cell together, and a time of day stays with its date.
fn pieces(line: &str, has_wide_gaps: bool) -> Vec<Range<usize>> {
    let (mut pieces, mut start) = (Vec::<Range<usize>>::new(), 0);
    for word in line.split([' ', '\t']) {
        let end = start + word.len();
        let continues = |last: &Range<usize>| {
            let so_far = &line[last.clone()];
            let is_quoted = so_far.starts_with('"') && (so_far.len() == 1 || !so_far.ends_with('"'));
            let is_clock = || {
                (word.contains(':') || word.ends_with(['M', 'm']))
                    && time::parse(&line.as_bytes()[last.start..end]).is_some()
            };
            is_quoted || (&line[last.end..start] == " " && (has_wide_gaps || is_clock()))
        };
        match pieces.last_mut() {
            _ if word.is_empty() => {}
            Some(last) if continues(last) => last.end = end,
            _ => pieces.push(start..end),
        }
        start = end + 1;
    }
    pieces
}
