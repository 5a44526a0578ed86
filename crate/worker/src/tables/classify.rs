//! Guesses what a dropped table holds.

use emberlens_protocol::{ColumnKind, DataKind, DateOrder, Error, Reading, Result, TableSettings};
use emberlens_tables::{Choice, select};

use super::parse;
use crate::file::File;

/// With more rows than this, a number to predict suggests a log, not a laboratory's few results.
const MAX_LABORATORY_ROWS: usize = 300;

pub fn classify(file: &File, with_pictures: bool) -> Result<DataKind> {
    // The Data step asks about doubtful dates, and either order suggests the same study.
    let (table, _) = parse(file, &Reading::default())
        .or_else(|_| parse(file, &Reading { dates: Some(DateOrder::DayFirst), ..Reading::default() }))?;
    let has = |column| table.find(column).is_some();
    if has("file") && has("spot") && has("frame") {
        return Ok(DataKind::PicturesWithBoxes);
    }
    if with_pictures || has("file") {
        let is_of_labels = has("label") || table.columns.iter().all(|column| column.numbers().is_none());
        return Ok(if is_of_labels { DataKind::Pictures } else { DataKind::PicturesWithReadings });
    }
    // A list, such as of the tags' names, says nothing of the study.
    if table.columns.len() < 3 && table.times().is_none() {
        return Err(Error::UnknownFormat { file: file.name.into() });
    }
    if table.rows() <= MAX_LABORATORY_ROWS {
        return Ok(DataKind::LabResults);
    }
    // A value that is held from row to row belongs to a log, however few times it was measured.
    let settings = TableSettings { keep_held: true, ..TableSettings::default() };
    let survey =
        select(vec![table], Choice { target: None, inputs: None, settings: &settings, numeric_target: false })?.survey;
    let target = survey.columns.iter().find(|column| column.name == survey.target);
    let is_class = target.is_some_and(|target| target.kind == ColumnKind::Text || !target.categories.is_empty());
    Ok(if is_class || survey.usable_rows <= MAX_LABORATORY_ROWS { DataKind::LabResults } else { DataKind::ProcessLog })
}
