//! The emission-risk study's own requests.

use emberlens_examples::incinerator;
use emberlens_protocol::risk::{self, Request};
use emberlens_protocol::{Reply, Result};
use emberlens_studies::emission_risk::{self, Model};
use web_sys::Blob;

use crate::host::WorkerHost;
use crate::requests::model_bytes;
use crate::{blob, tables};

pub async fn answer(id: u32, request: Request, blobs: &[Blob], returned: &mut Vec<Blob>) -> Result<Reply> {
    let model = || Model::read(&model_bytes(&blobs[0])?);
    let mut give = |table: String| {
        returned.push(blob::from_bytes(table.as_bytes()));
        Ok(Reply::Done)
    };
    Ok(Reply::Risk(match request {
        Request::Simulate { seed, rows } => return give(incinerator::table(seed, rows)),
        Request::VirtualRows(None) => return give(model()?.reviewed_rows()?),
        Request::VirtualRows(Some((class, count))) => return give(model()?.generate(&class, count).await?),
        Request::Plan { tables, recipe } => {
            risk::Reply::Plan(Box::new(emission_risk::plan(tables::read_all(&tables, blobs)?, &recipe)?))
        }
        Request::Predict { tables, shown } => {
            let model = model()?;
            let mut predictions = model.predict(tables::read_all(&tables, &blobs[1..])?)?;
            if let Some(shown) = shown {
                give(model.prediction_table(&tables, &predictions.rows))?;
                predictions.rows.truncate(shown as usize);
            }
            risk::Reply::Predictions(predictions)
        }
        Request::Review { tables, review } => {
            let (host, tables) = (WorkerHost::new(id, Vec::new()).await?, tables::read_all(&tables, &blobs[1..])?);
            risk::Reply::Model(Box::new(emission_risk::review(&host, model()?, tables, review).await?.into_trained()))
        }
        Request::SetWarning(threshold) => {
            let mut model = model()?;
            model.report.warning = threshold;
            risk::Reply::Model(Box::new(model.into_trained()))
        }
    }))
}
