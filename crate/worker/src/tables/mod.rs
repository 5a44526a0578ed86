//! Parses tables, and answers the requests that every study of tables shares.

mod cache;
mod classify;

use std::rc::Rc;

use emberlens_protocol::request::TableSource;
use emberlens_protocol::request::tables::{AnyRequest, Classify, Summarise, Survey};
use emberlens_protocol::{self as protocol, DataKind, Reading, Result, TableSummary};
use emberlens_studies::choice;
use emberlens_tables::{Table, select};

use crate::blob::BlobReader;
use crate::dispatch::{Answer, Caller, Handler};
use crate::file::File;

pub fn parse(file: &File, reading: &Reading) -> Result<(Table, TableSummary)> {
    emberlens_tables::read(file.name, BlobReader::new(file.blob), reading)
}

/// For training, which needs the memory that the cache would take.
pub fn parse_all(tables: &[TableSource]) -> Result<Vec<Table>> {
    tables.iter().map(|table| Ok(parse(&table.into(), &table.info.reading)?.0)).collect()
}

/// Parses only the tables that are not in the cache.
pub fn load_all(tables: &[TableSource]) -> Result<Vec<Table>> {
    tables.iter().map(|table| Ok(Rc::unwrap_or_clone(cache::get_or_parse(table)?).0)).collect()
}

pub fn dispatch(request: AnyRequest, caller: Caller) -> Answer {
    match request {
        AnyRequest::Classify(request) => request.answer(caller),
        AnyRequest::Summarise(request) => request.answer(caller),
        AnyRequest::Survey(request) => request.answer(caller),
    }
}

impl Handler for Summarise {
    async fn handle(self, _: Caller) -> Result<TableSummary> {
        File::from(&self.table).check_present()?;
        Ok(cache::get_or_parse(&self.table)?.1.clone())
    }
}

impl Handler for Survey {
    async fn handle(self, _: Caller) -> Result<protocol::Survey> {
        Ok(select(load_all(&self.tables)?, choice(&self.recipe))?.survey)
    }
}

impl Handler for Classify {
    async fn handle(self, _: Caller) -> Result<DataKind> {
        classify::classify(&File::from(&self.table), self.with_pictures)
    }
}
