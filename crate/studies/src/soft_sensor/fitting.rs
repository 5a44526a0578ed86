//! The whole procedure on one set of training samples: every candidate is validated, and validation blends them. It runs
//! once for each fold behind the score, and once on everything for the model that is used.

use crate::Host;
use emberlens_protocol::sensor::{self, Evidence, Member, Method};
use emberlens_protocol::{Event, Regressor as Asked, Result};
use emberlens_stats::Matrix;
use emberlens_stats::regression::{CrossValidated, Problem, blend_weights, inverse_error_weights, spikes};
use emberlens_tables::Preparation;
use futures::join;

use super::SensorStudy;
use super::candidates::{PAST, work};
use super::drift::ColumnSummary;
use super::inputs::Inputs;
use super::interval::{Interval, Residual};
use super::lags::{Lags, Past};
use super::learner::{Blend, Learner, Regressor, weighted_sum};
use super::predictor::{EvidenceModel, Predictor};
use super::probing::Probes;
use crate::health::{InputChecks, Purpose, Training};
use crate::{screening, thinned};

/// More samples than these cost time and add little, since neighbours are alike.
const MAX_ROWS: usize = 40_000;
const MAX_FRAMES: usize = 2000;
/// The samples on which each input's effect is measured.
const PROBES: usize = 200;
/// In standard deviations. It keeps a reading of 10³⁰ from overflowing.
const MAX_TARGET: f64 = 1e4;

pub struct FittedCandidate {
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
    pub candidates: Vec<FittedCandidate>,
    /// For each of the predictor's ways, each contender's weight.
    pub weights: Vec<Vec<f64>>,
    /// The samples that it learned from, each with its validation error.
    pub samples: Vec<usize>,
    pub residuals: Vec<Residual>,
    pub spikes: usize,
}

pub struct Fitting<'a> {
    pub study: &'a SensorStudy<'a>,
    /// Sets its randomness apart from the other folds'.
    name: String,
    /// The whole training side, and those of it that are learned from.
    train: &'a [usize],
    samples: Vec<usize>,
    target: ColumnSummary,
}

const FINAL: &str = "final";

impl<'a> Fitting<'a> {
    /// Without a fold, it is for the final model.
    pub fn new(study: &'a SensorStudy<'a>, fold: Option<usize>, train: &'a [usize]) -> Self {
        let data = study.data;
        let samples = thinned(train, if data.samples.images.is_some() { MAX_FRAMES } else { MAX_ROWS });
        let readings = Vec::from_iter(samples.iter().map(|&sample| data.readings[sample]));
        let mut target = ColumnSummary::new(&data.target, &readings).expect("no fold is empty");
        target.deviation = Some(target.deviation).filter(|&deviation| deviation > 0.0).unwrap_or(1.0);
        Self { study, name: fold.map_or(FINAL.into(), |fold| format!("fold {fold}")), train, samples, target }
    }

    pub fn host(&self) -> &'a dyn Host {
        self.study.run.host
    }

    pub fn seed(&self, purpose: &str) -> u64 {
        self.study.run.seed(&format!("{}/{purpose}", self.name))
    }

    /// The RMSE for a mean squared error of the standardised target.
    pub fn in_units(&self, error: f64) -> f64 {
        error.sqrt() * self.target.deviation
    }

    pub fn candidate(
        &self,
        method: Method,
        CrossValidated { model, held_out, error, .. }: CrossValidated<Learner>,
    ) -> FittedCandidate {
        self.announce(FittedCandidate { method, blend: Blend::of(model), held_out, error, members: Vec::new() })
    }

    pub fn announce(&self, candidate: FittedCandidate) -> FittedCandidate {
        let run = self.study.run;
        run.completed(work(candidate.method));
        if self.name == FINAL {
            run.host.emit(Event::Sensor(sensor::Event::Validated(candidate.method, self.in_units(candidate.error))));
            let step = self.study.final_candidates.replace(self.study.final_candidates.get() + 1) + 1;
            run.host.emit(Event::MainStep { step, steps: self.study.methods().len() as u32 });
        }
        candidate
    }

    /// With a row of nothing for each sample, and each sample's unit.
    pub fn problem(&self) -> (Problem, Vec<usize>) {
        let SensorStudy { data, recipe, .. } = self.study;
        let (roles, units) = data.roles(recipe, &self.samples, self.seed("validation"));
        let standard = |&sample: &usize| (data.readings[sample] - self.target.mean) / self.target.deviation;
        let target = self.samples.iter().map(|sample| standard(sample).clamp(-MAX_TARGET, MAX_TARGET) as f32).collect();
        let rows = Matrix { columns: 1, values: vec![0.0; roles.len()] }.into();
        (Problem { rows, target, weights: vec![1.0; roles.len()], roles }, units)
    }

    /// Chooses the table's inputs, and learns how to prepare and check them.
    pub fn read_table(&self, target: &[f32]) -> Result<Option<(Preparation, InputChecks)>> {
        let data = self.study.data;
        let Some(log) = &data.samples.log else { return Ok(None) };
        let (rows, selection) = (log.rows_of(&self.samples), data.selection.as_deref());
        let inputs =
            selection.map_or(data.inputs.clone(), |selection| screening::inputs(selection, &log.rows_of(self.train)));
        let winsorised = spikes::winsorised(target);
        let preparation = screening::prepare(&log.table, &inputs, &rows, |place| vec![winsorised[place]])?;
        let training = Training::new(&log.table, selection, self.study.recipe, (self.train, &log.rows));
        let checks = InputChecks::fit(&preparation, training)?;
        Ok(Some((preparation, checks)))
    }

    pub fn inputs(&self, past: Option<&Past>, lags: &Lags) -> Inputs {
        self.study.data.samples.inputs(past, lags, &self.samples)
    }

    pub async fn fit(self) -> Result<Fit> {
        let (data, (mut problem, units)) = (self.study.data, self.problem());
        let (table, mut lags, mut kernel, mut spikes) = (self.read_table(&problem.target)?, Lags::default(), None, 0);
        let model = table.as_ref().map(|(preparation, checks)| (preparation, checks));
        let checked = data.samples.checked(model, Purpose::Learning)?;
        let past = checked.as_ref().map(|checked| &checked.past);
        if let Some(((log, checked), model)) = data.samples.log.as_ref().zip(checked.as_ref()).zip(model) {
            let rows = log.rows_of(&self.samples);
            problem.rows = lags.design(&checked.past, &rows).into();
            spikes = self
                .weigh(&mut problem, model, &Vec::from_iter(rows.iter().map(|&row| &checked.failures[row][..])))
                .await;
            let chosen = self.choose_lags(&problem, &checked.past, &rows).await;
            (lags, kernel) = (chosen.0, Some(chosen.1));
            self.study.run.completed(PAST);
        }
        let inputs = self.inputs(past, &lags);
        let on_table = async {
            let Some((kernel, rows)) = kernel.as_ref().zip(inputs.table.clone()) else { return Vec::new() };
            self.on_table(&Problem { rows, ..problem.clone() }, kernel).await
        };
        let with_features = async {
            match inputs.pixels {
                Some(_) => self.on_images(&problem, &inputs).await,
                None if self.study.recipe.regressor == Asked::DbmLssvr => {
                    Ok(vec![self.ensemble(&problem, &inputs).await?])
                }
                None => Ok(Vec::new()),
            }
        };
        let constant = |mean| Learner { extractor: None, reads_table: false, regressor: Regressor::Constant(mean) };
        let mut candidates = vec![self.candidate(Method::Mean, problem.mean().map(constant))];
        let (on_table, with_features) = join!(on_table, with_features);
        candidates.extend(on_table.into_iter().chain(with_features?));

        let blend = |evidence: Evidence| {
            let admitted = Vec::from_iter(candidates.iter().filter(|one| self.study.admits(evidence, one.method)));
            let predictions = Vec::from_iter(admitted.iter().map(|candidate| candidate.held_out.as_slice()));
            let shares = if data.is_in_time { inverse_error_weights } else { blend_weights }(&problem, &predictions);
            let blended = weighted_sum(shares.iter().copied().zip(predictions));
            let share_of = |candidate: &FittedCandidate| admitted.iter().position(|one| one.method == candidate.method);
            let weights = Vec::from_iter(candidates.iter().map(|one| share_of(one).map_or(0.0, |place| shares[place])));
            let blend = Blend::mixing(shares.iter().copied().zip(admitted.iter().map(|candidate| &candidate.blend)));
            (EvidenceModel { evidence, blend, interval: Interval::default(), reliance: None }, weights, blended)
        };
        let (evidence_models, weights, held_out): (Vec<_>, Vec<_>, Vec<_>) =
            self.study.evidence().into_iter().map(blend).collect();
        let (preparation, checks) = table.unzip();
        let (target, gauges) = (self.target.clone(), Vec::new());
        let mut predictor = Predictor { preparation, checks, lags, target, gauges, evidence_models: Vec::new() };
        let levels = data.levels(&predictor.inputs(), &self.samples);
        predictor.gauges = levels.iter().filter_map(|(name, values)| ColumnSummary::new(name, values)).collect();

        let probes = match past.zip(kernel) {
            Some((past, kernel)) => {
                Probes::new(&predictor, (&data.samples, past), &thinned(&self.samples, PROBES), &kernel.model)?
            }
            None => None,
        };
        let (mut finished, mut residuals) = (Vec::new(), Vec::new());
        for (mut evidence_model, held_out) in evidence_models.into_iter().zip(held_out) {
            if let Some(probes) = probes.as_ref().filter(|_| evidence_model.evidence != Evidence::Images) {
                let noise = problem.error(&held_out);
                evidence_model.reliance =
                    Some(probes.reliance(self.host(), &evidence_model.blend, &predictor.lags, noise).await);
            }
            let reliability = predictor.judge(&evidence_model, (&data.samples, checked.as_ref()), &self.samples);
            let residual = |place: usize| Residual {
                predicted: predictor.in_units(held_out[place]),
                error: f64::from(held_out[place] - problem.target[place]) * self.target.deviation,
                unit: units[place],
                is_healthy: evidence_model.is_healthy(&reliability[place]),
            };
            let own = Vec::from_iter((0..held_out.len()).map(residual));
            finished.push(EvidenceModel { interval: Interval::fit(own.clone(), data.is_in_time), ..evidence_model });
            residuals.push(own);
        }
        predictor.evidence_models = finished;
        Ok(Fit { predictor, candidates, weights, samples: self.samples, residuals: residuals.swap_remove(0), spikes })
    }
}
