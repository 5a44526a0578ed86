//! Runs a model over a video.

use emberlens_data::frame::Frame;
use emberlens_neural::ComputeDevice;
use emberlens_protocol::spot::{Survey, Verdict};
use emberlens_protocol::{Result, SourceInfo};

use super::detector::Detector;
use super::{Model, Surveyor};

pub struct Monitor {
    machine: ComputeDevice,
    surveyor: Surveyor,
    detector: Detector,
}

impl Monitor {
    /// `times` are the player's, one for each frame.
    pub fn new(machine: &ComputeDevice, mut model: Model, source: &SourceInfo, times: Vec<f64>) -> Self {
        let surveyor = Surveyor::new(source, &model.report.recipe, times, std::mem::take(&mut model.references));
        Self { machine: machine.clone(), detector: Detector::new(&model, surveyor.geometry), surveyor }
    }

    pub async fn watch(&mut self, frame: &Frame) -> Verdict {
        let (time, step) = self.surveyor.push(frame);
        self.detector.detect(&self.machine, time, step, self.surveyor.preparer.reference()).await
    }

    pub fn finish(self) -> Result<Survey> {
        self.surveyor.finish()
    }
}
