use std::rc::Rc;

use emberlens_protocol::request::flame::{Generate, Predict};
use emberlens_protocol::request::models::{ExportOnnx, ReadReport};
use emberlens_protocol::{Backend, FeatureNetwork, Png, Prediction, Report, Result, TrainedModel};
use futures::TryStreamExt;
use web_sys::Blob;

use crate::import::across_workers;
use crate::js::blob_of;
use crate::source::frame_packs;
use crate::transport::{self, Worker};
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
        Ok(Self { report: Rc::new(transport::ask(ReadReport { model: file.clone() }).await?), file })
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
        let mobilenet =
            if reads_mobilenet { Some(assets::blob(FeatureNetwork::Mobilenet.asset()).await?) } else { None };
        Ok(transport::ask(ExportOnnx { model: self.file.clone(), mobilenet }).await?.0)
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
                let request = Predict { model: self.file.clone(), packs: frame_packs(sources) };
                match on_gpu {
                    true => Worker::spawn(Backend::Webgpu).await?.ask(request).await,
                    false => transport::ask(request).await,
                }
            });
            across_workers(jobs).try_concat().await
        };
        control.guard(work).await
    }

    /// PNGs, named as generated.
    pub async fn generate(&self, class: &str, count: u32) -> Result<Vec<Dropped>> {
        let pictures = transport::ask(Generate { model: self.file.clone(), class: class.into(), count }).await?;
        let stem = class.replace(|letter: char| !letter.is_alphanumeric(), "_");
        let file = |(number, png): (u32, Png)| Dropped {
            name: format!("generated-{stem}-{number:04}.png"),
            blob: blob_of(&png, "image/png"),
        };
        Ok((1..).zip(pictures).map(file).collect())
    }
}
