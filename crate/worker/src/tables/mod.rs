//! Parses tables, and answers the requests that every study of tables shares.

mod cache;

use std::rc::Rc;

use emberlens_protocol::request::tables::{AnyRequest, Suggest, Summarise, Survey};
use emberlens_protocol::request::{Message, TableSource};
use emberlens_protocol::{
    self as protocol, ColumnKind, DateOrder, Error, Reading, Recipe, Result, Study, TableSettings, TableSummary,
};
use emberlens_studies::choice;
use emberlens_tables::{Table, select};

use crate::blob::BlobReader;
use crate::dispatch::{Caller, Handler};
use crate::file::File;

/// With more rows than this, a number to predict suggests a log, not a laboratory's few results.
const MOST_LABORATORY_ROWS: usize = 300;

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

pub async fn dispatch(request: AnyRequest, caller: Caller) -> Result<Message> {
    match request {
        AnyRequest::Suggest(request) => request.reply(caller).await,
        AnyRequest::Summarise(request) => request.reply(caller).await,
        AnyRequest::Survey(request) => request.reply(caller).await,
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

impl Handler for Suggest {
    async fn handle(self, _: Caller) -> Result<Study> {
        suggest(&File::from(&self.table), self.with_pictures)
    }
}

fn suggest(file: &File, with_pictures: bool) -> Result<Study> {
    // The Data step asks about doubtful dates, and either order suggests the same study.
    let (table, _) = parse(file, &Reading::default())
        .or_else(|_| parse(file, &Reading { dates: Some(DateOrder::DayFirst), ..Reading::default() }))?;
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
        return Err(Error::UnknownFormat { file: file.name.into() });
    }
    if table.rows() <= MOST_LABORATORY_ROWS {
        return Ok(Study::EmissionRisk);
    }
    // A value that is held from row to row belongs to a log, however few times it was measured.
    let settings = TableSettings { keep_held: true, ..TableSettings::default() };
    let survey =
        select(vec![table], choice(&Recipe { study: Study::EmissionRisk, table: settings, ..Recipe::default() }))?
            .survey;
    let target = survey.columns.iter().find(|column| column.name == survey.target);
    let is_class = target.is_some_and(|target| target.kind == ColumnKind::Text || !target.categories.is_empty());
    Ok(if is_class || survey.usable_rows <= MOST_LABORATORY_ROWS { Study::EmissionRisk } else { Study::SoftSensor })
}
