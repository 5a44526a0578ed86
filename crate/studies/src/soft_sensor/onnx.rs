//! The model as ONNX, in its way of predicting from the fullest evidence.

use emberlens_data::onnx::Images;
use emberlens_neural::mobilenet_onnx;
use emberlens_onnx::Length::Any;
use emberlens_onnx::{END, Graph, Kind, Value};
use emberlens_protocol::sensor::Evidence;
use emberlens_protocol::{Error, FeatureNetwork, Result};

use super::Model;
use super::features::{FeatureExtractor, FeaturePipeline, Visible};
use super::inputs::{PLANE, PRETRAINED, SIDE};
use super::lags::Lags;
use super::learner::{Learner, Regressor};
use super::reliance::Reliance;
use super::samples::MAX_INPUT;
use crate::health::OnnxChecked;
use crate::onnx::{Recent, note, table};

/// As in [`super::inputs::Inputs`], with the number of planes of pixels.
#[derive(Default)]
struct Inputs<'g> {
    table: Option<Value<'g>>,
    pixels: Option<Value<'g>>,
    pretrained: Option<Value<'g>>,
    planes: usize,
}

impl Lags {
    /// The sums are made in the order of [`Self::design`], so that a forest sees the very same numbers.
    fn onnx<'g>(&self, past: Value<'g>, rows: Value<'g>) -> Value<'g> {
        let before = |age: usize| past.gather(0, (rows - age as f64).max(0.0));
        let (mut columns, mut newest) = (vec![before(0)], 1);
        for &oldest in &self.edges {
            let share = f64::from(1.0 / (oldest + 1 - newest) as f32);
            columns.extend((newest..=oldest).map(|age| before(age) * share).reduce(|sum, term| sum + term));
            newest = oldest + 1;
        }
        columns.extend(self.delays.iter().map(|&(column, age)| before(age).slice(1, column as i64, column as i64 + 1)));
        Value::concat(&columns, 1)
    }
}

impl Reliance {
    /// The status and the added error of [`Self::judge`], each `[samples, 1]`.
    fn onnx<'g>(&self, checked: &OnnxChecked<'g>, rows: Value<'g>) -> [Value<'g>; 2] {
        let graph = rows.graph;
        let [reliance, added_error] = checked.costs(&self.sensitivity).map(|costs| {
            let at_age = |(age, shares): (usize, &[f32])| {
                let weighted = costs.matmul(graph.tensor(shares, &[shares.len(), 1]).cast(Kind::F64));
                weighted.gather(0, (rows - age as f64).max(0.0))
            };
            self.shares.rows().enumerate().map(at_age).reduce(|sum, term| sum + term).expect("there is a present")
        });
        let short_past = graph.doubles(&[&self.short_past[..], &[0.0]].concat());
        let short_past = short_past.gather(0, rows.min(self.short_past.len() as f64)).reshape(&[-1, 1]);
        [checked.status(&self.sensitivity, [reliance, added_error], rows), added_error + short_past]
    }
}

fn halved(pixels: Value) -> Value {
    pixels.reshape(&[0, -1, SIDE as i64, SIDE as i64]).halve("AveragePool").map("Flatten")
}

fn grey_ratios<'g>(pixels: Value<'g>, planes: usize) -> Value<'g> {
    let means = pixels.reshape(&[0, -1, PLANE as i64]).reduce("ReduceMean", &[2]).map("Flatten");
    let ratios = |plane: i64| {
        let own = means.slice(1, plane, plane + 1);
        own / (own + means.slice(1, 0, plane) + 1e-6)
    };
    Value::concat(&Vec::from_iter([means].into_iter().chain((1..planes as i64).map(ratios))), 1)
}

fn texture(pixels: Value) -> Value {
    let planes = pixels.reshape(&[0, -1, PLANE as i64]);
    let contrast = |step: i64| planes.slice(2, 0, -step) - planes.slice(2, step, END);
    let differences = [planes - planes.reduce("ReduceMean", &[2]), contrast(1), contrast(SIDE as i64)];
    let squares = differences.map(|differences| differences.reduce("ReduceSumSquare", &[2]));
    (Value::concat(&squares, 2) / PLANE as f64).map("Sqrt").map("Flatten")
}

impl FeaturePipeline {
    fn onnx<'g>(&self, inputs: &Inputs<'g>) -> Option<Value<'g>> {
        let pixels = inputs.pixels;
        let seen = match &self.extractor {
            FeatureExtractor::GreyRatios => grey_ratios(pixels?, inputs.planes),
            FeatureExtractor::Pixels => pixels?,
            FeatureExtractor::Parts(parts) => Value::concat(&[parts.onnx(halved(pixels?)), texture(pixels?)], 1),
            FeatureExtractor::Pretrained => inputs.pretrained?,
            FeatureExtractor::Boltzmann(Visible::Table, stack) => stack.onnx(inputs.table?),
            FeatureExtractor::Boltzmann(Visible::HalvedPixels, stack) => stack.onnx(halved(pixels?)),
            FeatureExtractor::Boltzmann(Visible::Pixels, stack) => stack.onnx(pixels?),
        };
        Some(self.scaler.onnx(self.components.as_ref().map_or(seen, |components| components.onnx(seen))))
    }
}

impl Learner {
    /// `[samples, 1]`
    fn onnx<'g>(&self, inputs: &Inputs<'g>) -> Option<Value<'g>> {
        let features = self.extractor.as_ref().and_then(|extractor| extractor.onnx(inputs));
        let columns = Vec::from_iter(features.into_iter().chain(inputs.table.filter(|_| self.reads_table)));
        let rows = (!columns.is_empty()).then(|| Value::concat(&columns, 1));
        Some(match &self.regressor {
            Regressor::Constant(value) => inputs.table.or(inputs.pixels)?.slice(1, 0, 1) * 0.0 + f64::from(*value),
            Regressor::Ridge(ridge) => ridge.onnx(rows?),
            Regressor::Lssvr(lssvr) => lssvr.onnx(rows?),
            Regressor::LogLssvr(lssvr, logarithm) => logarithm.onnx(lssvr.onnx(rows?)),
            Regressor::Forest(forest) => forest.onnx(rows?),
        })
    }
}

impl Model {
    /// Every sample comes twice, first alone and then averaged with its past, so that one set of learners serves both.
    fn picture_inputs<'g>(&self, graph: &'g Graph, mobilenet: &[u8]) -> Result<Inputs<'g>> {
        let (bands, sampling) = (self.report.bands.len(), self.report.sampling.ok_or(Error::DamagedModel)?);
        note(graph, "bands", &self.report.bands);
        let meaning = match bands {
            0 => "Whole RGB frames, upright and of any size: one a sample.",
            _ => {
                "Whole frames as RGB, upright and of any size: for each sample, one of each of the metadata's `bands`."
            }
        };
        let images = Images::input(graph, sampling, meaning);
        let colours = images.picture().halve("AveragePool") / 255.0;
        let (pixels, planes) = if bands == 0 { (colours, 3) } else { (colours.reduce("ReduceMean", &[1]), bands) };
        let pixels = pixels.reshape(&[-1, (planes * PLANE) as i64]);
        let pretrained = mobilenet_onnx(mobilenet, images.square(FeatureNetwork::Mobilenet.side()))?;
        let pretrained = pretrained.reshape(&[-1, (bands.max(1) * PRETRAINED) as i64]);
        let recent = Recent::new(pixels, self.context, sampling);
        let twice = |rows: Value<'g>| Some(Value::concat(&[rows, recent.mean(rows)], 0));
        Ok(Inputs { table: None, pixels: twice(pixels), pretrained: twice(pretrained), planes })
    }

    pub(crate) fn onnx(&self, graph: &Graph, mobilenet: &[u8]) -> Result<()> {
        let (predictor, evidence_model) = (&self.predictor, &self.predictor.evidence_models[0]);
        let has_images = evidence_model.evidence != Evidence::Table;
        note(graph, "target", &self.report.target);
        note(graph, "unit", &self.report.unit);
        note(graph, "reach", &evidence_model.interval.half_width);
        note(graph, "reference_oxygen", &self.report.recipe.sensor.oxygen.as_ref().map(|oxygen| oxygen.reference));
        let mut inputs = if has_images { self.picture_inputs(graph, mobilenet)? } else { Inputs::default() };
        let length = if has_images { "samples" } else { "rows" };
        // Without a table, every sample has an answer and nothing widens its interval.
        let [mut unanswered, mut added_error] = [graph.scalar(0.0, Kind::F64); 2];
        let mut health = None;
        if let Some(((preparation, checks), reliance)) = predictor.table().zip(evidence_model.reliance.as_ref()) {
            let (horizon, farthest) = (predictor.lags.horizon(), f64::from(MAX_INPUT));
            let checked = table(graph, (preparation, checks), self.window, horizon);
            let past = checked.features.max(-farthest).min(farthest);
            let rows = match has_images && horizon > 0 {
                true => graph.input("rows", Kind::I64, &[Any("samples")], "Each sample's row of `table`, from 0."),
                false => past.length(0).count_up(),
            };
            let [status, added] = reliance.onnx(&checked, rows);
            unanswered = OnnxChecked::unanswered(status).reshape(&[-1]);
            added_error = added.reshape(&[-1]) * predictor.target.deviation.powi(2);
            health = Some((checked, status));
            let design = predictor.lags.onnx(past, rows);
            inputs.table = Some(if has_images { Value::concat(&[design; 2], 0) } else { design });
        }
        let mut blended = graph.scalar(0.0, Kind::F32);
        for (weight, learner) in &evidence_model.blend.0 {
            blended = blended + learner.onnx(&inputs).ok_or(Error::DamagedModel)? * *weight;
        }
        let values = blended.cast(Kind::F64) * predictor.target.deviation + predictor.target.mean;
        let values = values.reshape(&[1 + i64::from(has_images), -1]) + unanswered;
        let half_widths = evidence_model.interval.onnx(values, added_error);
        let outputs = [
            ("value", values, "The metadata's `target`, in its own unit."),
            ("low", values - half_widths, "The lower end of its 90% interval."),
            ("high", values + half_widths, "The upper end."),
        ];
        for half in 0..1 + i64::from(has_images) {
            for (name, values, meaning) in outputs {
                let (name, meaning) =
                    if half == 0 { (name.into(), meaning) } else { (format!("{name}_in_video"), Recent::MEANING) };
                graph.output(
                    &name,
                    values.slice(0, half, half + 1).reshape(&[-1]).cast(Kind::F32),
                    &[Any(length)],
                    meaning,
                );
            }
        }
        health.into_iter().for_each(|(checked, status)| checked.add_outputs(status, length));
        Ok(())
    }
}
