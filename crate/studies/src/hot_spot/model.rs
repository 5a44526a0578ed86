//! A trained model, and its file.

use emberlens_data::shell::Reference;
use emberlens_neural::crnn::{Body, Design, Weights};
use emberlens_onnx::Graph;
use emberlens_protocol::spot::{Report, Settings};
use emberlens_protocol::{Error, Result, StudyId, TrainedModel};
use serde::{Deserialize, Serialize};

use super::live::LiveDetector;
use super::preset::SpotPreset;
use super::scores::{scores, test_score};
use crate::StudyModel;
use crate::live::LiveModel;
use crate::model_file::{self, ModelFile};

const WEIGHTS: &str = "crnn.safetensors";
const REFERENCES: &str = "references.postcard";

#[derive(Clone)]
pub struct Model {
    pub report: Report,
    pub(super) weights: Weights,
    /// Of the training videos that began healthy.
    pub(super) references: Vec<Reference>,
}

#[derive(Serialize, Deserialize)]
struct Description {
    report: Report,
}

impl StudyModel for Model {
    const STUDY: StudyId = StudyId::HotSpot;

    fn from_file(file: &ModelFile) -> Result<Self> {
        let Description { report } = file.description()?;
        let design = Design { architecture: SpotPreset::of(&report.recipe).architecture, body: Body::Both };
        let weights = Weights::from_safetensors(design, file.part(WEIGHTS).ok_or(Error::DamagedModel)?)?;
        let references = file.part(REFERENCES).and_then(|bytes| postcard::from_bytes::<Vec<Reference>>(bytes).ok());
        let is_sound =
            |references: &Vec<Reference>| references.iter().all(Reference::is_whole) && report.recipe.check().is_ok();
        Ok(Self { references: references.filter(is_sound).ok_or(Error::DamagedModel)?, report, weights })
    }

    fn into_trained(self) -> TrainedModel {
        let references = postcard::to_stdvec(&self.references).expect("references serialise");
        let parts = [(WEIGHTS.into(), self.weights.to_safetensors()), (REFERENCES.into(), references)];
        let description = Description { report: self.report };
        let file = model_file::write(Self::STUDY, &description, parts);
        TrainedModel { report: description.report.into(), file }
    }

    fn into_report(self) -> emberlens_protocol::Report {
        self.report.into()
    }

    fn export<'g>(&'g self, graph: &'g Graph, _: &[u8]) -> Result<()> {
        self.onnx(graph)
    }

    fn into_live(self, marked: Settings) -> Result<Box<dyn LiveModel>> {
        Ok(Box::new(LiveDetector::new(self.with_marks(marked)?)))
    }
}

impl Model {
    /// A shell or a reference window in `marked` takes the place of its own.
    pub fn with_marks(mut self, marked: Settings) -> Result<Self> {
        let own = &mut self.report.recipe.spot;
        (own.shell, own.reference_seconds) =
            (marked.shell.or(own.shell), marked.reference_seconds.or(own.reference_seconds));
        self.report.recipe.check().map(|()| self)
    }

    /// Scores the held-out frames again.
    pub fn with_threshold(mut self, threshold: f64) -> Self {
        let report = &mut self.report;
        (report.test, report.scores) = (test_score(&report.videos, threshold), scores(&report.videos, threshold));
        (report.threshold, report.recipe.spot.threshold) = (threshold, Some(threshold));
        self
    }
}
