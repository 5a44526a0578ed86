//! The table of boxes: `file`, `spot`, `frame`, `x`, `y`, `width` and `height`.

use emberlens_protocol::spot::{self, KeyFrame, Rectangle};
use emberlens_protocol::{Error, LabelRow, Result};
use emberlens_tables::{Row, number, unguarded};

use crate::label_table::column;

pub fn read(name: &str, header: &Row, rows: &[Row]) -> Result<Vec<LabelRow>> {
    let place = |heading: &str| {
        column(header, heading).ok_or_else(|| Error::MissingColumn { file: name.into(), column: heading.into() })
    };
    let mut labels = Vec::new();
    for row in rows.iter().filter(|row| row.cells != header.cells) {
        let Some(file) = row.cell(place("file")?) else { continue };
        if row.cells.iter().skip(header.cells.len()).any(|cell| !cell.is_empty()) {
            return Err(Error::ExtraCells { file: name.into(), line: row.line });
        }
        let text = |heading| Some(unguarded(row.cell(column(header, heading)?)?).to_owned());
        let value = |heading: &str, fits: fn(f64) -> bool| {
            let cell = row.cell(place(heading)?).unwrap_or_default();
            let (file, column, value) = (name.into(), heading.into(), cell.into());
            let bad = Error::Spot(spot::Error::BadBox { file, line: row.line, column, value });
            number(cell).filter(|&value| value.abs() < 1e9 && fits(value)).ok_or(bad)
        };
        // A row with nothing but its file says that the video is normal.
        let key = if ["frame", "x", "width"].into_iter().any(|heading| text(heading).is_some()) {
            let frame = value("frame", |frame| frame >= 0.0 && frame.fract() == 0.0)? as u32;
            let [x, y] = [value("x", |_| true)? as f32, value("y", |_| true)? as f32];
            let [width, height] = ["width", "height"].map(|side| value(side, |length| length > 0.0));
            let bounds = Rectangle { x, y, width: width? as f32, height: height? as f32 };
            Some(KeyFrame { spot: text("spot").unwrap_or("1".into()), frame, bounds })
        } else {
            None
        };
        labels.push(LabelRow { file: unguarded(file).into(), group: text("group"), key, ..LabelRow::default() });
    }
    Ok(labels)
}
