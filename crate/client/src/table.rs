//! Table files, and what workers find in them.

use emberlens_protocol::{
    Inspection, Recipe, Reply, Request, Result, Study, Survey, TableFile, TableSummary, is_litter,
};
use web_sys::Blob;

use crate::worker::{self, unexpected};
use crate::{Control, Dropped};

/// A larger table is a log, without being read.
const SUGGESTING_BYTES: f64 = 4e6;

#[derive(Clone, PartialEq)]
pub struct TableSource {
    pub info: TableFile,
    pub blob: Blob,
}

impl TableSource {
    /// What a request says of the tables, and the Blobs that go with it.
    pub(crate) fn apart(tables: &[Self]) -> (Vec<TableFile>, Vec<Blob>) {
        tables.iter().map(|table| (table.info.clone(), table.blob.clone())).unzip()
    }
}

pub async fn summarise(table: &TableSource, control: &Control) -> Result<TableSummary> {
    let request = Request::Inspect { name: table.info.name.clone(), reading: table.info.reading.clone() };
    match control.guard(worker::ask(&request, std::slice::from_ref(&table.blob), None)).await?.0 {
        Reply::Inspection(Inspection::Table(summary)) => Ok(*summary),
        other => Err(unexpected(other)),
    }
}

pub async fn survey(tables: &[TableSource], recipe: &Recipe, control: &Control) -> Result<Survey> {
    let (tables, blobs) = TableSource::apart(tables);
    let request = Request::Survey { tables, recipe: Box::new(recipe.clone()) };
    match control.guard(worker::ask(&request, &blobs, None)).await?.0 {
        Reply::Survey(survey) => Ok(*survey),
        other => Err(unexpected(other)),
    }
}

/// The study that dropped files are most likely for. It goes by their names and the smallest table, and only suggests.
pub async fn suggest(files: &[Dropped]) -> Study {
    let is_table = |file: &&Dropped| {
        let extension = file.name.rsplit('.').next().unwrap_or_default().to_lowercase();
        ["csv", "tsv", "txt", "dat", "data", "prn", "xls", "xlsx", "xlsm"].contains(&extension.as_str())
    };
    let (mut tables, others): (Vec<_>, Vec<_>) = files.iter().filter(|file| !is_litter(&file.name)).partition(is_table);
    let with_pictures = !others.is_empty();
    tables.sort_by_key(|table| table.blob.size() as u64);
    // The smallest may be only a page of notes.
    for table in tables.iter().take(3) {
        if table.blob.size() > SUGGESTING_BYTES {
            return Study::SoftSensor;
        }
        let request = Request::Suggest { name: table.name.clone(), with_pictures };
        if let Ok((Reply::Study(study), _)) = worker::ask(&request, std::slice::from_ref(&table.blob), None).await {
            return study;
        }
    }
    if with_pictures || tables.is_empty() { Study::FlameState } else { Study::SoftSensor }
}
