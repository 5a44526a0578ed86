//! Runs a model over a video.

use emberlens_data::frame::Frame;
use emberlens_neural::ComputeDevice;
use emberlens_protocol::spot::{FrameVerdict, Survey};
use emberlens_protocol::{Result, SourceInfo};

use super::detector::Detector;
use super::{Model, Surveyor};

pub struct Monitor {
    device: ComputeDevice,
    surveyor: Surveyor,
    detector: Detector,
}

impl Monitor {
    /// `times` are the player's, one for each frame.
    pub fn new(device: &ComputeDevice, mut model: Model, source: &SourceInfo, times: Vec<f64>) -> Self {
        let surveyor = Surveyor::new(source, &model.report.recipe, times, std::mem::take(&mut model.references));
        Self { device: device.clone(), detector: Detector::new(&model, surveyor.geometry), surveyor }
    }

    pub async fn watch(&mut self, frame: &Frame) -> FrameVerdict {
        let (time, step) = self.surveyor.push(frame);
        self.detector.detect(&self.device, time, step, self.surveyor.preprocessor.reference()).await
    }

    pub fn finish(self) -> Result<Survey> {
        self.surveyor.finish()
    }
}
