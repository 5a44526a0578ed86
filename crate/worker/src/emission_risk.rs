//! The emission-risk study's own requests.

use emberlens_examples::incinerator;
use emberlens_protocol::request::OutputFile;
use emberlens_protocol::request::risk::{
    AnyRequest, ExportReviewedRows, GenerateRows, Predict, PredictToCsv, PredictionFile, PreviewLevels, Review,
    SetWarning, Simulate,
};
use emberlens_protocol::risk::{self, Predictions};
use emberlens_protocol::{Result, TrainedModel};
use emberlens_studies::StudyModel;
use emberlens_studies::emission_risk::{self, Model};
use web_sys::Blob;

use crate::dispatch::{Answer, Caller, Handler};
use crate::host::WorkerHost;
use crate::models::model_bytes;
use crate::{blob, tables};

fn read_model(file: &Blob) -> Result<Model> {
    Model::read(&model_bytes(file)?)
}

fn csv_file(table: String) -> OutputFile {
    OutputFile(blob::from_bytes(table.as_bytes()))
}

pub fn dispatch(request: AnyRequest, caller: Caller) -> Answer {
    match request {
        AnyRequest::Simulate(request) => request.answer(caller),
        AnyRequest::PreviewLevels(request) => request.answer(caller),
        AnyRequest::Predict(request) => request.answer(caller),
        AnyRequest::PredictToCsv(request) => request.answer(caller),
        AnyRequest::Review(request) => request.answer(caller),
        AnyRequest::SetWarning(request) => request.answer(caller),
        AnyRequest::ExportReviewedRows(request) => request.answer(caller),
        AnyRequest::GenerateRows(request) => request.answer(caller),
    }
}

impl Handler for Simulate {
    async fn handle(self, _: Caller) -> Result<OutputFile> {
        Ok(csv_file(incinerator::table(self.seed, self.rows)))
    }
}

impl Handler for PreviewLevels {
    async fn handle(self, _: Caller) -> Result<risk::LevelPreview> {
        emission_risk::plan(tables::load_all(&self.tables)?, &self.recipe)
    }
}

impl Handler for Predict {
    async fn handle(self, _: Caller) -> Result<Predictions> {
        read_model(&self.model)?.predict(tables::load_all(&self.tables)?)
    }
}

impl Handler for PredictToCsv {
    async fn handle(self, _: Caller) -> Result<PredictionFile> {
        let model = read_model(&self.model)?;
        let mut preview = model.predict(tables::load_all(&self.tables)?)?;
        let files = Vec::from_iter(self.tables.into_iter().map(|table| table.info));
        let csv = blob::from_bytes(model.prediction_table(&files, &preview.rows).as_bytes());
        preview.rows.truncate(self.shown as usize);
        Ok(PredictionFile { preview, csv })
    }
}

impl Handler for Review {
    async fn handle(self, caller: Caller) -> Result<TrainedModel> {
        let (host, training) = (WorkerHost::new(caller, Vec::new()).await?, tables::parse_all(&self.tables)?);
        Ok(emission_risk::review(&host, read_model(&self.model)?, training, self.review).await?.into_trained())
    }
}

impl Handler for SetWarning {
    async fn handle(self, _: Caller) -> Result<TrainedModel> {
        let mut model = read_model(&self.model)?;
        model.report.warning = self.threshold;
        Ok(model.into_trained())
    }
}

impl Handler for ExportReviewedRows {
    async fn handle(self, _: Caller) -> Result<OutputFile> {
        read_model(&self.model)?.reviewed_rows().map(csv_file)
    }
}

impl Handler for GenerateRows {
    async fn handle(self, _: Caller) -> Result<OutputFile> {
        read_model(&self.model)?.generate(&self.class, self.count).await.map(csv_file)
    }
}
