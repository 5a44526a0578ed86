//! The soft-sensor study's requests.

use emberlens_protocol::request::sensor as request;
use emberlens_protocol::sensor::{Assessment, DataPreview, Example};
use emberlens_protocol::{Recipe, Result, StudyId};

use crate::source::frame_packs;
use crate::{Control, Destination, ImportEvent, Model, Source, TableSource, import, transport};

/// Imports a simulator's files. `later` ones are new to a model that learned from the others.
pub async fn simulate(
    example: Example,
    later: bool,
    destination: Destination,
    control: &Control,
    on: impl Fn(ImportEvent),
) -> Result<()> {
    let files = control.guard(transport::ask(request::Simulate { example, later })).await?;
    let mark = |mut event| {
        if let ImportEvent::Table(table) = &mut event {
            table.info.simulated = true;
        }
        on(event);
    };
    import(files, StudyId::SoftSensor, destination, control, mark).await.map(drop)
}

pub async fn plan(
    sources: &[Source],
    tables: &[TableSource],
    recipe: &Recipe,
    control: &Control,
) -> Result<DataPreview> {
    let request = request::PreviewData { packs: frame_packs(sources), tables: tables.to_vec(), recipe: recipe.clone() };
    control.guard(transport::ask_table_worker(request)).await
}

/// `start` is the log's time at the first frame.
pub async fn assess(
    model: &Model,
    sources: &[Source],
    tables: &[TableSource],
    start: Option<f64>,
    control: &Control,
) -> Result<Assessment> {
    let request =
        request::Assess { model: model.file.clone(), packs: frame_packs(sources), tables: tables.to_vec(), start };
    control.guard(transport::ask_table_worker(request)).await
}
