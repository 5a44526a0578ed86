//! Imports a script's files all at once.

use std::cell::RefCell;

use emberlens_protocol::{Error, LabelRow, Result, Sampling, StudyId};
use wasm_bindgen::JsValue;

use super::arguments::{Options, files_of};
use crate::{Destination, ImportEvent, NamedBlob, Source, TableSource, apply_rows, import};

pub struct Imported {
    pub sources: Vec<Source>,
    pub tables: Vec<TableSource>,
    pub rows: Vec<LabelRow>,
    pub skipped: Vec<Error>,
}

/// What can be read is used. If that is nothing, the first file's cause is the error.
pub async fn import_all(
    files: Vec<NamedBlob>,
    study: StudyId,
    destination: Destination,
    options: &Options,
) -> Result<Imported> {
    let (sources, tables, skipped) = (RefCell::new(Vec::new()), RefCell::new(Vec::new()), RefCell::new(Vec::new()));
    let rows = import(files, study, destination, &options.control, |event| match event {
        ImportEvent::Source(source) => sources.borrow_mut().push(source),
        ImportEvent::Table(mut table) => {
            table.info.reading = options.reading.clone();
            tables.borrow_mut().push(table);
        }
        ImportEvent::Skipped(error) => skipped.borrow_mut().push(error),
        ImportEvent::Progress { fraction } => options.progress("import", (100.0 * fraction) as u32, 100),
        ImportEvent::Planned { .. } | ImportEvent::SetAside(_) => {}
    })
    .await?;
    let (sources, tables, skipped) = (sources.into_inner(), tables.into_inner(), skipped.into_inner());
    match skipped.first() {
        Some(cause) if sources.is_empty() && tables.is_empty() => Err(cause.clone()),
        _ => Ok(Imported { sources, tables, rows, skipped }),
    }
}

/// Imports the files and applies their label tables. Also returns the number of label rows whose file is absent.
pub async fn import_labelled(
    files: &JsValue,
    study: StudyId,
    sampling: Option<Sampling>,
    options: &Options,
) -> Result<(Imported, u32)> {
    let destination =
        sampling.map_or(Destination::New, |sampling| Destination::Set { sampling, has_video: true, frames: 0 });
    let Imported { mut sources, tables, rows, skipped } =
        import_all(files_of("files", files)?, study, destination, options).await?;
    let matched = apply_rows(&rows, sources.iter_mut().map(|source| &mut source.info));
    // Training on part of a table that was misread would give a wrong model, not a smaller one.
    if let Some(fault) = skipped.iter().find(|error| error.is_bad_label_row()).or(matched.problems.first()) {
        return Err(fault.clone());
    }
    Ok((Imported { sources, tables, rows, skipped }, matched.absent))
}
