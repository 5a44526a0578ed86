//! The model as ONNX.

use emberlens_onnx::Graph;
use emberlens_onnx::Length::{Any, Fixed};

use super::Model;
use crate::onnx::{note, table};

impl Model {
    pub(crate) fn onnx(&self, graph: &Graph) {
        let classes = &self.report.levels.classes;
        note(graph, "classes", classes);
        note(graph, "warning_class", &classes[self.report.levels.highest as usize]);
        note(graph, "warning_probability", &self.report.warning);
        let probabilities = self.forest.onnx(table(graph, &self.preparation, self.report.window, 0));
        let shape = [Any("rows"), Fixed(classes.len())];
        graph.output("probabilities", probabilities, &shape, "In the order of the metadata's `classes`.");
    }
}
