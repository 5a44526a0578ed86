//! Measures a fitted model's sensitivity to each input, by predicting with other values in its place.

use emberlens_protocol::Result;
use emberlens_stats::regression::Lssvr;
use emberlens_stats::scores::{deviation, mean};
use emberlens_tables::Preparation;
use futures::{StreamExt, stream};

use super::inputs::{FeatureGroup, Inputs, PRETRAINED, rows_a_job};
use super::lags::{Lags, Past};
use super::learner::Blend;
use super::predictor::Predictor;
use super::reliance::{Reliance, shares};
use super::samples::{MAX_INPUT, Samples};
use super::tasks::Predict;
use crate::Host;
use crate::health::Sensitivity;
use crate::job::submit;

/// Each input with all its lags.
pub fn table_groups(preparation: &Preparation, lags: &Lags) -> Vec<FeatureGroup> {
    let spans = preparation.spans();
    let mut groups = vec![FeatureGroup::default(); spans.len()];
    for (column, source) in lags.sources(preparation.width()).into_iter().enumerate() {
        groups[spans.partition_point(|span| span.end <= source)].table.push(column);
    }
    groups
}

pub fn band_groups(inputs: &Inputs, bands: usize) -> Vec<FeatureGroup> {
    let width = inputs.pixels.as_ref().map_or(0, |pixels| pixels.columns / bands);
    let of_band = |band: usize| FeatureGroup {
        table: Vec::new(),
        pixels: band * width..(band + 1) * width,
        pretrained: band * PRETRAINED..(band + 1) * PRETRAINED,
    };
    (0..bands).map(of_band).collect()
}

/// A blend's predictions for the inputs as they are, and then with each group in turn taken from the donors.
pub async fn predict_swapped(
    host: &dyn Host,
    blend: &Blend,
    [inputs, donors]: [&Inputs; 2],
    groups: Vec<FeatureGroup>,
) -> Vec<Vec<f32>> {
    let groups = [vec![FeatureGroup::default()], groups].concat();
    // Every job carries the whole model, so small ones would cost more to send than to do.
    let jobs = groups.chunks((rows_a_job(inputs.pixels.is_some()) / inputs.len()).max(1)).map(async |groups| {
        let swapped = Inputs::stacked(groups.iter().map(|group| inputs.swapped(group, donors)));
        submit(host, Predict { blends: vec![blend.clone()], inputs: swapped }).await.remove(0)
    });
    let predictions: Vec<f32> = stream::iter(jobs).buffered(2 * host.workers()).concat().await;
    predictions.chunks(inputs.len()).map(<[f32]>::to_vec).collect()
}

/// Some training samples, as they are and with every input of their past estimated from the other inputs.
pub struct Probes<'a> {
    preparation: &'a Preparation,
    past: &'a Past<'a>,
    rows: Vec<usize>,
    inputs: Inputs,
    estimated: Inputs,
    /// For each input, the mean square of what its estimates change, in standard deviations.
    changes: Vec<f64>,
    /// For each column of the design, the square of a kernel model's slope along it.
    weights: Vec<f64>,
}

impl<'a> Probes<'a> {
    /// `None` for a model that reads no table.
    pub fn new(
        predictor: &'a Predictor,
        (samples, past): (&Samples, &'a Past<'a>),
        chosen: &[usize],
        kernel: &Lssvr,
    ) -> Result<Option<Self>> {
        let Some((log, (preparation, checks))) = samples.log.as_ref().zip(predictor.table()) else { return Ok(None) };
        let (lags, rows) = (&predictor.lags, log.rows_of(chosen));
        let moments = rows.iter().flat_map(|&row| (0..=lags.horizon()).map(move |age| past.times.before(row, age)));
        let mut needed = Vec::from_iter(moments.flat_map(|moment| moment.rows()).map(|(row, _)| row));
        needed.sort_unstable();
        needed.dedup();
        let (mut features, changes) = checks.leave_one_out(preparation, &log.table, &needed)?;
        features.values.iter_mut().for_each(|value| *value = value.clamp(-MAX_INPUT, MAX_INPUT));
        let features_of = |row: usize| features.row(needed.partition_point(|&other| other < row));
        let inputs = samples.inputs(Some(past), lags, chosen);
        let design = lags.design_of(past.times, features.columns, features_of, &rows);
        let square = |input: usize| mean(changes.rows().map(|row| f64::from(row[input]).powi(2)));
        let slopes = inputs.table.as_deref().map(|rows| kernel.slopes(rows)).unwrap_or_default();
        Ok(Some(Self {
            preparation,
            past,
            rows,
            estimated: Inputs { table: Some(design.into()), ..inputs.clone() },
            inputs,
            changes: (0..changes.columns).map(square).collect(),
            weights: slopes.into_iter().map(|slope| slope * slope).collect(),
        }))
    }

    /// `noise` is the blend's own squared validation error.
    pub async fn reliance(&self, host: &dyn Host, blend: &Blend, lags: &Lags, noise: f64) -> Reliance {
        let groups = table_groups(self.preparation, lags);
        let predictions = predict_swapped(host, blend, [&self.inputs, &self.estimated], groups.clone()).await;
        let [own, estimated] =
            [&self.inputs, &self.estimated].map(|inputs| inputs.table.as_deref().expect("it reads a table"));
        let slope = |((group, changed), change): ((&FeatureGroup, &Vec<f32>), &f64)| {
            let moved = |probe: usize| f64::from(changed[probe] - predictions[0][probe]);
            let pushed = |probe: usize| {
                let push = |&column: &usize| {
                    self.weights[column] * f64::from(estimated.row(probe)[column] - own.row(probe)[column])
                };
                group.table.iter().map(push).sum::<f64>()
            };
            let size = mean((0..changed.len()).map(|probe| moved(probe).powi(2))) / change.max(1e-12);
            size.sqrt().copysign((0..changed.len()).map(|probe| moved(probe) * pushed(probe)).sum())
        };
        let slopes = groups.iter().zip(&predictions[1..]).zip(&self.changes).map(slope).collect();
        let signal = deviation(&Vec::from_iter(predictions[0].iter().copied().map(f64::from))).powi(2);
        Reliance::new(Sensitivity { slopes, noise, signal }, shares(lags, self.preparation, &self.weights))
            .with_changes(self.past, self.preparation, &self.rows)
    }
}
