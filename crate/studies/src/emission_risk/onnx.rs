//! The model as ONNX.

use emberlens_onnx::Length::{Any, Fixed};
use emberlens_onnx::{Graph, Kind, Value};
use emberlens_protocol::Status;

use super::Model;
use super::predict::QUADRATURE;
use crate::health::OnnxChecked;
use crate::onnx::{note, table};

impl Model {
    pub(crate) fn onnx<'g>(&'g self, graph: &'g Graph) {
        let classes = &self.report.levels.classes;
        note(graph, "classes", classes);
        note(graph, "warning_class", &classes[self.report.levels.highest as usize]);
        note(graph, "warning_probability", &self.report.warning);
        let checked = table(graph, (&self.preparation, &self.checks), self.report.window, 0);
        let costs = checked.costs(&self.sensitivity).map(|costs| costs.reduce("ReduceSum", &[1]));
        let status = checked.status(&self.sensitivity, costs, checked.features.length(0).count_up());

        // The rows pass through the forest once for each point of the quadrature, and once as they were read.
        let shift = checked.shift(&self.preparation, &self.sensitivity.slopes);
        let shifted = QUADRATURE.map(|(errors, _)| checked.features + (shift * errors).cast(Kind::F32));
        let all = self.forest.onnx(Value::concat(&[&shifted[..], &[checked.as_read(&self.preparation)]].concat(), 0));
        let all = all.reshape(&[shifted.len() as i64 + 1, -1, classes.len() as i64]);
        let point = |point: usize| all.gather(0, graph.scalar(point as f64, Kind::I64));
        let weighted = QUADRATURE.iter().enumerate().map(|(number, (_, weight))| point(number) * f64::from(*weight));
        let mean = weighted.reduce(|sum, term| sum + term).expect("there are points");
        let warns = |probabilities: Value<'g>| {
            let highest = i64::from(self.report.levels.highest);
            let hundredths = probabilities.slice(-1, highest, highest + 1) * 100.0 + 1e-3;
            hundredths.is_above(self.warning_threshold() as f64).cast(Kind::F64)
        };
        let is_substituted = status.equals(f64::from(Status::Substituted as u8));
        let hides_warning = (warns(all).reduce("ReduceMax", &[0]).reshape(&[-1, 1]) - warns(mean)).max(0.0);
        let status = (status + hides_warning).only_if(is_substituted, status);
        let unanswered = OnnxChecked::unanswered(status).cast(Kind::F32);
        let probabilities = mean.only_if(is_substituted, point(0)) + unanswered;
        let shape = [Any("rows"), Fixed(classes.len())];
        graph.output("probabilities", probabilities, &shape, "In the order of the metadata's `classes`.");
        checked.add_outputs(status, "rows");
    }
}
