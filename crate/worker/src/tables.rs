//! Tables from Blobs.

use emberlens_protocol::{
    ColumnKind, DateOrder, Error, Reading, Recipe, Result, Study, Survey, TableFile, TableSettings, TableSummary,
};
use emberlens_studies::choice;
use emberlens_tables::{Table, select};
use web_sys::Blob;

use crate::blob::BlobReader;

/// With more rows than this, a number to predict suggests a log, not a laboratory's few results.
const MOST_LABORATORY_ROWS: usize = 300;

pub fn read(name: &str, blob: &Blob, reading: &Reading) -> Result<(Table, TableSummary)> {
    emberlens_tables::read(name, BlobReader::new(blob), reading)
}

pub fn read_all(files: &[TableFile], blobs: &[Blob]) -> Result<Vec<Table>> {
    files.iter().zip(blobs).map(|(file, blob)| Ok(read(&file.name, blob, &file.reading)?.0)).collect()
}

pub fn survey(tables: Vec<Table>, recipe: &Recipe) -> Result<Survey> {
    Ok(select(tables, choice(recipe))?.survey)
}

pub fn suggest(name: &str, blob: &Blob, with_pictures: bool) -> Result<Study> {
    // The Data step asks about doubtful dates, and either order suggests the same study.
    let (table, _) = read(name, blob, &Reading::default())
        .or_else(|_| read(name, blob, &Reading { dates: Some(DateOrder::DayFirst), ..Reading::default() }))?;
    let has = |column| table.find(column).is_some();
    if has("file") && has("spot") && has("frame") {
        return Ok(Study::HotSpot);
    }
    if with_pictures || has("file") {
        let is_of_labels = has("label") || table.columns.iter().all(|column| column.numbers().is_none());
        return Ok(if is_of_labels { Study::FlameState } else { Study::SoftSensor });
    }
    // A list, such as of the tags' names, says nothing of the study.
    if table.columns.len() < 3 && table.times().is_none() {
        return Err(Error::UnknownFormat { file: name.into() });
    }
    if table.rows() <= MOST_LABORATORY_ROWS {
        return Ok(Study::EmissionRisk);
    }
    // A value that is held from row to row belongs to a log, however few times it was measured.
    let settings = TableSettings { keep_held: true, ..TableSettings::default() };
    let survey = survey(vec![table], &Recipe { study: Study::EmissionRisk, table: settings, ..Recipe::default() })?;
    let target = survey.columns.iter().find(|column| column.name == survey.target);
    let is_class = target.is_some_and(|target| target.kind == ColumnKind::Text || !target.categories.is_empty());
    Ok(if is_class || survey.usable_rows <= MOST_LABORATORY_ROWS { Study::EmissionRisk } else { Study::SoftSensor })
}
