//! A model's estimate from one camera's latest frame.

use emberlens_protocol::SourceInfo;
use emberlens_protocol::live::{Fault, Value};
use emberlens_protocol::sensor::Evidence;

use super::Model;
use super::predictor::Way;
use super::samples::Samples;
use super::shots::Shots;
use super::takes::Take;
use crate::Host;
use crate::flame_state::Sample;

impl Model {
    fn way_from_images(&self) -> Option<&Way> {
        self.predictor.ways.iter().find(|way| way.evidence == Evidence::Images)
    }

    pub(crate) fn reads_one_camera(&self) -> bool {
        self.way_from_images().is_some() && self.report.bands.len() <= 1
    }

    pub(crate) async fn estimate_last(
        &self,
        host: &impl Host,
        source: SourceInfo,
        samples: Vec<Sample>,
    ) -> Result<Value, Fault> {
        let (way, last) = (self.way_from_images().expect("it reads one camera"), [samples.len() - 1]);
        let takes = vec![Take { name: String::new(), sources: vec![0], rows: Vec::new() }];
        let shots = Shots::new(vec![source], vec![samples], (takes, self.report.bands.clone()), self.context);
        let samples = Samples { log: None, shots: Some(shots.into()) };
        let predicted = self.predictor.predict(host, std::slice::from_ref(&way.blend), (&samples, None), &last).await;
        let value = Some(self.predictor.in_units(predicted[0][0])).filter(|value| value.is_finite());
        let value = value.ok_or(Fault::Unfamiliar)?;
        let is_outside = !self.predictor.target.holds(value) || !self.predictor.outside(&samples, &last)[0].is_empty();
        Ok(Value { value, reach: way.interval.half_width(value, 0.0), is_outside })
    }
}
