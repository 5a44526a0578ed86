//! Fitted regressors, each behind the features that it reads.

use std::sync::Arc;

use emberlens_neural::ComputeDevice;
use emberlens_stats::Matrix;
use emberlens_stats::forest::Forest;
use emberlens_stats::regression::{LogTransform, Lssvr, Ridge};
use serde::{Deserialize, Serialize};

use super::features::FeaturePipeline;
use super::inputs::Inputs;

#[derive(Serialize, Deserialize)]
pub enum Regressor {
    Constant(f32),
    Ridge(Ridge),
    Lssvr(Lssvr),
    LogLssvr(Lssvr, LogTransform),
    Forest(Forest),
}

#[derive(Serialize, Deserialize)]
pub struct Learner {
    pub extractor: Option<FeaturePipeline>,
    /// Whether the table's columns follow the extractor's features.
    pub reads_table: bool,
    pub regressor: Regressor,
}

impl Learner {
    pub fn on_table(regressor: Regressor) -> Self {
        Self { extractor: None, reads_table: true, regressor }
    }

    async fn predict(&self, device: &ComputeDevice, inputs: &Inputs) -> Vec<f32> {
        let table = inputs.table.as_deref().filter(|_| self.reads_table);
        let rows = match &self.extractor {
            Some(extractor) => extractor.features(device, inputs).await.map(|features| match table {
                Some(table) => features.beside(table),
                None => features,
            }),
            None => table.cloned(),
        };
        let rows = || -> &Matrix { rows.as_ref().expect("a blend is used only on the inputs that it was made for") };
        match &self.regressor {
            Regressor::Constant(value) => vec![*value; inputs.len()],
            Regressor::Ridge(ridge) => ridge.predict(rows()),
            Regressor::Lssvr(lssvr) => lssvr.predict(rows()),
            Regressor::LogLssvr(lssvr, logarithm) => logarithm.restore(lssvr.predict(rows())),
            Regressor::Forest(forest) => forest.predict(rows()).values,
        }
    }

    /// Whether it can predict from inputs as wide as these, which a file need not guarantee.
    fn is_valid_for(&self, inputs: &Inputs) -> bool {
        let features = self.extractor.as_ref().map_or(Some(0), |extractor| extractor.width(inputs));
        let table = if self.reads_table { inputs.table.as_ref().map(|table| table.columns) } else { Some(0) };
        features.zip(table).map(|(features, table)| features + table).is_some_and(|width| match &self.regressor {
            Regressor::Constant(_) => true,
            Regressor::Ridge(ridge) => width > 0 && ridge.factors.len() == width,
            Regressor::Lssvr(lssvr) | Regressor::LogLssvr(lssvr, _) => lssvr.is_valid_for(width),
            Regressor::Forest(forest) => width > 0 && forest.is_valid_for(width, 1),
        })
    }
}

/// A weighted sum of learners. It predicts the standardised target.
#[derive(Clone, Serialize, Deserialize)]
pub struct Blend(pub Vec<(f64, Arc<Learner>)>);

impl Blend {
    pub fn of(learner: Learner) -> Self {
        Self(vec![(1.0, Arc::new(learner))])
    }

    pub fn mixing<'a>(blends: impl Iterator<Item = (f64, &'a Self)>) -> Self {
        let parts = blends
            .filter(|(weight, _)| *weight > 0.0)
            .flat_map(|(weight, blend)| blend.0.iter().map(move |(share, learner)| (weight * share, learner.clone())));
        Self(parts.collect())
    }

    pub async fn predict(&self, device: &ComputeDevice, inputs: &Inputs) -> Vec<f32> {
        let mut predictions = Vec::new();
        for (_, learner) in &self.0 {
            predictions.push(learner.predict(device, inputs).await);
        }
        weighted_sum(self.0.iter().map(|part| part.0).zip(predictions.iter().map(Vec::as_slice)))
    }

    pub fn is_valid_for(&self, inputs: &Inputs) -> bool {
        !self.0.is_empty() && self.0.iter().all(|(_, learner)| learner.is_valid_for(inputs))
    }
}

pub fn weighted_sum<'a>(terms: impl Iterator<Item = (f64, &'a [f32])>) -> Vec<f32> {
    terms.fold(Vec::new(), |mut sums, (weight, values)| {
        sums.resize(values.len(), 0.0);
        sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight as f32 * value);
        sums
    })
}
