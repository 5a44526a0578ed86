//! Scores one fold: the procedure runs on its training side, and only then sees the held-out samples.

use emberlens_data::random::stream;
use emberlens_data::split::Fold;
use emberlens_protocol::Result;
use emberlens_protocol::sensor::{Drift, Score};
use emberlens_stats::regression::errors::{beats, mae, r_squared, rmse, rmse_interval};
use emberlens_stats::scores::mean;
use futures::{StreamExt, stream as jobs};
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use super::Study;
use super::drift::drifts;
use super::fitting::{Fit, Fitting};
use super::inputs::{Inputs, PRETRAINED, Portion};
use super::job::Crew;
use super::lags::Past;
use super::learner::weighted_sum;
use super::predictor::Predictor;
use crate::{Host, thinned};

/// Over all folds.
const IMPORTANCE_SAMPLES: usize = 600;

/// Predictions are in the target's unit, one for each held-out sample.
#[derive(Serialize, Deserialize)]
pub struct Tested {
    /// By each of the predictor's ways.
    pub ways: Vec<Vec<f64>>,
    /// By each candidate.
    pub candidates: Vec<Vec<f64>>,
    pub reach: f64,
    /// The mean squared error as it is, and then with each input or band shuffled.
    pub shuffled: Vec<f64>,
    pub drift: Vec<Drift>,
    pub outside: u32,
}

/// One prediction of a reading.
#[derive(Clone, Copy)]
pub struct Guess {
    pub measured: f64,
    pub predicted: f64,
    pub baseline: f64,
    pub reach: f64,
    pub unit: usize,
}

pub fn score(guesses: &[Guess]) -> Score {
    let each = |value: fn(&Guess) -> f64| Vec::from_iter(guesses.iter().map(value));
    let (errors, trivial) = (each(|one| one.predicted - one.measured), each(|one| one.baseline - one.measured));
    let (measured, units) = (each(|one| one.measured), Vec::from_iter(guesses.iter().map(|one| one.unit)));
    let within = |reach: fn(&Guess) -> f64| {
        mean(guesses.iter().zip(&errors).map(|(one, error)| f64::from(error.abs() <= reach(one))))
    };
    let (low, high) = rmse_interval(&errors, &units);
    Score {
        rmse: rmse(&errors),
        low,
        high,
        mae: mae(&errors),
        r2: r_squared(&errors, &measured),
        baseline: rmse(&trivial),
        baseline_mae: mae(&trivial),
        baseline_r2: r_squared(&trivial, &measured),
        beats_baseline: beats(&errors, &trivial, &units),
        coverage: within(|one| one.reach),
        within_two_percent: within(|one| 0.02 * one.measured.abs()),
    }
}

impl<H: Host> Study<'_, H> {
    pub async fn test(&self, number: usize, fold: &Fold, folds: usize) -> Result<Tested> {
        let Fit { predictor, contenders, weights, .. } = Fitting::new(self, Some(number), &fold.train).fit().await?;
        let samples = &self.data.samples;
        let past = samples.past(predictor.preparation.as_ref())?;
        let blends = Vec::from_iter(contenders.into_iter().map(|contender| contender.blend));
        let each = predictor.predict(self.run.host, &blends, (samples, past.as_ref()), &fold.test).await;
        let in_units = |values: &Vec<f32>| values.iter().map(|&value| predictor.in_units(value)).collect();
        let way = |weights: &Vec<f64>| weighted_sum(weights.iter().copied().zip(each.iter().map(Vec::as_slice)));
        let probes = thinned(&fold.test, IMPORTANCE_SAMPLES.div_ceil(folds));
        Ok(Tested {
            ways: weights.iter().map(|weights| in_units(&way(weights))).collect(),
            candidates: each.iter().map(in_units).collect(),
            reach: predictor.ways[0].reach,
            shuffled: self.shuffled(&predictor, past.as_ref(), &probes, &fold.train).await,
            drift: drifts(&predictor.gauges, &self.data.levels(&fold.test), &self.data.target),
            outside: predictor.outside(samples, &fold.test).iter().filter(|names| !names.is_empty()).count() as u32,
        })
    }

    /// An input's stand-ins come from the training samples: within one held-out condition, nothing varies.
    async fn shuffled(
        &self,
        predictor: &Predictor,
        past: Option<&Past<'_>>,
        probes: &[usize],
        train: &[usize],
    ) -> Vec<f64> {
        let (samples, mut donors) = (&self.data.samples, train.to_vec());
        donors.shuffle(&mut stream(self.run.seed("importance"), ""));
        let donors = Vec::from_iter(donors.into_iter().cycle().take(probes.len()));
        let [inputs, donors] = [probes, &donors].map(|chosen| samples.inputs(past, &predictor.lags, chosen));
        let blend = [predictor.ways[0].blend.clone()];
        let error = async |portion: Portion| {
            let predicted = Crew(self.run.host).predict(&blend, inputs.swapped(&portion, &donors)).await.remove(0);
            let errors = predicted
                .iter()
                .zip(probes)
                .map(|(&ours, &sample)| predictor.in_units(ours) - self.data.readings[sample]);
            rmse(&errors.collect::<Vec<_>>()).powi(2)
        };
        let portions = portions(predictor, &inputs, samples.picture_names().len());
        jobs::iter([Portion::default()].into_iter().chain(portions).map(error))
            .buffered(2 * self.run.host.workers())
            .collect()
            .await
    }
}

/// Each input with all its lags, then each band.
fn portions(predictor: &Predictor, inputs: &Inputs, bands: usize) -> Vec<Portion> {
    let of_table = predictor.preparation.iter().flat_map(|preparation| {
        let sources = predictor.lags.sources(preparation.width());
        preparation.spans().into_iter().map(move |span| Portion {
            table: (0..sources.len()).filter(|&column| span.contains(&sources[column])).collect(),
            ..Portion::default()
        })
    });
    let width = inputs.pixels.as_ref().map_or(0, |pixels| pixels.columns / bands);
    let of_band = |band: usize| Portion {
        table: Vec::new(),
        pixels: band * width..(band + 1) * width,
        pretrained: band * PRETRAINED..(band + 1) * PRETRAINED,
    };
    of_table.chain((0..bands).map(of_band)).collect()
}
