//! Scores one fold: the procedure runs on its training side, and only then sees the held-out samples.

use emberlens_data::random::stream;
use emberlens_data::split::Fold;
use emberlens_protocol::sensor::{self, Drift};
use emberlens_protocol::{Error, HealthSummary, Result};
use emberlens_stats::regression::errors::rmse;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::SensorStudy;
use super::drift::drifts;
use super::fitting::{Fit, Fitting};
use super::interval::Interval;
use super::lags::Past;
use super::learner::weighted_sum;
use super::predictor::Predictor;
use super::probing::{band_groups, predict_swapped, table_groups};
use crate::health::Purpose;
use crate::thinned;

/// Over all folds.
const IMPORTANCE_SAMPLES: usize = 600;

/// Readings and predictions are in the target's unit, one for each of its samples.
#[derive(Serialize, Deserialize)]
pub struct FoldResult {
    /// The held-out samples that the fold's model gave a value for.
    pub samples: Vec<usize>,
    pub measured: Vec<f64>,
    /// By each of the predictor's ways.
    pub evidence_models: Vec<Vec<f64>>,
    /// By each candidate.
    pub candidates: Vec<Vec<f64>>,
    pub interval: Interval,
    /// What estimated inputs added to each squared error, and whether that is little.
    pub added_errors: Vec<(f64, bool)>,
    /// The held-out samples of each status.
    pub statuses: [u32; 4],
    /// The mean squared error as it is, and then with each input or band shuffled.
    pub shuffled: (f64, Vec<(String, f64)>),
    pub drift: Vec<Drift>,
    pub outside: u32,
}

impl SensorStudy<'_> {
    pub async fn test(&self, number: usize, fold: &Fold, folds: usize) -> Result<FoldResult> {
        let Some((data, fold)) = self.data.retimed(fold) else { return self.test_as_joined(number, fold, folds).await };
        if fold.train.is_empty() || fold.test.is_empty() {
            return Err(Error::Sensor(sensor::Error::NoOverlap));
        }
        SensorStudy { data: &data, final_candidates: Default::default(), ..*self }
            .test_as_joined(number, &fold, folds)
            .await
    }

    async fn test_as_joined(&self, number: usize, fold: &Fold, folds: usize) -> Result<FoldResult> {
        let Fit { predictor, candidates, weights, .. } = Fitting::new(self, Some(number), &fold.train).fit().await?;
        let (samples, evidence_model) = (&self.data.samples, &predictor.evidence_models[0]);
        let log = samples.checked(predictor.table(), Purpose::Predicting)?;
        let past = log.as_ref().map(|log| &log.past);
        let reliability = predictor.judge(evidence_model, (samples, log.as_ref()), &fold.test);
        let statuses = HealthSummary::of(reliability.iter().map(|reliability| &reliability.health)).rows;
        // A model that answers nothing is scored on what it would have said, or it would have no score at all.
        let answers_any = reliability.iter().any(|reliability| reliability.health.status.has_answer());
        let scored = fold
            .test
            .iter()
            .zip(&reliability)
            .filter(|(_, reliability)| reliability.health.status.has_answer() || !answers_any);
        let (tested, added_errors): (Vec<usize>, _) = scored
            .map(|(&sample, reliability)| {
                (sample, (predictor.added_error(reliability), evidence_model.is_healthy(reliability)))
            })
            .unzip();

        let blends = Vec::from_iter(candidates.into_iter().map(|candidate| candidate.blend));
        let each = predictor.predict(self.run.host, &blends, (samples, past), &tested).await;
        let in_units = |values: &Vec<f32>| values.iter().map(|&value| predictor.in_units(value)).collect();
        let blended = |weights: &Vec<f64>| weighted_sum(weights.iter().copied().zip(each.iter().map(Vec::as_slice)));
        let probes = thinned(&tested, IMPORTANCE_SAMPLES.div_ceil(folds));
        Ok(FoldResult {
            measured: tested.iter().map(|&sample| self.data.readings[sample]).collect(),
            evidence_models: weights.iter().map(|weights| in_units(&blended(weights))).collect(),
            candidates: each.iter().map(in_units).collect(),
            interval: evidence_model.interval,
            added_errors,
            statuses,
            shuffled: self.shuffled(&predictor, past, &probes, &fold.train).await,
            drift: drifts(&predictor.gauges, &self.data.levels(&predictor.inputs(), &tested), &self.data.target),
            outside: predictor.outside(samples, &tested).iter().filter(|names| !names.is_empty()).count() as u32,
            samples: tested,
        })
    }

    /// Permutation importance. Replacement values come from the training samples, since within one held-out condition
    /// nothing varies.
    async fn shuffled(
        &self,
        predictor: &Predictor,
        past: Option<&Past<'_>>,
        probes: &[usize],
        train: &[usize],
    ) -> (f64, Vec<(String, f64)>) {
        let (samples, mut donors) = (&self.data.samples, train.to_vec());
        donors.shuffle(&mut stream(self.run.seed("importance"), ""));
        let donors = Vec::from_iter(donors.into_iter().cycle().take(probes.len()));
        let [inputs, donors] = [probes, &donors].map(|chosen| samples.inputs(past, &predictor.lags, chosen));
        let (of_table, bands) = (predictor.preparation.iter(), samples.picture_names());
        let of_table = of_table.flat_map(|preparation| table_groups(preparation, &predictor.lags));
        let groups = of_table.chain(band_groups(&inputs, bands.len())).collect();
        let predictions =
            predict_swapped(self.run.host, &predictor.evidence_models[0].blend, [&inputs, &donors], groups).await;
        let error = |predicted: &Vec<f32>| {
            let error = |(&ours, &sample): (&f32, &usize)| predictor.in_units(ours) - self.data.readings[sample];
            rmse(&Vec::from_iter(predicted.iter().zip(probes).map(error))).powi(2)
        };
        let names = predictor.inputs().into_iter().chain(bands);
        (error(&predictions[0]), names.zip(predictions[1..].iter().map(error)).collect())
    }
}
