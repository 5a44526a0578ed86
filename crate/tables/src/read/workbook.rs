//! Excel workbooks, whose cells are handed on as text that can be read only one way.

use std::io::{Read, Seek};
use std::ops::ControlFlow;

use calamine::{Data, Reader, SheetVisible, Xls, XlsError, Xlsx, XlsxError};
use csv::ByteRecord;
use emberlens_protocol::{Error, Result, TABLE_COLUMNS, TableError};

use super::source::{Source, Visit};

const OLD_MAGIC: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";
/// The rows by which sheets are compared.
const SAMPLE_ROWS: usize = 200;

/// From a file's first kilobyte: whether it is XLSX, and not just any ZIP, or old XLS.
pub fn is_workbook(head: &[u8]) -> bool {
    let first_entry = head.get(30..).filter(|_| head.starts_with(b"PK\x03\x04")).unwrap_or_default();
    let is_office = ["[Content_Types].xml", "_rels/", "docProps/", "xl/"]
        .iter()
        .any(|part| first_entry.starts_with(part.as_bytes()));
    let is_other_office = ["word/", "ppt/"].iter().any(|part| memchr::memmem::find(head, part.as_bytes()).is_some());
    head.starts_with(OLD_MAGIC) || (is_office && !is_other_office)
}

enum Book<R> {
    New(Box<Xlsx<R>>),
    Old(Box<Xls<R>>),
}

pub struct Workbook<'a, R> {
    name: &'a str,
    book: Book<R>,
    /// Those that hold anything.
    pub sheets: Vec<String>,
    pub sheet: String,
}

impl<'a, R: Read + Seek> Workbook<'a, R> {
    /// Without a choice, opens the first visible sheet that is not small beside the others, as a cover sheet is.
    pub fn open(name: &'a str, mut bytes: R, head: &[u8], chosen: Option<&str>) -> Result<Self> {
        let is_old = head.starts_with(OLD_MAGIC);
        let (damaged, protected) = (
            || Error::DamagedFile { file: name.into() },
            || TableError::PasswordProtected { file: name.into() }.into(),
        );
        // An encrypted XLSX is wrapped in the container of the old format.
        if is_old && bytes.rewind().is_ok() && matches!(Xlsx::new(&mut bytes), Err(XlsxError::Password)) {
            return Err(protected());
        }
        bytes.rewind().map_err(|_| damaged())?;
        let book = match is_old {
            true => Book::Old(Box::new(
                Xls::new(bytes)
                    .map_err(|cause| if matches!(cause, XlsError::Password) { protected() } else { damaged() })?,
            )),
            false => Book::New(Box::new(Xlsx::new(bytes).map_err(|_| damaged())?)),
        };
        let listed = match &book {
            Book::New(book) => book.sheets_metadata().to_vec(),
            Book::Old(book) => book.sheets_metadata().to_vec(),
        };
        let (mut workbook, mut sizes) = (Workbook { name, book, sheets: Vec::new(), sheet: String::new() }, Vec::new());
        for sheet in listed.into_iter().filter(|sheet| sheet.typ == calamine::SheetType::WorkSheet) {
            workbook.sheet.clone_from(&sheet.name);
            let cells: usize = workbook.first_rows(SAMPLE_ROWS)?.iter().map(|row| row.filled().count()).sum();
            if cells > 0 {
                workbook.sheets.push(sheet.name);
                sizes.push(if sheet.visible == SheetVisible::Visible { cells } else { 0 });
            }
        }
        let largest = sizes.iter().max().ok_or_else(|| TableError::NoRows { file: name.into() })?;
        let index = match chosen {
            Some(chosen) => workbook.sheets.iter().position(|sheet| sheet == chosen).ok_or_else(|| {
                TableError::UnknownSheet { file: name.into(), sheet: chosen.into(), sheets: workbook.sheets.clone() }
            })?,
            None => sizes.iter().position(|size| 2 * size >= *largest).unwrap_or(0),
        };
        workbook.sheet = workbook.sheets[index].clone();
        Ok(workbook)
    }
}

impl<R: Read + Seek> Source for Workbook<'_, R> {
    fn scan(&mut self, visit: Visit) -> Result<()> {
        let damaged = || Error::DamagedFile { file: self.name.into() };
        match &mut self.book {
            // Cell by cell, since the size that a sheet declares may be wrong.
            Book::New(book) => {
                let mut cells = book.worksheet_cells_reader(&self.sheet).map_err(|_| damaged())?;
                let mut is_sound = true;
                let next = || cells.next_cell().inspect_err(|_| is_sound = false).ok().flatten();
                rows(
                    std::iter::from_fn(next).map(|cell| (cell.get_position(), cell.get_value().clone().into())),
                    visit,
                );
                is_sound.then_some(()).ok_or_else(damaged)
            }
            Book::Old(book) => {
                let range = book.worksheet_range(&self.sheet).map_err(|_| damaged())?;
                let (top, left) = range.start().unwrap_or_default();
                let cells = range.used_cells();
                rows(
                    cells.map(|(row, column, value)| ((top + row as u32, left + column as u32), value.clone())),
                    visit,
                );
                Ok(())
            }
        }
    }
}

fn rows(cells: impl Iterator<Item = ((u32, u32), Data)>, visit: Visit) {
    let (mut record, mut current) = (ByteRecord::new(), 0u32);
    for ((row, column), value) in cells {
        if row != current {
            if visit(current.saturating_add(1), &record) == ControlFlow::Break(()) {
                return;
            }
            record.clear();
            current = row;
        }
        if value != Data::Empty {
            (record.len()..TABLE_COLUMNS.min(column as usize)).for_each(|_| record.push_field(b""));
            record.push_field(text(value).as_bytes());
        }
    }
    let _ = visit(current.saturating_add(1), &record);
}

fn text(value: Data) -> String {
    match value {
        Data::Float(number) => {
            // A fourth decimal keeps 1.234 from being taken for a thousand.
            let text = number.to_string();
            if text.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3) { text + "0" } else { text }
        }
        Data::DateTime(time) if !(0.0..3e6).contains(&time.as_f64()) => time.as_f64().to_string(),
        Data::DateTime(time) => {
            let (year, month, day, hour, minute, second, millisecond) = time.to_ymd_hms_milli();
            let clock = format!("{hour:02}:{minute:02}:{second:02}.{millisecond:03}");
            let clock = clock.trim_end_matches(".000");
            match (time.as_f64() < 1.0, time.is_duration()) {
                (true, _) => clock.into(),
                (false, true) => format!("{}{}", (24.0 * time.as_f64().floor()) as u32 + u32::from(hour), &clock[2..]),
                (false, false) => format!("{year:04}-{month:02}-{day:02} {clock}"),
            }
        }
        Data::String(text) => text,
        other => other.to_string(),
    }
}
