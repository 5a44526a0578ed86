//! The soft-sensor study's own requests.

use emberlens_examples::{boiler, radicals};
use emberlens_protocol::sensor::{self, Example, Request};
use emberlens_protocol::{Reply, Result, SourceInfo, TableFile};
use emberlens_studies::Material;
use emberlens_studies::soft_sensor::{Model, plan};
use web_sys::Blob;

use crate::host::WorkerHost;
use crate::requests::{model_bytes, read_samples};
use crate::{blob, tables};

/// Samples at each fuel rate: few enough for the example to be read in seconds.
const MOMENTS: u32 = 24;
const LATER_MOMENTS: u32 = 3;

fn material(sources: &[SourceInfo], tables: &[TableFile], blobs: &[Blob]) -> Result<Material> {
    Ok(Material { samples: read_samples(sources, blobs)?, tables: tables::read_all(tables, &blobs[sources.len()..])? })
}

pub async fn answer(id: u32, request: Request, blobs: &[Blob], returned: &mut Vec<Blob>) -> Result<Reply> {
    Ok(Reply::Sensor(match request {
        Request::Plan { sources, tables, recipe } => {
            let material = material(&sources, &tables, blobs)?;
            sensor::Reply::Plan(Box::new(plan(sources, material, &recipe)?))
        }
        Request::Assess { sources, tables, start } => {
            let (model, host) = (Model::read(&model_bytes(&blobs[0])?)?, WorkerHost::new(id, Vec::new()).await?);
            let material = material(&sources, &tables, &blobs[1..])?;
            let simulated = tables.iter().any(|table| table.simulated);
            let assessment = model.assess(&host, sources, material, start).await?;
            sensor::Reply::Assessment(Box::new(sensor::Assessment { simulated, ..assessment }))
        }
        Request::Simulate { example, later } => {
            let files = match (example, later) {
                (Example::Radicals, false) => radicals::files(0, MOMENTS),
                (Example::Radicals, true) => radicals::files(1, LATER_MOMENTS),
                (Example::Boiler, false) => vec![boiler::file(0, 0..boiler::DAYS)],
                (Example::Boiler, true) => vec![boiler::file(0, boiler::DAYS..boiler::DAYS + 1)],
            };
            returned.extend(files.iter().map(|(_, bytes)| blob::from_bytes(bytes)));
            sensor::Reply::Files(files.into_iter().map(|(name, _)| name).collect())
        }
    }))
}
