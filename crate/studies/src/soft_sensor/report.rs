//! Gathers the folds' held-out predictions and the final fit into a report.

use std::collections::BTreeMap;

use emberlens_protocol::sensor::{self, Candidate, Ensemble, History, Report, Trace};
use emberlens_protocol::{Note, SplitKind, Status};
use emberlens_stats::regression::errors::rmse;
use emberlens_stats::scores::mean;

use super::SensorStudy;
use super::dataset::summary;
use super::fitting::Fit;
use super::frames::Frames;
use super::interval::{Interval, Residual};
use super::testing::FoldResult;
use crate::evaluation::Evaluation;
use crate::evaluation::regression::{Prediction, score};

/// With fewer recordings or groups than this, an interval is called rough.
const ENOUGH_UNITS: u32 = 12;

impl SensorStudy<'_> {
    pub fn report(
        &self,
        evaluation: &Evaluation,
        tested: &[FoldResult],
        fit: &Fit,
        ensemble: Option<Ensemble>,
    ) -> Report {
        let (data, split) = (self.data, summary(evaluation));
        let (samples, held_out) = self.held_out(evaluation, tested);
        // Of repeated cross-validation, the last repeat.
        let once: BTreeMap<usize, Prediction> = samples.iter().copied().zip(held_out.iter().copied()).collect();
        let rmse_of = |predictions: &dyn Fn(&FoldResult) -> &Vec<f64>| {
            let all = tested.iter().flat_map(predictions).zip(&held_out);
            rmse(&Vec::from_iter(all.map(|(predicted, one)| predicted - one.measured)))
        };
        let candidates = fit.candidates.iter().enumerate().map(|(index, candidate)| Candidate {
            method: candidate.method,
            weight: fit.weights[0][index],
            validation_rmse: candidate.error.sqrt() * fit.predictor.target.deviation,
            rmse: rmse_of(&|tested| &tested.candidates[index]),
        });
        let evidence_models =
            fit.predictor.evidence_models.iter().enumerate().filter(|_| fit.predictor.evidence_models.len() > 1);
        let is_later = split.kind == SplitKind::Blocks && split.folds == 1;
        Report {
            backend: self.run.host.device().backend(),
            recipe: self.recipe.clone(),
            simulated: self.simulated,
            target: data.target.clone(),
            unit: data.unit.clone(),
            inputs: fit.predictor.inputs(),
            left_out: data.survey().map(|survey| survey.left_out.clone()).unwrap_or_default(),
            bands: data.samples.images.as_ref().map(|images| images.bands.clone()).unwrap_or_default(),
            sampling: data.samples.images.as_deref().map(Frames::sampling),
            split,
            test: score(&held_out),
            half_width: fit.predictor.evidence_models[0].interval.half_width,
            trace: Trace {
                axis: data.axis,
                places: once.keys().map(|&sample| data.places[sample]).collect(),
                measured: once.values().map(|one| one.measured).collect(),
                predicted: once.values().map(|one| one.predicted).collect(),
                half_width: once.values().map(|one| one.half_width as f32).collect(),
            },
            candidates: candidates.collect(),
            alone: evidence_models
                .map(|(index, evidence_model)| {
                    (evidence_model.evidence, rmse_of(&|tested| &tested.evidence_models[index]))
                })
                .collect(),
            importance: self.importance(tested, fit),
            drift: if is_later { tested[0].drift.clone() } else { Vec::new() },
            history: self.history(fit),
            timing: data.timing,
            join: data.survey().and_then(|survey| survey.join.clone()),
            ensemble,
            notes: self.notes(split, tested, fit),
        }
    }

    /// Each held-out sample's, from the last repeat that tested it.
    fn residuals(evaluation: &Evaluation, tested: &[FoldResult]) -> BTreeMap<usize, Residual> {
        let of_fold = |tested: &FoldResult| {
            Vec::from_iter(tested.samples.iter().enumerate().map(|(index, &sample)| {
                let (predicted, is_healthy) = (tested.evidence_models[0][index], tested.added_errors[index].1);
                let error = predicted - tested.measured[index];
                (sample, Residual { predicted, error, unit: evaluation.units()[sample], is_healthy })
            }))
        };
        tested.iter().flat_map(of_fold).collect()
    }

    /// An error on a sample that nothing had seen takes the place of its validation error, which tuning biases low.
    pub fn final_interval(&self, evaluation: &Evaluation, tested: &[FoldResult], fit: &Fit) -> Interval {
        let held_out = Self::residuals(evaluation, tested);
        let honest =
            |(sample, own): (&usize, &Residual)| Residual { unit: own.unit, ..*held_out.get(sample).unwrap_or(own) };
        Interval::fit(fit.samples.iter().zip(&fit.residuals).map(honest).collect(), self.data.is_in_time)
    }

    /// Every held-out prediction, fold after fold, and its sample. In cross-validation, a fold's interval comes from
    /// the other folds' held-out errors, as the final model's does from all of them.
    fn held_out(&self, evaluation: &Evaluation, tested: &[FoldResult]) -> (Vec<usize>, Vec<Prediction>) {
        let residuals = Self::residuals(evaluation, tested);
        // A single split holds out the end of a log, which has no training readings around it.
        let is_between = evaluation.folds().len() > 1;
        let held_out = evaluation.folds().iter().zip(tested).flat_map(|(fold, tested)| {
            let others = Vec::from_iter(fold.train.iter().filter_map(|sample| residuals.get(sample).copied()));
            let interval =
                if others.is_empty() { tested.interval } else { Interval::fit(others, self.data.is_in_time) };
            tested.samples.iter().enumerate().map(move |(index, &sample)| {
                let (predicted, baseline) = (tested.evidence_models[0][index], tested.candidates[0][index]);
                let nearest = is_between.then(|| evaluation.nearest_in_time(fold, sample)).flatten();
                let half_width = interval.half_width(predicted, tested.added_errors[index].0);
                (
                    sample,
                    Prediction {
                        measured: tested.measured[index],
                        nearest_in_time: nearest.map(|nearest| self.data.readings[nearest]),
                        predicted,
                        baseline,
                        half_width,
                        unit: evaluation.units()[sample],
                    },
                )
            })
        });
        held_out.unzip()
    }

    /// An input that a fold did not use changed nothing there.
    fn importance(&self, tested: &[FoldResult], fit: &Fit) -> Vec<(String, f64)> {
        let error = |name: Option<&String>| {
            let in_fold = |FoldResult { shuffled: (plain, each), .. }: &FoldResult| {
                each.iter().find(|(own, _)| Some(own) == name).map_or(*plain, |(_, error)| *error)
            };
            mean(tested.iter().map(in_fold)).sqrt()
        };
        let names = fit.predictor.inputs().into_iter().chain(self.data.samples.picture_names());
        let mut rises = Vec::from_iter(names.map(|name| (name.clone(), error(Some(&name)) - error(None))));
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
        let seconds = fit.predictor.checks.as_ref()?.step;
        (lags.horizon() > 0).then(|| History { rows: lags.horizon() as u32, seconds, delays })
    }

    fn notes(&self, split: sensor::Split, tested: &[FoldResult], fit: &Fit) -> Vec<Note> {
        let outside = tested.iter().map(|tested| tested.outside).sum::<u32>();
        let are_whole = matches!(split.kind, SplitKind::Groups | SplitKind::Recordings);
        let stretches = self
            .data
            .survey()
            .into_iter()
            .flat_map(|survey| &survey.stretches)
            .map(|stretch| stretch.end - stretch.start);
        let rows = stretches.sum::<u32>();
        let of_status = |status: Status| tested.iter().map(|tested| tested.statuses[status as usize]).sum::<u32>();
        let (substituted, held_out) = (of_status(Status::Substituted), Status::ALL.map(of_status).iter().sum::<u32>());
        let unscored = held_out - tested.iter().map(|tested| tested.samples.len() as u32).sum::<u32>();
        let unanswered = held_out - of_status(Status::Valid) - substituted;
        let (kept, inputs) = (fit.predictor.inputs().len() as u32, self.data.inputs.len() as u32);
        let own = [
            (substituted + unanswered > 0).then_some(sensor::Note::HeldOutFaults {
                held_out,
                substituted,
                unanswered,
                unscored,
            }),
            (kept < inputs).then_some(sensor::Note::Screened { kept, inputs }),
            fit.predictor.evidence_models[0].interval.varies().then_some(sensor::Note::WidthByLevel),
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
