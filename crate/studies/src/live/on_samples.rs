//! Feeds live frames to a model that was trained on sampled frames.

use emberlens_data::frame::Frame;
use emberlens_monitor::PictureCheck;
use emberlens_protocol::live::{self, Fault, Finding};
use emberlens_protocol::{Crop, Error, Result, Sampling, SourceInfo};

use super::recent::Recent;
use super::{Familiarity, Judging, LiveModel};
use crate::{Host, Sample, write_record};

pub trait SampleModel: 'static {
    /// The last of the samples is the present, and the others are its past.
    async fn judge_last(&self, host: &dyn Host, source: SourceInfo, samples: Vec<Sample>) -> Result<Finding, Fault>;
}

pub struct OnSamples<M> {
    model: M,
    familiarity: Familiarity,
    sampling: Sampling,
    context: f64,
    /// The watched part of the feed.
    crop: Crop,
    recent: Recent,
}

impl<M: SampleModel> OnSamples<M> {
    /// Refuses a model that cannot work from one camera, which has no `sampling` or no `familiarity`.
    pub fn boxed(
        model: M,
        familiarity: Option<Familiarity>,
        sampling: Option<Sampling>,
        context: f64,
    ) -> Result<Box<dyn LiveModel>> {
        let (familiarity, sampling) = familiarity.zip(sampling).ok_or(Error::Live(live::Error::UnsuitedModel))?;
        let recent = Recent::new(sampling, context);
        Ok(Box::new(Self { model, familiarity, sampling, context, crop: sampling.crop, recent }))
    }
}

impl<M: SampleModel> LiveModel for OnSamples<M> {
    fn crop(&self) -> Crop {
        self.sampling.crop
    }

    fn start(&mut self, _: [u32; 2], crop: Crop) {
        (self.crop, self.recent) = (crop, Recent::new(self.sampling, self.context));
    }

    fn read<'a>(
        &'a mut self,
        host: &'a dyn Host,
        time: f64,
        frame: &'a Frame,
        check: &'a mut PictureCheck,
    ) -> Judging<'a> {
        Box::pin(async move {
            let mut record = Vec::new();
            write_record(host.device(), frame, self.crop, &mut record).await;
            let sample = Sample::read_records(&record).remove(0);
            // A picture that is not judged is no later picture's past either.
            check.check(time, sample.picture.rgb())?;
            if !self.familiarity.knows(&sample) {
                return Err(Fault::Unfamiliar);
            }
            let (source, samples) = self.recent.ending_with(time, sample);
            self.model.judge_last(host, source, samples).await
        })
    }
}
