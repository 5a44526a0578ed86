//! The soft-sensor study's own requests.

use emberlens_examples::{boiler, radicals};
use emberlens_protocol::request::sensor::{AnyRequest, Assess, PreviewData, Simulate};
use emberlens_protocol::request::{FramePack, NamedBlob, TableSource};
use emberlens_protocol::sensor::{self, Assessment, Example};
use emberlens_protocol::{Result, SourceInfo};
use emberlens_studies::Material;
use emberlens_studies::StudyModel;
use emberlens_studies::soft_sensor::{Model, plan};

use crate::dispatch::{Answer, Caller, Handler};
use crate::host::WorkerHost;
use crate::models::model_bytes;
use crate::{blob, packs, tables};

/// Samples at each fuel rate: few enough for the example to be read in seconds.
const SAMPLES_PER_RATE: u32 = 24;
const LATER_SAMPLES_PER_RATE: u32 = 3;

fn read(packs: Vec<FramePack>, files: &[TableSource]) -> Result<(Vec<SourceInfo>, Material)> {
    let (sources, samples) = packs::read(packs)?;
    Ok((sources, Material { samples, tables: tables::load_all(files)?, ..Material::default() }))
}

pub fn dispatch(request: AnyRequest, caller: Caller) -> Answer {
    match request {
        AnyRequest::Simulate(request) => request.answer(caller),
        AnyRequest::PreviewData(request) => request.answer(caller),
        AnyRequest::Assess(request) => request.answer(caller),
    }
}

impl Handler for Simulate {
    async fn handle(self, _: Caller) -> Result<Vec<NamedBlob>> {
        let files = match (self.example, self.later) {
            (Example::Radicals, false) => radicals::files(0, SAMPLES_PER_RATE),
            (Example::Radicals, true) => radicals::files(1, LATER_SAMPLES_PER_RATE),
            (Example::Boiler, false) => vec![boiler::file(0, 0..boiler::DAYS)],
            (Example::Boiler, true) => vec![boiler::file(0, boiler::DAYS..boiler::DAYS + 1)],
        };
        Ok(files.into_iter().map(|(name, bytes)| NamedBlob { name, blob: blob::from_bytes(&bytes) }).collect())
    }
}

impl Handler for PreviewData {
    async fn handle(self, _: Caller) -> Result<sensor::DataPreview> {
        let (sources, material) = read(self.packs, &self.tables)?;
        plan(sources, material, &self.recipe)
    }
}

impl Handler for Assess {
    async fn handle(self, caller: Caller) -> Result<Assessment> {
        let (model, host) = (Model::read(&model_bytes(&self.model)?)?, WorkerHost::new(caller, Vec::new()).await?);
        let (sources, material) = read(self.packs, &self.tables)?;
        let simulated = self.tables.iter().any(|table| table.info.simulated);
        Ok(Assessment { simulated, ..model.assess(&host, sources, material, self.start).await? })
    }
}
