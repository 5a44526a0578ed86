//! The table of labels: `file`, `label`, and optionally `start`, `end` and `group`.

use std::io::Cursor;

use emberlens_protocol::{Error, LabelRow, Result};
use emberlens_tables::{Row, number, read_cells, unguarded};

/// A heading may carry a unit, as in `Start (s)`.
pub(crate) fn column(header: &Row, name: &str) -> Option<usize> {
    let heading = |cell: &str| cell.split(['(', '[']).next().unwrap_or_default().trim().to_lowercase();
    header.cells.iter().position(|cell| heading(cell) == name)
}

/// Any title lines lie above it.
fn header_index(rows: &[Row]) -> Option<usize> {
    rows.iter().position(|row| row.cells.len() > 1 && column(row, "file").is_some())
}

/// `12.5`, `12,5`, `1:30` or `1:02:03.5`.
fn seconds(cell: &str) -> Option<f64> {
    let parts: Vec<f64> = cell.split(':').map(number).collect::<Option<_>>()?;
    let is_time = parts.len() <= 3 && parts.iter().all(|part| part.is_sign_positive());
    is_time.then(|| parts.iter().fold(0.0, |total, part| 60.0 * total + part))
}

pub fn read(name: &str, bytes: &[u8]) -> Result<Vec<LabelRow>> {
    let missing = |column: &str| Error::MissingColumn { file: name.into(), column: column.into() };
    let text = |cell: &str| unguarded(cell).to_owned();
    let sheets = read_cells(name, Cursor::new(bytes))?;
    let (header, rows) =
        sheets.iter().find_map(|rows| rows[header_index(rows)?..].split_first()).ok_or(missing("file"))?;
    if column(header, "label").is_none() && column(header, "spot").or(column(header, "frame")).is_some() {
        return crate::shell::key_frames::read(name, header, rows);
    }
    if column(header, "label").or(column(header, "group")).is_none() {
        return Err(missing("label"));
    }
    let columns = ["file", "label", "start", "end", "group"].map(|name| column(header, name));
    let mut labels = Vec::new();
    // Tables pasted together repeat their header.
    for row in rows.iter().filter(|row| row.cells != header.cells) {
        let [Some(file), label, start, end, group] = columns.map(|column| row.cell(column?)) else { continue };
        let time = |column: &str, cell: Option<&str>, after: f64| {
            let bad = |cell: &str| Error::BadCell {
                file: name.into(),
                line: row.line,
                column: column.into(),
                value: cell.into(),
            };
            cell.map(|cell| seconds(cell).filter(|&time| time > after).ok_or_else(|| bad(cell))).transpose()
        };
        // An unquoted decimal comma, or a comma in a name, shifts every later cell.
        if row.cells.iter().skip(header.cells.len()).any(|cell| !cell.is_empty()) {
            return Err(Error::ExtraCells { file: name.into(), line: row.line });
        }
        let start = time("start", start, -1.0)?;
        let end = time("end", end, start.unwrap_or(0.0))?;
        labels.push(LabelRow {
            file: text(file),
            label: label.map(text),
            start,
            end,
            group: group.map(text),
            key: None,
        });
    }
    Ok(labels)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_saving_gives_the_same_rows() {
        let clean = "file,label,start,end\n一号炉.mp4,燃烧线正常,1.5,90\nb.mp4,=后移,,\n";
        let expected = read("a", clean.as_bytes()).unwrap();
        assert_eq!((expected.len(), expected[0].start, expected[0].end), (2, Some(1.5), Some(90.0)));
        let utf16: Vec<u8> =
            format!("\u{feff}{}", clean.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
        let variants = [
            format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(),
            clean.replace('\n', "\r").into_bytes(),
            encoding_rs::GBK.encode(clean).0.into_owned(),
            utf16,
            "Labels, March\n\nEnd (s);Start (s); Label;File\n1:30;1,5;\"燃烧线正常\";一号炉.mp4\n;;;\n;;'=后移;b.mp4"
                .into(),
        ];
        for variant in variants {
            assert_eq!(read("a", &variant).as_ref(), Ok(&expected));
        }
    }

    #[test]
    fn faults_name_their_place() {
        let cause = |table: &str| read("a", table.as_bytes()).unwrap_err();
        assert_eq!(cause("name,label\nx,y"), Error::MissingColumn { file: "a".into(), column: "file".into() });
        assert_eq!(cause("file,ratio\nx,1"), Error::MissingColumn { file: "a".into(), column: "label".into() });
        assert_eq!(cause("file,label,start,end\nx,y,1,5,9"), Error::ExtraCells { file: "a".into(), line: 2 });
        let backwards = Error::BadCell { file: "a".into(), line: 3, column: "end".into(), value: "2".into() };
        assert_eq!(cause("file,label,start,end\nx,y,0,1\nx,y,5,2"), backwards);
    }
}
