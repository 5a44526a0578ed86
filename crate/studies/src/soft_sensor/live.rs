//! A model's estimate from one camera's latest frame.

use emberlens_protocol::SourceInfo;
use emberlens_protocol::live::{Fault, Finding, Value};
use emberlens_protocol::sensor::Evidence;

use super::Model;
use super::captures::Capture;
use super::frames::Frames;
use super::predictor::EvidenceModel;
use super::samples::Samples;
use crate::Host;
use crate::Sample;
use crate::live::SampleModel;

impl Model {
    fn image_model(&self) -> Option<&EvidenceModel> {
        self.predictor.evidence_models.iter().find(|evidence_model| evidence_model.evidence == Evidence::Images)
    }

    pub(crate) fn reads_one_camera(&self) -> bool {
        self.image_model().is_some() && self.report.bands.len() <= 1
    }
}

impl SampleModel for Model {
    async fn judge_last(&self, host: &dyn Host, source: SourceInfo, samples: Vec<Sample>) -> Result<Finding, Fault> {
        let (evidence_model, last) = (self.image_model().expect("it reads one camera"), [samples.len() - 1]);
        let captures = vec![Capture { name: String::new(), sources: vec![0], rows: Vec::new() }];
        let images = Frames::new(vec![source], vec![samples], (captures, self.report.bands.clone()), self.context);
        let samples = Samples { log: None, images: Some(images.into()) };
        let predicted =
            self.predictor.predict(host, std::slice::from_ref(&evidence_model.blend), (&samples, None), &last).await;
        let value = Some(self.predictor.in_units(predicted[0][0])).filter(|value| value.is_finite());
        let value = value.ok_or(Fault::Unfamiliar)?;
        let is_outside = !self.predictor.target.holds(value) || !self.predictor.outside(&samples, &last)[0].is_empty();
        Ok(Finding::Value(Value { value, half_width: evidence_model.interval.half_width(value, 0.0), is_outside }))
    }
}
