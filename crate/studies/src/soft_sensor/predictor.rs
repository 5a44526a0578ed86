//! Everything that turns new samples into numbers.

use emberlens_protocol::sensor::{Evidence, Report};
use emberlens_stats::Matrix;
use emberlens_tables::Preparation;
use futures::{StreamExt, stream};
use serde::{Deserialize, Serialize};

use super::drift::ColumnSummary;
use super::inputs::{Inputs, PLANE, PRETRAINED, rows_a_job};
use super::interval::Interval;
use super::lags::{Lags, Past};
use super::learner::Blend;
use super::reliance::{Reliability, Reliance, shares};
use super::samples::{CheckedLog, Samples};
use super::tasks::Predict;
use crate::Host;
use crate::health::{InputChecks, Sensitivity};
use crate::job::submit;

/// A row counts as healthy while estimates add less than this share to the model's own squared error.
const HEALTHY: f64 = 0.25;
const MAX_BANDS: usize = 256;

/// How to predict from one kind of evidence.
#[derive(Serialize, Deserialize)]
pub struct EvidenceModel {
    pub evidence: Evidence,
    pub blend: Blend,
    #[serde(flatten)]
    pub interval: Interval,
    /// `None` where it reads no table.
    pub reliance: Option<Reliance>,
}

impl EvidenceModel {
    pub fn is_healthy(&self, reliability: &Reliability) -> bool {
        self.reliance.as_ref().is_none_or(|reliance| reliability.added_error <= HEALTHY * reliance.sensitivity.noise)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Predictor {
    pub preparation: Option<Preparation>,
    pub checks: Option<InputChecks>,
    pub lags: Lags,
    /// Standardises the readings.
    pub target: ColumnSummary,
    pub gauges: Vec<ColumnSummary>,
    /// The one that uses the most comes first.
    #[serde(rename = "ways")]
    pub evidence_models: Vec<EvidenceModel>,
}

impl Predictor {
    pub fn in_units(&self, standardised: f32) -> f64 {
        self.target.mean + self.target.deviation * f64::from(standardised)
    }

    /// What it reads a table with, if it reads one.
    pub fn table(&self) -> Option<(&Preparation, &InputChecks)> {
        self.preparation.as_ref().zip(self.checks.as_ref())
    }

    pub fn inputs(&self) -> Vec<String> {
        self.preparation.as_ref().map(Preparation::inputs).unwrap_or_default()
    }

    /// A model file of release 0.1.0 has no checks, so they are made from its preparation and its report.
    pub fn add_missing_checks(&mut self, report: &Report) {
        let Some(preparation) = self.preparation.as_ref().filter(|_| self.checks.is_none()) else { return };
        let step = report.history.as_ref().and_then(|history| history.seconds);
        let (rmse, deviation) = (report.test.rmse, self.target.deviation);
        // Shuffling an input adds twice the variance that it gives the prediction.
        let slope = |input: &String| {
            let rise = report.importance.iter().find(|(name, _)| name == input).map_or(0.0, |(_, rise)| rise.max(0.0));
            (rise * (rise + 2.0 * rmse) / 2.0).sqrt() / deviation
        };
        let slopes = Vec::from_iter(preparation.inputs().iter().map(slope));
        let signal = slopes.iter().map(|slope| slope * slope).sum::<f64>().min(1.0);
        let sensitivity = Sensitivity { slopes, noise: (rmse / deviation).powi(2), signal };
        let evenly = vec![1.0; self.lags.sources(preparation.width()).len()];
        let reliance = Reliance::new(sensitivity, shares(&self.lags, preparation, &evenly));
        for evidence_model in
            self.evidence_models.iter_mut().filter(|evidence_model| evidence_model.evidence != Evidence::Images)
        {
            evidence_model.reliance = Some(reliance.clone());
        }
        self.checks = Some(InputChecks::of_preparation(preparation, step));
    }

    /// How far each chosen sample's prediction can be trusted.
    pub fn judge(
        &self,
        evidence_model: &EvidenceModel,
        (samples, log): (&Samples, Option<&CheckedLog>),
        chosen: &[usize],
    ) -> Vec<Reliability> {
        match (&evidence_model.reliance, &self.checks, samples.log.as_ref().zip(log)) {
            (Some(reliance), Some(checks), Some((rows, log))) => reliance.judge(checks, log, &rows.rows_of(chosen)),
            _ => vec![Reliability::default(); chosen.len()],
        }
    }

    /// In the square of the target's unit.
    pub fn added_error(&self, reliability: &Reliability) -> f64 {
        reliability.added_error * self.target.deviation.powi(2)
    }

    /// Each blend's standardised predictions. Only a few jobs' inputs exist at a time.
    pub async fn predict(
        &self,
        host: &dyn Host,
        blends: &[Blend],
        (samples, past): (&Samples, Option<&Past<'_>>),
        chosen: &[usize],
    ) -> Vec<Vec<f32>> {
        let chunks = chosen.chunks(rows_a_job(samples.images.is_some()));
        let jobs = chunks.map(async |chosen| {
            submit(host, Predict { blends: blends.to_vec(), inputs: samples.inputs(past, &self.lags, chosen) }).await
        });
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
        let table = width.filter(|&width| width > 0 && self.lags.is_valid_for(width));
        let is_valid_for = |EvidenceModel { evidence, blend, .. }: &EvidenceModel| {
            let images = *evidence != Evidence::Table;
            blend.is_valid_for(&Inputs {
                table: table.filter(|_| *evidence != Evidence::Images).map(|width| row(self.lags.sources(width).len())),
                pixels: images.then(|| row(PLANE * if bands == 0 { 3 } else { bands })),
                pretrained: images.then(|| row(PRETRAINED * bands.max(1))),
            }) && (table.is_some() || *evidence == Evidence::Images)
        };
        bands <= MAX_BANDS
            && table.is_some() == self.preparation.is_some()
            && !self.evidence_models.is_empty()
            && self.evidence_models.iter().all(is_valid_for)
    }

    /// Whether a sound one's checks fit the rest of it.
    pub fn has_sound_checks(&self) -> bool {
        let fits = |evidence_model: &EvidenceModel| match (&evidence_model.reliance, self.table()) {
            (Some(reliance), Some((preparation, checks))) => {
                checks.is_valid_for(preparation) && reliance.is_valid_for(preparation.spans().len(), &self.lags)
            }
            (reliance, _) => reliance.is_none() && evidence_model.evidence == Evidence::Images,
        };
        self.evidence_models.iter().all(fits)
    }
}
