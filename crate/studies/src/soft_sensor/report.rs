//! Gathers the folds' held-out predictions and the final fit into a report.

use std::collections::BTreeMap;

use emberlens_protocol::sensor::{self, Candidate, Ensemble, History, Report, Trace};
use emberlens_protocol::{Note, SplitKind};
use emberlens_stats::regression::errors::{reach, rmse, worst_reach};
use emberlens_stats::scores::mean;

use super::Study;
use super::dataset::Scoring;
use super::fitting::Fit;
use super::samples::usual_step;
use super::shots::Shots;
use super::testing::{Guess, Tested, score};
use crate::Host;

/// With fewer recordings or groups than this, an interval is called rough.
const ENOUGH_UNITS: u32 = 12;
const PERIODS: usize = 5;

impl<H: Host> Study<'_, H> {
    pub fn report(&self, scoring: &Scoring, tested: &[Tested], fit: &Fit, ensemble: Option<Ensemble>) -> Report {
        let (data, split) = (self.data, scoring.summary);
        let (samples, guesses) = self.guesses(scoring, tested);
        // Of repeated cross-validation, the last repeat.
        let once: BTreeMap<usize, Guess> = samples.iter().copied().zip(guesses.iter().copied()).collect();
        let rmse_of = |predictions: &dyn Fn(&Tested) -> &Vec<f64>| {
            let all = tested.iter().flat_map(predictions).zip(&guesses);
            rmse(&Vec::from_iter(all.map(|(predicted, guess)| predicted - guess.measured)))
        };
        let candidates = fit.contenders.iter().enumerate().map(|(index, contender)| Candidate {
            method: contender.method,
            weight: fit.weights[0][index],
            validation_rmse: contender.error.sqrt() * fit.predictor.target.deviation,
            rmse: rmse_of(&|tested| &tested.candidates[index]),
        });
        let ways = fit.predictor.ways.iter().enumerate().filter(|_| fit.predictor.ways.len() > 1);
        // An error on a sample that nothing had seen takes the place of its validation error, which tuning flatters.
        let honest =
            |(sample, &error): (&usize, &f64)| once.get(sample).map_or(error, |one| one.predicted - one.measured);
        let errors: Vec<f64> = fit.samples.iter().zip(&fit.errors).map(honest).collect();
        let is_later = split.kind == SplitKind::Blocks && split.folds == 1;
        Report {
            backend: self.run.host.machine().backend(),
            recipe: self.recipe.clone(),
            simulated: self.simulated,
            target: data.target.clone(),
            unit: data.unit.clone(),
            inputs: data.input_names(),
            left_out: data.survey.as_ref().map(|survey| survey.left_out.clone()).unwrap_or_default(),
            bands: data.samples.shots.as_ref().map(|shots| shots.bands.clone()).unwrap_or_default(),
            sampling: data.samples.shots.as_ref().map(Shots::sampling),
            split,
            test: score(&guesses),
            reach: self.reach(&errors, &fit.units),
            trace: Trace {
                axis: data.axis,
                places: once.keys().map(|&sample| data.places[sample]).collect(),
                measured: once.values().map(|guess| guess.measured).collect(),
                predicted: once.values().map(|guess| guess.predicted).collect(),
                reach: once.values().map(|guess| guess.reach as f32).collect(),
            },
            candidates: candidates.collect(),
            alone: ways.map(|(index, way)| (way.evidence, rmse_of(&|tested| &tested.ways[index]))).collect(),
            importance: self.importance(tested),
            drift: if is_later { tested[0].drift.clone() } else { Vec::new() },
            history: self.history(fit),
            timing: data.timing,
            ensemble,
            notes: self.notes(split, tested, fit),
        }
    }

    /// Every held-out prediction, fold after fold, and its sample. In cross-validation, a fold's interval comes from
    /// the other folds' held-out errors, as the final model's does from all of them.
    fn guesses(&self, scoring: &Scoring, tested: &[Tested]) -> (Vec<usize>, Vec<Guess>) {
        let (held_out, readings) = (|| scoring.folds.iter().zip(tested), &self.data.readings);
        let predictions: BTreeMap<usize, f64> = held_out()
            .flat_map(|(fold, tested)| fold.test.iter().copied().zip(tested.ways[0].iter().copied()))
            .collect();
        let guesses = held_out().flat_map(|(fold, tested)| {
            let others = predictions.iter().filter(|(sample, _)| fold.train.binary_search(sample).is_ok());
            let (errors, units): (Vec<f64>, Vec<usize>) =
                others.map(|(&sample, predicted)| (predicted - readings[sample], scoring.units[sample])).unzip();
            let reach = if errors.is_empty() { tested.reach } else { self.reach(&errors, &units) };
            fold.test.iter().enumerate().map(move |(index, &sample)| {
                let (predicted, baseline) = (tested.ways[0][index], tested.candidates[0][index]);
                (sample, Guess { measured: readings[sample], predicted, baseline, reach, unit: scoring.units[sample] })
            })
        });
        guesses.unzip()
    }

    /// How far a 90% interval must reach, given held-out errors in the order of their samples.
    pub fn reach(&self, errors: &[f64], units: &[usize]) -> f64 {
        let periods = Vec::from_iter((0..errors.len()).map(|index| index * PERIODS / errors.len()));
        reach(errors, units).max(if self.data.is_in_time { worst_reach(errors, &periods) } else { 0.0 })
    }

    fn importance(&self, tested: &[Tested]) -> Vec<(String, f64)> {
        let error = |portion: usize| mean(tested.iter().map(|tested| tested.shuffled[portion])).sqrt();
        let names = self.data.input_names().into_iter().chain(self.data.samples.picture_names());
        let mut rises: Vec<(String, f64)> =
            names.zip(1..).map(|(name, portion)| (name, error(portion) - error(0))).collect();
        rises.sort_by(|a, b| b.1.total_cmp(&a.1));
        rises
    }

    fn history(&self, fit: &Fit) -> Option<History> {
        let (lags, preparation) = (&fit.predictor.lags, fit.predictor.preparation.as_ref()?);
        let (names, spans) = (preparation.inputs(), preparation.spans());
        let delay = |&(column, age): &(usize, usize)| {
            (names[spans.partition_point(|span| span.end <= column)].clone(), age as u32)
        };
        let mut delays: Vec<(String, u32)> = lags.delays.iter().map(delay).collect();
        delays.dedup();
        let seconds = self.data.samples.log.as_ref()?.table.times().and_then(|times| usual_step(times.iter().copied()));
        (lags.horizon() > 0).then(|| History { rows: lags.horizon() as u32, seconds, delays })
    }

    fn notes(&self, split: sensor::Split, tested: &[Tested], fit: &Fit) -> Vec<Note> {
        let outside = tested.iter().map(|tested| tested.outside).sum::<u32>();
        let are_whole = matches!(split.kind, SplitKind::Groups | SplitKind::Recordings);
        let stretches =
            self.data.survey.iter().flat_map(|survey| &survey.stretches).map(|stretch| stretch.end - stretch.start);
        let rows = stretches.sum::<u32>();
        let own = [
            (are_whole && split.test_units < ENOUGH_UNITS)
                .then_some(sensor::Note::RoughInterval { units: split.test_units }),
            (outside > 0 && split.folds == 1).then_some(sensor::Note::Outside { samples: outside }),
            (rows > 0 && !self.recipe.table.keep_stretches).then_some(sensor::Note::Stretches { rows }),
            (fit.spikes > 0).then_some(sensor::Note::Spikes { readings: fit.spikes as u32 }),
            (fit.samples.len() < self.data.readings.len())
                .then_some(sensor::Note::Thinned { samples: fit.samples.len() as u32 }),
        ];
        let prepared = fit.predictor.preparation.iter().flat_map(|preparation| preparation.notes()).map(Note::Table);
        own.into_iter().flatten().map(Note::Sensor).chain(self.data.notes.iter().cloned()).chain(prepared).collect()
    }
}
