//! The table of labels: `file`, `label`, optionally `group`, and optionally a stretch or a frame for each row.

use std::io::Cursor;

use emberlens_protocol::{Error, Extent, LabelRow, Result};
use emberlens_tables::{Row, number, read_cells, unguarded};

/// A heading may carry a unit, as in `Start (s)`.
pub(crate) fn column(header: &Row, name: &str) -> Option<usize> {
    let heading = |cell: &str| cell.split(['(', '[']).next().unwrap_or_default().trim().to_lowercase();
    header.cells.iter().position(|cell| heading(cell) == name)
}

/// The column of a stretch's start or end: `names` alone, or with one of `units`, as in `start_time` or `Time from`.
fn bound_column(header: &Row, names: &[&str], units: &[&str]) -> Option<usize> {
    let letters =
        |cell: &str| cell.split(['(', '[']).next().unwrap_or_default().to_lowercase().replace([' ', '_', '-'], "");
    let spellings = names
        .iter()
        .flat_map(|name| units.iter().flat_map(move |unit| [format!("{name}{unit}"), format!("{unit}{name}")]));
    spellings.into_iter().find_map(|spelling| header.cells.iter().position(|cell| letters(cell) == spelling))
}

/// The columns that say which part of its file a row labels.
struct Place<'a> {
    file: &'a str,
    header: &'a Row,
    seconds: [Option<usize>; 2],
    frames: [Option<usize>; 2],
    time: Option<usize>,
    frame: Option<usize>,
}

impl<'a> Place<'a> {
    fn new(file: &'a str, header: &'a Row) -> Self {
        let bounds = |units: &[&str]| {
            [["start", "begin", "from", "first"], ["end", "stop", "to", "last"]]
                .map(|names| bound_column(header, &names, units))
        };
        Self {
            file,
            header,
            seconds: bounds(&["", "time", "s", "sec", "seconds"]),
            frames: bounds(&["frame"]),
            time: ["time", "seconds", "timestamp"].into_iter().find_map(|name| column(header, name)),
            frame: column(header, "frame"),
        }
    }

    /// The start, the end, and what they stand for.
    fn read(&self, row: &Row) -> Result<(Option<f64>, Option<f64>, Extent)> {
        let own_headings = ["start", "end"].map(|name| column(self.header, name));
        let value = |place: Option<usize>, is_allowed: &dyn Fn(f64) -> bool| {
            let Some((place, cell)) = place.and_then(|place| Some((place, row.cell(place)?))) else { return Ok(None) };
            let is_required = own_headings.contains(&Some(place));
            match seconds(cell) {
                Some(value) if is_allowed(value) => Ok(Some(value)),
                // A date says when a file was recorded, and is no place in it.
                None if !is_required && cell.matches(['-', '/', '.']).count() >= 2 => Ok(None),
                _ => {
                    let (column, value) = (self.header.cells[place].trim().to_lowercase(), cell.into());
                    Err(Error::BadCell { file: self.file.into(), line: row.line, column, value })
                }
            }
        };
        let in_seconds = if self.seconds == own_headings { Extent::Seconds } else { Extent::DistinctSeconds };
        for ([start, end], extent) in [(self.seconds, in_seconds), (self.frames, Extent::Frames)] {
            let start = value(start, &|_| true)?;
            let after = start.unwrap_or(0.0);
            let end = value(end, &|end| end > after || end == after && extent == Extent::Frames)?;
            if start.or(end).is_some() {
                return Ok((start, end, extent));
            }
        }
        // These headings also serve for remarks, so a cell that is no number is passed over.
        let point = |place: Option<usize>, extent| Some((Some(seconds(row.cell(place?)?)?), None, extent));
        Ok(point(self.time, Extent::FrameAtTime).or(point(self.frame, Extent::FrameByNumber)).unwrap_or_default())
    }
}

/// The header row, which may lie below title lines.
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
    let columns = ["file", "label", "group"].map(|name| column(header, name));
    let place = Place::new(name, header);
    let mut labels = Vec::new();
    // Tables pasted together repeat their header.
    for row in rows.iter().filter(|row| row.cells != header.cells) {
        let [Some(file), label, group] = columns.map(|column| row.cell(column?)) else { continue };
        // An unquoted decimal comma, or a comma in a name, shifts every later cell.
        if row.cells.iter().skip(header.cells.len()).any(|cell| !cell.is_empty()) {
            return Err(Error::ExtraCells { file: name.into(), line: row.line });
        }
        let (start, end, extent) = place.read(row)?;
        labels.push(LabelRow {
            file: text(file),
            label: label.map(text),
            start,
            end,
            group: group.map(text),
            key: None,
            extent,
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
    fn other_headings_give_stretches_or_frames() {
        let place = |table: &str| read("a", table.as_bytes()).map(|rows| (rows[0].start, rows[0].end, rows[0].extent));
        for bounds in ["start_time,end_time", "Start Time (s),End Time (s)", "from,to", "startSec,stopSec"] {
            assert_eq!(
                place(&format!("file,label,{bounds}\nx,y,1.5,0:04")),
                Ok((Some(1.5), Some(4.0), Extent::DistinctSeconds))
            );
        }
        assert_eq!(place("file,label,first_frame,last_frame\nx,y,7,7"), Ok((Some(7.0), Some(7.0), Extent::Frames)));
        assert_eq!(place("file,frame,time,label\nx,15,0.500,y"), Ok((Some(0.5), None, Extent::FrameAtTime)));
        assert_eq!(place("file,frame,label\nx,15,y"), Ok((Some(15.0), None, Extent::FrameByNumber)));
        for whole in ["file,frame,time,label\nx,,,y", "file,start_time,time,label\nx,2024-03-01 10:00,night,y"] {
            assert_eq!(place(whole), Ok((None, None, Extent::Seconds)));
        }
        assert!(matches!(place("file,label,start_time\nx,y,soon"), Err(Error::BadCell { line: 2, .. })));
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
