use std::rc::Rc;

use emberlens_protocol::{Backend, FeatureNetwork, Prediction, Reply, Report, Request, Result, TrainedModel};
use futures::TryStreamExt;
use web_sys::Blob;

use crate::import::across_workers;
use crate::source::blob_of;
use crate::worker::{self, Worker, unexpected};
use crate::{Control, Dropped, RunOptions, Source, assets, default_workers};

/// Workers read the file afresh for each request, so a model holds none.
#[derive(Clone)]
pub struct Model {
    pub report: Rc<Report>,
    pub file: Blob,
}

impl From<TrainedModel> for Model {
    fn from(trained: TrainedModel) -> Self {
        Self { report: Rc::new(trained.report), file: blob_of(&trained.file, "application/octet-stream") }
    }
}

impl Model {
    pub async fn load(file: Blob) -> Result<Self> {
        match worker::ask(&Request::ReadModel, std::slice::from_ref(&file), None).await?.0 {
            Reply::Report(report) => Ok(Self { report: Rc::new(report), file }),
            other => Err(unexpected(other)),
        }
    }

    /// Whether both are copies of one loaded model, wherever their files now lie.
    pub fn is_same_as(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.report, &other.report)
    }

    /// With its preprocessing inside.
    pub async fn onnx(&self) -> Result<Blob> {
        let reads_mobilenet = match &*self.report {
            Report::FlameState(_) => true,
            Report::SoftSensor(report) => report.sampling.is_some(),
            Report::EmissionRisk(_) | Report::HotSpot(_) => false,
        };
        let mut blobs = vec![self.file.clone()];
        if reads_mobilenet {
            blobs.push(assets::blob(FeatureNetwork::Mobilenet.asset()).await?);
        }
        let (reply, mut files) = worker::ask(&Request::Onnx, &blobs, None).await?;
        files.pop().ok_or_else(|| unexpected(reply))
    }

    /// Flame states. The sources must have been imported under the report's sampling. It runs on the CPU unless WebGPU is asked
    /// for, since starting a GPU takes longer than predicting.
    pub async fn predict(
        &self,
        sources: &[Source],
        options: &RunOptions,
        control: &Control,
    ) -> Result<Vec<Vec<Prediction>>> {
        let work = async {
            let on_gpu = options.backend.is_some() && options.choose_backend().await? == Backend::Webgpu;
            let shares = if on_gpu { 1 } else { default_workers() as usize };
            let jobs = sources.chunks(sources.len().div_ceil(shares).max(1)).map(|sources| async move {
                let request = Request::Predict { sources: sources.iter().map(|source| source.info.clone()).collect() };
                let packs = sources.iter().map(|source| &source.pack);
                let blobs: Vec<Blob> = [&self.file].into_iter().chain(packs).cloned().collect();
                let (reply, _) = match on_gpu {
                    true => Worker::spawn(Backend::Webgpu).await?.ask(&request, &blobs).await?,
                    false => worker::ask(&request, &blobs, None).await?,
                };
                match reply {
                    Reply::Predictions(predictions) => Ok(predictions),
                    other => Err(unexpected(other)),
                }
            });
            across_workers(jobs).try_concat().await
        };
        control.guard(work).await
    }

    /// PNGs, named as generated.
    pub async fn generate(&self, class: &str, count: u32) -> Result<Vec<Dropped>> {
        let request = Request::Generate { class: class.into(), count };
        let stem = class.replace(|letter: char| !letter.is_alphanumeric(), "_");
        match worker::ask(&request, std::slice::from_ref(&self.file), None).await?.0 {
            Reply::Pictures(pictures) => Ok((1..)
                .zip(pictures)
                .map(|(number, png)| Dropped {
                    name: format!("generated-{stem}-{number:04}.png"),
                    blob: blob_of(&png, "image/png"),
                })
                .collect()),
            other => Err(unexpected(other)),
        }
    }
}
