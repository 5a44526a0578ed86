//! A model at work on live frames. `docs/monitor.md` describes it.

mod familiarity;
mod recent;

use emberlens_data::frame::Frame;
use emberlens_monitor::PictureCheck;
use emberlens_protocol::live::{self, Fault, Finding, Reading};
use emberlens_protocol::spot::{Rectangle, Settings};
use emberlens_protocol::{Crop, Error, Result, Sampling, Study};

pub use self::familiarity::Familiarity;
use self::recent::Recent;
use crate::flame_state::{self, Sample, write_record};
use crate::model_file::ModelFile;
use crate::{Host, hot_spot, soft_sensor};

const UNSUITED: Error = Error::Live(live::Error::UnsuitedModel);

/// A model that reads sampled frames.
enum Sampled {
    Flame(Box<flame_state::Model>),
    Sensor(Box<soft_sensor::Model>),
}

struct Pictures {
    model: Sampled,
    familiarity: Familiarity,
    sampling: Sampling,
    context: f64,
    recent: Recent,
}

enum Subject {
    Pictures(Box<Pictures>),
    Shell(Box<hot_spot::LiveDetector>),
}

pub struct Observer {
    subject: Subject,
    /// The model's own.
    crop: Crop,
    guard: PictureCheck,
    /// The feed's size and the watched part of it, under which the past was gathered.
    view: Option<([u32; 2], Crop)>,
}

impl Observer {
    /// Unless it watches a shell, its host's machine must hold MobileNet.
    pub fn new(file: &[u8], marked: Settings) -> Result<Self> {
        let pictures = |model, familiarity: Option<Familiarity>, sampling: Sampling, context| {
            let (familiarity, recent) = (familiarity.ok_or(UNSUITED)?, Recent::new(sampling, context));
            Ok((sampling.crop, Subject::Pictures(Box::new(Pictures { model, familiarity, sampling, context, recent }))))
        };
        let (crop, subject) = match ModelFile::open(file)?.study {
            Study::HotSpot => {
                let model = hot_spot::Model::read(file)?.with_marks(marked)?;
                Ok((model.report.recipe.spot.shell(), Subject::Shell(Box::new(hot_spot::LiveDetector::new(model)))))
            }
            Study::FlameState => {
                let mut model = Box::new(flame_state::Model::read(file)?);
                let (familiarity, sampling, context) = (model.familiarity.take(), model.report.sampling, model.context);
                pictures(Sampled::Flame(model), familiarity, sampling, context)
            }
            Study::SoftSensor => {
                let mut model = Box::new(soft_sensor::Model::read(file)?);
                let sampling = model.report.sampling.filter(|_| model.reads_one_camera()).ok_or(UNSUITED)?;
                let (familiarity, context) = (model.familiarity.take(), model.context);
                pictures(Sampled::Sensor(model), familiarity, sampling, context)
            }
            Study::EmissionRisk => Err(UNSUITED),
        }?;
        Ok(Self { subject, crop, guard: PictureCheck::default(), view: None })
    }

    pub fn watches_shell(&self) -> bool {
        matches!(self.subject, Subject::Shell(_))
    }

    /// The user sees a healthy shell, so a new reference is taken.
    pub fn vouch(&mut self) {
        if let Subject::Shell(detector) = &mut self.subject {
            detector.vouch();
        }
    }

    /// `area` is the part of the frame that is the camera's picture. Times must rise.
    pub async fn read(&mut self, host: &impl Host, time: f64, frame: &Frame, area: Crop) -> Reading {
        let (size, crop) = (frame.displayed_size().into(), self.crop.within(area));
        let is_new = self.view.replace((size, crop)) != Some((size, crop));
        let (outcome, doubted) = match &mut self.subject {
            Subject::Shell(detector) => {
                if is_new {
                    detector.aim(size, crop);
                }
                (detector.read(host.machine(), time, frame, &mut self.guard).await, detector.doubted())
            }
            Subject::Pictures(pictures) => {
                let mut record = Vec::new();
                write_record(host.machine(), frame, crop, &mut record).await;
                let sample = Sample::read_records(&record).remove(0);
                (pictures.read(host, time, sample, &mut self.guard, is_new).await, Vec::new())
            }
        };
        Reading { arrived: time, size, watched: Rectangle::of_crop(crop, size), doubted, outcome }
    }
}

impl Pictures {
    async fn read(
        &mut self,
        host: &impl Host,
        time: f64,
        sample: Sample,
        guard: &mut PictureCheck,
        is_new: bool,
    ) -> Result<Finding, Fault> {
        let known = || self.familiarity.knows(&sample).then_some(()).ok_or(Fault::Unfamiliar);
        let fitness = guard.check(time, sample.picture.rgb()).and_then(|()| known());
        // A picture that is not judged is no later picture's past either.
        if is_new {
            self.recent = Recent::new(self.sampling, self.context);
        }
        fitness?;
        let (source, samples) = self.recent.ending_with(time, sample);
        match &self.model {
            Sampled::Flame(model) => {
                let last = model.predict(host, &[source], vec![samples]).await.concat().pop();
                Ok(Finding::State(last.expect("each frame has a prediction").probabilities))
            }
            Sampled::Sensor(model) => model.estimate_last(host, source, samples).await.map(Finding::Value),
        }
    }
}
