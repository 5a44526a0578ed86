//! The whole procedure on one set of training samples: every candidate is validated, and validation blends them. It runs
//! once for each fold behind the score, and once on everything for the model that is used.

use emberlens_protocol::sensor::{self, Evidence, Member, Method};
use emberlens_protocol::{Event, Regressor as Asked, Result};
use emberlens_stats::Matrix;
use emberlens_stats::regression::{Problem, Validated, blend_weights, hedged_weights};
use emberlens_tables::Preparation;
use futures::join;

use super::Study;
use super::drift::Gauge;
use super::inputs::Inputs;
use super::job::Crew;
use super::lags::{Lags, Past};
use super::learner::{Blend, Learner, Regressor, weighted_sum};
use super::lineup::{PAST, work};
use super::predictor::{Predictor, Way};
use crate::{Host, thinned};

/// More samples than these cost time and add little, since neighbours are alike.
const MOST_ROWS: usize = 40_000;
const MOST_SHOTS: usize = 2000;
/// In standard deviations. It keeps a reading of 10³⁰ from overflowing.
const WILDEST: f64 = 1e4;

pub struct Contender {
    pub method: Method,
    pub blend: Blend,
    pub held_out: Vec<f32>,
    pub error: f64,
    /// Of an ensemble.
    pub members: Vec<Member>,
}

pub struct Fit {
    pub predictor: Predictor,
    /// The mean comes first.
    pub contenders: Vec<Contender>,
    /// For each of the predictor's ways, each contender's weight.
    pub weights: Vec<Vec<f64>>,
    /// The samples that it learned from, each with its validation error and its unit.
    pub samples: Vec<usize>,
    pub errors: Vec<f64>,
    pub units: Vec<usize>,
    pub spikes: usize,
}

pub struct Fitting<'a, H> {
    pub study: &'a Study<'a, H>,
    /// Sets its randomness apart from the other folds'.
    name: String,
    samples: Vec<usize>,
    target: Gauge,
}

const FINAL: &str = "final";

impl<'a, H: Host> Fitting<'a, H> {
    /// Without a fold, it is for the final model.
    pub fn new(study: &'a Study<'a, H>, fold: Option<usize>, samples: &[usize]) -> Self {
        let data = study.data;
        let samples = thinned(samples, if data.samples.shots.is_some() { MOST_SHOTS } else { MOST_ROWS });
        let readings = Vec::from_iter(samples.iter().map(|&sample| data.readings[sample]));
        let mut target = Gauge::new(&data.target, &readings).expect("no fold is empty");
        target.deviation = Some(target.deviation).filter(|&deviation| deviation > 0.0).unwrap_or(1.0);
        Self { study, name: fold.map_or(FINAL.into(), |fold| format!("fold {fold}")), samples, target }
    }

    pub fn crew(&self) -> Crew<'a, H> {
        Crew(self.study.run.host)
    }

    pub fn seed(&self, purpose: &str) -> u64 {
        self.study.run.seed(&format!("{}/{purpose}", self.name))
    }

    /// The RMSE for a mean squared error of the standardised target.
    pub fn in_units(&self, error: f64) -> f64 {
        error.sqrt() * self.target.deviation
    }

    pub fn contender(&self, method: Method, Validated { model, held_out, error, .. }: Validated<Learner>) -> Contender {
        self.announce(Contender { method, blend: Blend::of(model), held_out, error, members: Vec::new() })
    }

    pub fn announce(&self, contender: Contender) -> Contender {
        let run = self.study.run;
        run.did(work(contender.method));
        if self.name == FINAL {
            run.host.emit(Event::Sensor(sensor::Event::Validated(contender.method, self.in_units(contender.error))));
            let step = self.study.final_steps.replace(self.study.final_steps.get() + 1) + 1;
            run.host.emit(Event::MainStep { step, steps: self.study.methods().len() as u32 });
        }
        contender
    }

    /// With a row of nothing for each sample, and each sample's unit.
    pub fn problem(&self) -> (Problem, Vec<usize>) {
        let Study { data, recipe, .. } = self.study;
        let (roles, units) = data.roles(recipe, &self.samples, self.seed("validation"));
        let standard = |&sample: &usize| (data.readings[sample] - self.target.mean) / self.target.deviation;
        let target = self.samples.iter().map(|sample| standard(sample).clamp(-WILDEST, WILDEST) as f32).collect();
        let rows = Matrix { columns: 1, values: vec![0.0; roles.len()] }.into();
        (Problem { rows, target, weights: vec![1.0; roles.len()], roles }, units)
    }

    pub fn preparation(&self) -> Option<Preparation> {
        let log = self.study.data.samples.log.as_ref()?;
        Some(Preparation::fit(&log.table, &self.study.data.inputs, &log.rows_of(&self.samples)))
    }

    pub fn inputs(&self, past: Option<&Past>, lags: &Lags) -> Inputs {
        self.study.data.samples.inputs(past, lags, &self.samples)
    }

    pub async fn fit(self) -> Result<Fit> {
        let (data, (mut problem, units)) = (self.study.data, self.problem());
        let (preparation, mut lags, mut kernel) = (self.preparation(), Lags::default(), None);
        let past = data.samples.past(preparation.as_ref())?;
        if let Some((log, past)) = data.samples.log.as_ref().zip(past.as_ref()) {
            let rows = log.rows_of(&self.samples);
            problem.rows = lags.design(past, &rows).into();
            self.weigh(&mut problem).await;
            let chosen = self.choose_past(&problem, past, &rows).await;
            (lags, kernel) = (chosen.0, Some(chosen.1));
            self.study.run.did(PAST);
        }
        let inputs = self.inputs(past.as_ref(), &lags);
        drop(past);
        let on_table = async {
            let Some((kernel, rows)) = kernel.zip(inputs.table.clone()) else { return Vec::new() };
            self.on_table(&Problem { rows, ..problem.clone() }, &kernel).await
        };
        let with_features = async {
            match inputs.pixels {
                Some(_) => self.on_images(&problem, &inputs).await,
                None if self.study.recipe.regressor == Asked::DbmLssvr => vec![self.ensemble(&problem, &inputs).await],
                None => Vec::new(),
            }
        };
        let constant = |mean| Learner { extractor: None, reads_table: false, regressor: Regressor::Constant(mean) };
        let mut contenders = vec![self.contender(Method::Mean, problem.mean().map(constant))];
        let (on_table, with_features) = join!(on_table, with_features);
        contenders.extend(on_table.into_iter().chain(with_features));

        let blend = |evidence: Evidence| {
            let admitted = Vec::from_iter(contenders.iter().filter(|one| self.study.admits(evidence, one.method)));
            let predictions = Vec::from_iter(admitted.iter().map(|contender| contender.held_out.as_slice()));
            let shares = if data.is_in_time { hedged_weights } else { blend_weights }(&problem, &predictions);
            let blended = weighted_sum(shares.iter().copied().zip(predictions));
            let errors = blended.iter().zip(&problem.target).map(|(ours, truth)| f64::from(ours - truth));
            let errors = Vec::from_iter(errors.map(|error| error * self.target.deviation));
            let share_of = |contender: &Contender| admitted.iter().position(|one| one.method == contender.method);
            let weights = Vec::from_iter(contenders.iter().map(|one| share_of(one).map_or(0.0, |place| shares[place])));
            let blend = Blend::mixing(shares.iter().copied().zip(admitted.iter().map(|contender| &contender.blend)));
            (Way { evidence, blend, reach: self.study.reach(&errors, &units) }, weights, errors)
        };
        let (ways, weights, mut errors): (Vec<_>, Vec<_>, Vec<_>) =
            self.study.evidence().into_iter().map(blend).collect();
        let levels = data.levels(&self.samples);
        let gauges = levels.iter().filter_map(|(name, values)| Gauge::new(name, values)).collect();
        Ok(Fit {
            predictor: Predictor { preparation, lags, target: self.target, gauges, ways },
            contenders,
            weights,
            samples: self.samples,
            errors: errors.remove(0),
            units,
            spikes: problem.weights.iter().filter(|&&weight| weight < 0.5).count(),
        })
    }
}
