//! The emission-risk study's requests.

use emberlens_protocol::request::OutputFile;
use emberlens_protocol::request::risk::{self as request, PredictionFile};
use emberlens_protocol::risk::{LevelPreview, Predictions, Review};
use emberlens_protocol::{Recipe, Result, TableFile};
use web_sys::Blob;

use crate::js::join_blobs;
use crate::{Control, Model, NamedBlob, TableSource, assets, transport};

fn as_csv(table: Blob) -> Blob {
    join_blobs([table], "text/csv")
}

fn virtual_rows(OutputFile(table): OutputFile) -> NamedBlob {
    NamedBlob { name: "virtual-rows.csv".into(), blob: as_csv(table) }
}

/// Samples of the simulated incinerator.
pub async fn simulate(seed: u32, rows: u32) -> Result<TableSource> {
    let blob = as_csv(transport::ask(request::Simulate { seed, rows }).await?.0);
    let name = format!("simulated-incinerator-{seed}.csv");
    Ok(TableSource::new(TableFile { name, digest: seed.into(), simulated: true, ..TableFile::default() }, blob))
}

/// Fisher's Iris measurements.
pub async fn benchmark() -> Result<TableSource> {
    let info = TableFile { name: "iris.csv".into(), ..TableFile::default() };
    Ok(TableSource::new(info, assets::blob("iris.csv").await?))
}

pub async fn plan(tables: &[TableSource], recipe: &Recipe, control: &Control) -> Result<LevelPreview> {
    control
        .guard(transport::ask_table_worker(request::PreviewLevels { tables: tables.to_vec(), recipe: recipe.clone() }))
        .await
}

pub async fn predict(model: &Model, tables: &[TableSource], control: &Control) -> Result<Predictions> {
    control
        .guard(transport::ask_table_worker(request::Predict { model: model.file.clone(), tables: tables.to_vec() }))
        .await
}

/// The first `shown` predictions, and a CSV file of them all.
pub async fn predict_to_csv(
    model: &Model,
    tables: &[TableSource],
    shown: u32,
    control: &Control,
) -> Result<(Predictions, Blob)> {
    let request = request::PredictToCsv { model: model.file.clone(), tables: tables.to_vec(), shown };
    let PredictionFile { preview, csv } = control.guard(transport::ask_table_worker(request)).await?;
    Ok((preview, as_csv(csv)))
}

/// `tables` are those that the model was trained on. A review trains, so it must not hold up the table worker.
pub async fn review(model: &Model, tables: &[TableSource], review: Review, control: &Control) -> Result<Model> {
    let request = request::Review { model: model.file.clone(), tables: tables.to_vec(), review };
    control.guard(transport::ask(request)).await.map(Model::from)
}

pub async fn with_warning(model: &Model, threshold: f64) -> Result<Model> {
    transport::ask(request::SetWarning { model: model.file.clone(), threshold }).await.map(Model::from)
}

/// The set of virtual rows that is under review.
pub async fn reviewed_rows(model: &Model) -> Result<NamedBlob> {
    transport::ask(request::ExportReviewedRows { model: model.file.clone() }).await.map(virtual_rows)
}

pub async fn generate(model: &Model, class: String, count: u32) -> Result<NamedBlob> {
    transport::ask(request::GenerateRows { model: model.file.clone(), class, count }).await.map(virtual_rows)
}
