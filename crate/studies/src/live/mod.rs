//! A model at work on live frames. `docs/monitor.md` describes it.

mod familiarity;
mod on_samples;
mod recent;

use emberlens_data::frame::Frame;
use emberlens_monitor::PictureCheck;
use emberlens_protocol::live::{Fault, Finding, Reading};
use emberlens_protocol::spot::{Rectangle, Settings};
use emberlens_protocol::{Crop, MediaUse, Result};
use futures::future::LocalBoxFuture;

pub use self::familiarity::Familiarity;
pub(crate) use self::on_samples::{OnSamples, SampleModel};
use crate::model_file::ModelFile;
use crate::study::{Study, with_study};
use crate::{Host, StudyModel};

pub type Judging<'a> = LocalBoxFuture<'a, Result<Finding, Fault>>;

/// A model with what it remembers of a camera's past.
pub trait LiveModel {
    /// The part of the camera's picture that it watches.
    fn crop(&self) -> Crop;
    /// Forgets the past. It is called before the first frame, and whenever the feed's size or the watched part changes.
    fn start(&mut self, size: [u32; 2], crop: Crop);
    fn read<'a>(
        &'a mut self,
        host: &'a dyn Host,
        time: f64,
        frame: &'a Frame,
        check: &'a mut PictureCheck,
    ) -> Judging<'a>;

    /// The user has confirmed that the view is healthy.
    fn confirm_healthy(&mut self) {}

    /// The regions that it wants the user to look at.
    fn doubted(&self) -> Vec<Rectangle> {
        Vec::new()
    }
}

pub struct Observer {
    model: Box<dyn LiveModel>,
    pub media: MediaUse,
    check: PictureCheck,
    /// The feed's size and the watched part of it, under which the past was gathered.
    view: Option<([u32; 2], Crop)>,
}

impl Observer {
    /// If it reads sampled frames, its host's device must hold MobileNet.
    pub fn new(bytes: &[u8], marked: Settings) -> Result<Self> {
        let file = ModelFile::open(bytes)?;
        let model = with_study!(file.study, S => <S as Study>::Model::from_file(&file)?.into_live(marked)?);
        Ok(Self { model, media: file.study.inputs().media, check: PictureCheck::default(), view: None })
    }

    pub fn confirm_healthy(&mut self) {
        self.model.confirm_healthy();
    }

    /// `area` is the part of the frame that is the camera's picture. Times must rise.
    pub async fn read(&mut self, host: &dyn Host, time: f64, frame: &Frame, area: Crop) -> Reading {
        let (size, crop) = (frame.displayed_size().into(), self.model.crop().within(area));
        if self.view.replace((size, crop)) != Some((size, crop)) {
            self.model.start(size, crop);
        }
        let outcome = self.model.read(host, time, frame, &mut self.check).await;
        Reading { arrived: time, size, watched: Rectangle::of_crop(crop, size), doubted: self.model.doubted(), outcome }
    }
}
