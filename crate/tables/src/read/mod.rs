//! Reads a file into a table. Each column's format is inferred from the first rows. One pass parses the file in those
//! formats, and a second pass is made only if later rows prove a format wrong.

mod aligned;
mod builder;
mod cell;
mod infer;
mod layout;
mod non_detects;
mod number;
mod pass;
mod source;
mod text;
mod time;
mod workbook;

use std::io::{BufReader, Read, Seek, SeekFrom};

use emberlens_protocol::{
    ColumnKind, Decimal, Delimiter, Error, Reading, Result, TABLE_BYTES, TABLE_CELLS, TABLE_COLUMNS, TableError,
    TableNote, TableSummary, WORKBOOK_BYTES,
};

use self::builder::ColumnFormat;
pub use self::cell::unguarded;
use self::layout::Layout;
pub(crate) use self::number::LARGEST;
pub use self::number::number;
use self::pass::Pass;
pub use self::source::Row;
use self::source::Source;
use self::text::Text;
use self::workbook::Workbook;
pub use self::workbook::is_workbook;
use crate::summary::{self, summarise};
use crate::table::{Column, Table, Values};

/// Each read of a browser's file is costly, whatever its size.
const PIECE_BYTES: u64 = 2 << 20;
/// The encoding and the delimiter are found from this many bytes.
const HEAD_BYTES: u64 = 256 << 10;
/// How many rows are searched for the header, and how many cells the first formats are inferred from.
const LAYOUT_ROWS: usize = 150;
const SAMPLE_CELLS: usize = 50_000;

pub fn read(name: &str, bytes: impl Read + Seek, reading: &Reading) -> Result<(Table, TableSummary)> {
    let (bytes, head, size) = open(name, bytes)?;
    let mut reading = reading.clone();
    if is_workbook(&head) {
        let mut book = Workbook::open(name, bytes, &head, reading.sheet.as_deref())?;
        let is_guess = book.sheets.len() > 1 && reading.sheet.is_none();
        (reading.encoding, reading.delimiter, reading.sheet) = (None, None, Some(book.sheet.clone()));
        let (table, mut summary) = read_source(name, &mut book, None, reading)?;
        summary.notes.extend(is_guess.then(|| TableNote::OtherSheets { file: name.into(), sheet: book.sheet }));
        summary.sheets = book.sheets;
        Ok((table, summary))
    } else {
        let mut text = Text::open(name, bytes, &head, size <= HEAD_BYTES, &reading)?;
        reading.encoding = Some(text.encoding.name().to_lowercase());
        (reading.delimiter, reading.sheet) = (Some(text.delimiter), None);
        // Padding and two-byte characters take room in the file, and none in the cells.
        let content = head
            .iter()
            .filter(|byte| !b"\0\"\r".contains(byte) && (**byte != b' ' || text.delimiter != Delimiter::Spaces));
        let content = size * content.count() as u64 / head.len() as u64;
        read_source(name, &mut text, Some(content), reading)
    }
}

/// The rows of each sheet as text, for small tables with rules of their own. A text file is one sheet.
pub fn read_cells(name: &str, bytes: impl Read + Seek) -> Result<Vec<Vec<Row>>> {
    let (bytes, head, size) = open(name, bytes)?;
    if !is_workbook(&head) {
        return Ok(vec![
            Text::open(name, bytes, &head, size <= HEAD_BYTES, &Reading::default())?.first_rows(usize::MAX)?,
        ]);
    }
    let mut book = Workbook::open(name, bytes, &head, None)?;
    let sheets = book.sheets.clone();
    let rows = |sheet| {
        book.sheet = sheet;
        book.first_rows(usize::MAX)
    };
    sheets.into_iter().map(rows).collect()
}

/// The file, its first bytes and its size.
fn open<R: Read + Seek>(name: &str, mut bytes: R) -> Result<(BufReader<R>, Vec<u8>, u64)> {
    let damaged = |_| Error::DamagedFile { file: name.into() };
    let size = bytes.seek(SeekFrom::End(0)).map_err(damaged)?;
    bytes.rewind().map_err(damaged)?;
    let (mut bytes, mut head) = (BufReader::with_capacity(size.clamp(1, PIECE_BYTES) as usize, bytes), Vec::new());
    bytes.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(damaged)?;
    let limit = if is_workbook(&head) { WORKBOOK_BYTES } else { TABLE_BYTES };
    if head.is_empty() {
        Err(Error::EmptyFile { file: name.into() })
    } else if size > limit {
        Err(TableError::TableTooLarge { file: name.into(), limit }.into())
    } else {
        Ok((bytes, head, size))
    }
}

/// `content` is the size of a text file's cells and delimiters.
fn read_source(
    name: &str,
    source: &mut dyn Source,
    content: Option<u64>,
    mut reading: Reading,
) -> Result<(Table, TableSummary)> {
    let (file, is_header_sought) = (|| name.to_owned(), reading.header.is_none());

    let rows = source.first_rows(LAYOUT_ROWS + reading.header.unwrap_or(0).min(10_000) as usize)?;
    if let Some(columns) = rows.iter().map(|row| row.cells.len()).find(|&columns| columns > TABLE_COLUMNS) {
        return Err(TableError::TooManyColumns { file: file(), columns: columns as u32 }.into());
    }
    let layout = Layout::of(&rows, reading.header, content.is_none());
    // Unquoted decimal commas between commas make most rows longer than their header.
    if let Some(header) =
        layout.header.as_ref().filter(|header| reading.delimiter == Some(Delimiter::Comma) && header.cells.len() > 1)
    {
        let longer: Vec<&Row> =
            rows.iter().filter(|row| row.line > layout.top && row.used_width() > header.cells.len()).collect();
        if 2 * longer.len() >= rows.len() {
            return Err(Error::ExtraCells { file: file(), line: longer[0].line });
        }
    }
    let names = layout.names();
    let mut pass = read_rows(name, source, &layout, &names, content, &reading)?;

    let mut notes = Vec::new();
    infer::check_decimal(name, &pass.builders, &names, &reading)?;
    reading.decimal = infer::decimal(&pass.builders, &reading).or(Some(Decimal::Point));
    reading.dates = infer::dates(name, &mut pass.builders, &names, reading.dates, &mut notes)?;
    reading.header = Some(layout.header.as_ref().map_or(0, |header| header.line));
    pass.builders.iter_mut().zip(&names).for_each(|(builder, name)| infer::numbered_times(builder, name, &reading));
    infer::clocks(&mut pass.builders, &names);

    let Pass { skipped, shifted, short, .. } = pass;
    notes.extend((skipped.count > 0).then(|| TableNote::SkippedLines {
        file: file(),
        lines: skipped.count,
        line: skipped.first,
    }));
    notes.extend((shifted.count > 0).then(|| TableNote::ShiftedRows {
        file: file(),
        rows: shifted.count,
        line: shifted.first,
    }));
    notes.extend((short.count > 0).then(|| TableNote::ShortRows {
        file: file(),
        rows: short.count,
        line: short.first,
    }));
    let mut columns = Vec::new();
    for (index, (builder, name)) in pass.builders.into_iter().zip(names).enumerate() {
        let above = builder.above_limit as u32;
        let column = builder.finish(name, layout.unit(index));
        notes.extend(summary::notes(&column));
        notes.extend((above > 0).then(|| TableNote::AboveLimit { column: column.name.clone(), cells: above }));
        // Margins, spacers and trailing delimiters leave columns with neither a heading nor a cell.
        if layout.heading(index).is_some() || column.faults() > 0 || column.filled() > 0 {
            columns.push(column);
        }
    }
    if let Some(encoding) = reading.encoding.clone().filter(|_| columns.iter().any(is_garbled)) {
        notes.push(TableNote::Undecodable { file: file(), encoding });
    }
    let mut table = Table::from_columns(name, columns);
    table.lacks_header = layout.header.is_none() && is_header_sought;
    let columns = table.columns.iter().map(summarise).collect();
    let summary = TableSummary { rows: table.rows(), columns, reading, sheets: Vec::new(), notes };
    Ok((table, summary))
}

fn read_rows(
    name: &str,
    source: &mut dyn Source,
    layout: &Layout,
    names: &[String],
    content: Option<u64>,
    reading: &Reading,
) -> Result<Pass> {
    let first_formats = vec![ColumnFormat { kind: ColumnKind::Number, decimal: Decimal::Point }; layout.width];
    let sample =
        Pass::run(name, source, layout, &first_formats, 0, (SAMPLE_CELLS / layout.width.max(1)).max(LAYOUT_ROWS))?;
    if sample.rows == 0 {
        return Err(TableError::NoRows { file: name.into() }.into());
    }
    let expected = content.map_or(0, |content| content * sample.rows as u64 / sample.bytes.max(1));
    let cells = expected * layout.width as u64;
    // The estimate gets some room, and the pass itself stops at the true limit.
    if cells > TABLE_CELLS + TABLE_CELLS / 10 {
        return Err(TableError::TooManyCells { file: name.into(), cells }.into());
    }
    let mut formats = infer::formats(&sample.builders, names, reading);
    let mut pass = Pass::run(name, source, layout, &formats, (expected + expected / 32) as usize, usize::MAX)?;
    // A column that turns out to be numbers shows its decimal mark only on the pass after.
    for _ in 0..2 {
        formats = infer::formats(&pass.builders, names, reading);
        if pass.builders.iter().zip(&formats).all(|(builder, &format)| infer::fits(builder, format)) {
            break;
        }
        pass.builders.clear();
        pass = Pass::run(name, source, layout, &formats, pass.rows, usize::MAX)?;
    }
    Ok(pass)
}

fn is_garbled(column: &Column) -> bool {
    let names = if let Values::Text { names, .. } = &column.values { &names[..] } else { &[] };
    names.iter().chain([&column.name]).chain(&column.unit).any(|text| text.contains(char::REPLACEMENT_CHARACTER))
}
