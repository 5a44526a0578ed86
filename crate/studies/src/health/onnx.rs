//! The checks as ONNX. Flags are doubles, 1 or 0, so that they multiply.

use emberlens_onnx::Length::{Any, Fixed};
use emberlens_onnx::{Kind, Value};
use emberlens_protocol::{Cause, Status};
use emberlens_stats::imputation::OnnxImputer;
use emberlens_tables::{HoldLimit, Preparation};

use super::limits::{FARTHEST, Limits};
use super::{InputChecks, ROUNDS, Sensitivity, TIED_GRADIENT, TIED_RESIDUAL, WELL_PREDICTED};
use crate::onnx::note;

/// A table after the checks. Each value is `[rows, inputs]`, unless it says otherwise.
pub struct OnnxChecked<'g> {
    checks: &'g InputChecks,
    imputer: OnnxImputer<'g>,
    /// The cells as they were read.
    table: Value<'g>,
    /// `[rows, features]`
    pub features: Value<'g>,
    causes: Value<'g>,
    failed: Value<'g>,
    inconsistent: Value<'g>,
    doubts: Value<'g>,
    /// `[rows, 1]`
    stopped: Value<'g>,
}

fn flag(condition: Value) -> Value {
    condition.cast(Kind::F64)
}

fn not(flags: Value) -> Value {
    flags * -1.0 + 1.0
}

fn sum(cells: Value) -> Value {
    cells.reduce("ReduceSum", &[1])
}

impl InputChecks {
    /// Checks `[rows, inputs]` cells.
    pub fn onnx<'g>(&'g self, preparation: &Preparation, table: Value<'g>) -> OnnxChecked<'g> {
        let (graph, read, inputs) = (table.graph, table.cast(Kind::F64), self.limits.len());
        let each = |term: &dyn Fn(usize) -> f64| graph.doubles(&Vec::from_iter((0..inputs).map(term)));
        let limit = |term: fn(&Limits) -> f64| each(&|input| term(&self.limits[input]));
        let (mean, imputer) = (limit(|limits| limits.mean), self.imputer.onnx(graph));
        let is_known = read.map("Abs").is_below(f64::INFINITY);
        let (missing, cells) = (not(flag(is_known)), read.only_if(is_known, mean));
        let beyond =
            |low: Value<'g>, high: Value<'g>| flag(read.is_below(low)).max(flag(read.is_above(high))) * not(missing);
        let out_of_range = beyond(limit(|limits| limits.range[0]), limit(|limits| limits.range[1]));
        let holds = Vec::from_iter(self.limits.iter().map(|limits| limits.hold.as_ref()));
        let frozen = HoldLimit::onnx(&holds, read) * not(missing + out_of_range);
        let distances = (cells - mean) * limit(Limits::scale);
        let may_be_true = out_of_range
            * not(beyond(limit(|limits| limits.plausible[0]), limit(|limits| limits.plausible[1])))
            * each(&|input| f64::from(self.imputer.errors[input].variance >= WELL_PREDICTED));

        let plain = missing + out_of_range + frozen;
        let as_read = distances.max(-FARTHEST).min(FARTHEST);
        let (mut failed, mut standard) = (plain, imputer.fill(as_read, plain));
        for _ in 0..if (0..inputs).any(|input| self.tolerance(input).is_finite()) { ROUNDS } else { 0 } {
            let residuals = imputer.residuals(standard).map("Abs") * not(failed);
            let scores = residuals / imputer.conditional_variances.map("Sqrt");
            let near_most =
                |sizes: Value<'g>, share: f64| flag(sizes.is_above(sizes.reduce("ReduceMax", &[1]) * share));
            let pulled = near_most(residuals / imputer.conditional_variances, TIED_GRADIENT) * sum(failed).min(1.0);
            let suspects = near_most(scores, TIED_RESIDUAL).max(pulled);
            let is_beyond = flag(residuals.is_above(each(&|input| self.tolerance(input))));
            failed = failed + suspects * sum(suspects * is_beyond).min(1.0);
            standard = imputer.fill(standard, failed);
        }
        let estimates = mean + standard * limit(|limits| limits.deviation.unwrap_or(f64::NAN));
        let features = preparation.onnx(estimates.cast(Kind::F32).only_if(failed.is_above(0.5), table));

        let inconsistent = failed - plain;
        let doubts = distances.squared() * may_be_true + (as_read - standard).squared() * inconsistent;
        let causes = [missing, frozen, out_of_range, inconsistent].into_iter().zip(Cause::ALL);
        let causes = causes.map(|(flags, cause)| flags * f64::from(cause as u8)).reduce(|sum, term| sum + term);
        let causes = causes.expect("there are causes");
        let stopped = self.shutdown.onnx(read, &preparation.inputs());
        OnnxChecked { checks: self, imputer, table, features, causes, failed, inconsistent, doubts, stopped }
    }
}

impl<'g> OnnxChecked<'g> {
    /// As [`InputChecks::worst_errors`]; the variance is `[rows, 1]`.
    fn worst_errors(&self, slopes: &[f64]) -> (Value<'g>, Value<'g>) {
        let slopes = self.failed * self.failed.graph.doubles(slopes);
        let errors = self.imputer.times_covariance(self.failed, slopes);
        let variance = sum(errors * slopes);
        (errors / variance.max(1e-200).map("Sqrt"), variance)
    }

    /// What [`InputChecks::shifted`] adds to the features for one standard error.
    pub fn shift(&self, preparation: &Preparation, slopes: &[f64]) -> Value<'g> {
        let is_number = Vec::from_iter(self.checks.limits.iter().map(|limits| f64::from(limits.deviation.is_some())));
        self.by_feature(preparation, self.worst_errors(slopes).0 * self.failed.graph.doubles(&is_number))
    }

    /// The reliance and the added error of [`Sensitivity::costs`].
    pub fn costs(&self, sensitivity: &Sensitivity) -> [Value<'g>; 2] {
        let graph = self.failed.graph;
        let reliance = self.failed * graph.doubles(&sensitivity.slopes).squared();
        let alone = reliance * self.imputer.conditional_variances;
        let together = self.worst_errors(&sensitivity.slopes).1 / sum(alone).max(1e-200);
        let excess = Vec::from_iter((0..sensitivity.slopes.len()).map(|input| self.checks.excess_variance(input)));
        let effects = reliance * self.doubts;
        let most_drift = Vec::from_iter((0..excess.len()).map(|input| sensitivity.most_drift(input)));
        let is_drift = self.inconsistent * not(flag(self.doubts.is_above(graph.doubles(&most_drift))));
        let added_error = alone * together.max(1.0) + reliance * graph.doubles(&excess);
        [reliance * not(is_drift), added_error + effects * not(self.inconsistent)]
    }

    /// The number of [`Sensitivity::status`] for each of `rows`, given its costs; all are `[samples, 1]`.
    pub fn status(
        &self,
        sensitivity: &Sensitivity,
        [reliance, added_error]: [Value<'g>; 2],
        rows: Value<'g>,
    ) -> Value<'g> {
        let thresholds = sensitivity.thresholds();
        let matters =
            flag(reliance.is_above(thresholds.reliance)).max(flag(added_error.is_above(thresholds.added_error)));
        let all_failed = flag(sum(not(self.failed)).is_below(0.5)).gather(0, rows);
        let invalid = all_failed.max(matters * flag(added_error.is_above(thresholds.lost)));
        let numbered = |flags: Value<'g>, status: Status| flags * f64::from(status as u8);
        matters.max(numbered(invalid, Status::Invalid)).max(numbered(self.stopped.gather(0, rows), Status::Stopped))
    }

    /// The features with each failed reading that may be true in place of its estimate.
    pub fn as_read(&self, preparation: &Preparation) -> Value<'g> {
        preparation.onnx(self.table).only_if(self.by_feature(preparation, self.doubts).is_above(0.0), self.features)
    }

    fn by_feature(&self, preparation: &Preparation, cells: Value<'g>) -> Value<'g> {
        let spans = preparation.spans().into_iter().enumerate();
        cells.gather(1, cells.graph.indices(&Vec::from_iter(spans.flat_map(|(input, span)| span.map(move |_| input)))))
    }

    /// 0 where a status allows an answer, and NaN where not.
    pub fn unanswered(status: Value<'g>) -> Value<'g> {
        (status * 0.0).only_if(status.is_below(f64::from(Status::Invalid as u8)), f64::NAN)
    }

    /// Adds the outputs `status`, of this length, and `faults`.
    pub fn add_outputs(&self, status: Value<'g>, length: &'static str) {
        let (graph, inputs) = (status.graph, self.checks.limits.len());
        note(graph, "statuses", &Status::ALL.map(Status::name));
        let meaning = "Its place in the metadata's `statuses`. Where it is invalid or stopped, the results are NaN.";
        graph.output("status", status.reshape(&[-1]).cast(Kind::I64), &[Any(length)], meaning);
        note(graph, "causes", &Vec::from_iter(["healthy"].into_iter().chain(Cause::ALL.map(Cause::name))));
        let meaning = "Each cell's place in the metadata's `causes`: 0 for a healthy one.";
        graph.output("faults", self.causes.cast(Kind::I64), &[Any("rows"), Fixed(inputs)], meaning);
    }
}
