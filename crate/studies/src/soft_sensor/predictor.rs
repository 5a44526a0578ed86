//! Everything that turns new samples into numbers.

use emberlens_protocol::sensor::Evidence;
use emberlens_stats::Matrix;
use emberlens_tables::Preparation;
use futures::{StreamExt, stream};
use serde::{Deserialize, Serialize};

use super::drift::Gauge;
use super::inputs::{Inputs, PLANE, PRETRAINED};
use super::job::Crew;
use super::lags::{Lags, Past};
use super::learner::Blend;
use super::samples::Samples;
use crate::Host;

const ROWS_A_JOB: usize = 3000;
const SHOTS_A_JOB: usize = 250;
const MOST_BANDS: usize = 256;

/// How to predict from one kind of evidence.
#[derive(Serialize, Deserialize)]
pub struct Way {
    pub evidence: Evidence,
    pub blend: Blend,
    /// Of the 90% interval, to either side.
    pub reach: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Predictor {
    pub preparation: Option<Preparation>,
    pub lags: Lags,
    /// Standardises the readings.
    pub target: Gauge,
    pub gauges: Vec<Gauge>,
    /// The one that uses the most comes first.
    pub ways: Vec<Way>,
}

impl Predictor {
    pub fn in_units(&self, standardised: f32) -> f64 {
        self.target.mean + self.target.deviation * f64::from(standardised)
    }

    /// Each blend's standardised predictions. Only a few jobs' inputs exist at a time.
    pub async fn predict(
        &self,
        host: &impl Host,
        blends: &[Blend],
        (samples, past): (&Samples, Option<&Past<'_>>),
        chosen: &[usize],
    ) -> Vec<Vec<f32>> {
        let chunks = chosen.chunks(if samples.shots.is_some() { SHOTS_A_JOB } else { ROWS_A_JOB });
        let jobs =
            chunks.map(async |chosen| Crew(host).predict(blends, samples.inputs(past, &self.lags, chosen)).await);
        let gather = async |mut all: Vec<Vec<f32>>, part: Vec<Vec<f32>>| {
            all.iter_mut().zip(part).for_each(|(all, part)| all.extend(part));
            all
        };
        stream::iter(jobs).buffered(2 * host.workers()).fold(vec![Vec::new(); blends.len()], gather).await
    }

    /// The names of the inputs and bands of each chosen sample that lie outside their training range.
    pub fn outside(&self, samples: &Samples, chosen: &[usize]) -> Vec<Vec<String>> {
        let mut outside = vec![Vec::new(); chosen.len()];
        if let Some((log, preparation)) = samples.log.as_ref().zip(self.preparation.as_ref()) {
            let names = preparation.inputs();
            for (outside, row) in outside.iter_mut().zip(log.rows_of(chosen)) {
                outside.extend(preparation.outside(&log.table, row).into_iter().map(|input| names[input].clone()));
            }
        }
        for (name, levels) in samples.brightness(chosen) {
            let Some(gauge) = self.gauges.iter().find(|gauge| gauge.name == name) else { continue };
            outside
                .iter_mut()
                .zip(levels)
                .filter(|(_, level)| !gauge.holds(*level))
                .for_each(|(all, _)| all.push(name.clone()));
        }
        outside
    }

    /// Whether its parts fit each other, which a file need not guarantee.
    pub fn is_sound(&self, bands: usize) -> bool {
        let row = |columns: usize| Matrix { columns, values: vec![0.0; columns] }.into();
        let width = self.preparation.as_ref().filter(|preparation| preparation.is_sound()).map(Preparation::width);
        let table = width.filter(|&width| width > 0 && self.lags.takes(width));
        let takes = |Way { evidence, blend, .. }: &Way| {
            let images = *evidence != Evidence::Table;
            blend.takes(&Inputs {
                table: table.filter(|_| *evidence != Evidence::Images).map(|width| row(self.lags.sources(width).len())),
                pixels: images.then(|| row(PLANE * if bands == 0 { 3 } else { bands })),
                pretrained: images.then(|| row(PRETRAINED * bands.max(1))),
            }) && (table.is_some() || *evidence == Evidence::Images)
        };
        bands <= MOST_BANDS
            && table.is_some() == self.preparation.is_some()
            && !self.ways.is_empty()
            && self.ways.iter().all(takes)
    }
}
