//! Table files, and what workers find in them.

use emberlens_protocol::request::tables as request;
use emberlens_protocol::{DataKind, Recipe, Result, StudyId, Survey, TableSummary, is_litter};

use crate::{Control, NamedBlob, TableSource, transport};

/// A larger table is a log, without being read.
const MAX_CLASSIFIED_BYTES: f64 = 4e6;

pub async fn summarise(table: &TableSource, control: &Control) -> Result<TableSummary> {
    control.guard(transport::ask_table_worker(request::Summarise { table: table.clone() })).await
}

pub async fn survey(tables: &[TableSource], recipe: &Recipe, control: &Control) -> Result<Survey> {
    control
        .guard(transport::ask_table_worker(request::Survey { tables: tables.to_vec(), recipe: recipe.clone() }))
        .await
}

/// The study that dropped files are most likely for. It goes by their names and the smallest table, and only suggests.
pub async fn suggest(files: &[NamedBlob]) -> StudyId {
    StudyId::suggested_for(classify(files).await)
}

async fn classify(files: &[NamedBlob]) -> DataKind {
    let is_table = |file: &&NamedBlob| {
        let extension = file.name.rsplit('.').next().unwrap_or_default().to_lowercase();
        ["csv", "tsv", "txt", "dat", "data", "prn", "xls", "xlsx", "xlsm"].contains(&extension.as_str())
    };
    let (mut tables, others): (Vec<_>, Vec<_>) = files.iter().filter(|file| !is_litter(&file.name)).partition(is_table);
    let with_pictures = !others.is_empty();
    tables.sort_by_key(|table| table.blob.size() as u64);
    // The smallest may be only a page of notes.
    for table in tables.iter().copied().take(3) {
        if table.blob.size() > MAX_CLASSIFIED_BYTES {
            return DataKind::ProcessLog;
        }
        if let Ok(kind) = transport::ask(request::Classify { table: table.clone(), with_pictures }).await {
            return kind;
        }
    }
    if with_pictures || tables.is_empty() { DataKind::Pictures } else { DataKind::ProcessLog }
}
