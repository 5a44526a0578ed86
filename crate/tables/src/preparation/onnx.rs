//! The preparation as ONNX, to the bit, since a forest's answer jumps at each of its thresholds.

use emberlens_onnx::{Kind, Value};

use super::{Coding, Preparation};

impl Preparation {
    /// Each input that has categories, with their names. In a graph's input, a category is its place in this list.
    pub fn categories(&self) -> impl Iterator<Item = (&str, &[String])> {
        self.inputs.iter().filter_map(|input| match &input.coding {
            Coding::Categories { names, .. } => Some((input.name.as_str(), names.as_slice())),
            Coding::Number(_) => None,
        })
    }

    /// The features of `[rows, inputs]` cells, with NaN for a missing one.
    pub fn onnx<'g>(&self, cells: Value<'g>) -> Value<'g> {
        // Every feature is a scaled number plus a test for a category, of which one is always 0.
        let (mut sources, mut terms) = (Vec::new(), [const { Vec::new() }; 6]);
        for (source, input) in self.inputs.iter().enumerate() {
            for place in 0..input.width() {
                let (scale, category) = match &input.coding {
                    Coding::Number(scale) => (scale.terms(), f64::NAN),
                    Coding::Categories { names, .. } => {
                        ([0.0, 0.0, 0.0, 0.0, 1.0], if names.len() > 1 { place as f64 } else { f64::NAN })
                    }
                };
                sources.push(source);
                terms.iter_mut().zip(scale.into_iter().chain([category])).for_each(|(all, term)| all.push(term));
            }
        }
        let [floor, ceiling, median, mean, deviation, category] = terms.map(|terms| cells.graph.doubles(&terms));
        let cells = cells.gather(1, cells.graph.indices(&sources)).cast(Kind::F64);
        let numbers = (cells.max(floor).min(ceiling).only_if(cells.equals(cells), median) - mean) / deviation;
        numbers.cast(Kind::F32) + cells.equals(category).cast(Kind::F32)
    }
}
