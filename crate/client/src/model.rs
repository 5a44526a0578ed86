use std::rc::Rc;

use emberlens_protocol::request::models::{ExportOnnx, ReadReport};
use emberlens_protocol::{FeatureNetwork, Report, Result, TrainedModel};
use web_sys::Blob;

use crate::js::blob_of;
use crate::{assets, transport};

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

    /// The model as an ONNX file, including its preprocessing.
    pub async fn onnx(&self) -> Result<Blob> {
        let mobilenet = match self.report.sampling() {
            Some(_) => Some(assets::blob(FeatureNetwork::Mobilenet.asset()).await?),
            None => None,
        };
        Ok(transport::ask(ExportOnnx { model: self.file.clone(), mobilenet }).await?.0)
    }
}
