//! The forest as ONNX. Every row steps down every tree at once, in plain operators, which any runtime has.

use emberlens_onnx::Attribute::Integer;
use emberlens_onnx::Value;

use super::Forest;

impl Forest {
    pub fn onnx<'g>(&self, rows: Value<'g>) -> Value<'g> {
        let [mut roots, mut columns, mut rights, mut depths] = [const { Vec::<usize>::new() }; 4];
        let (mut thresholds, mut values) = (Vec::new(), Vec::new());
        for tree in &self.trees {
            let root = columns.len();
            roots.push(root);
            depths.resize(root + tree.nodes.len(), 0);
            for (number, node) in (root..).zip(&tree.nodes) {
                // A leaf sends every row right, to itself.
                let (column, threshold, right) = match node.right as usize {
                    0 => (0, f32::NEG_INFINITY, number),
                    right => {
                        (depths[number + 1], depths[root + right]) = (depths[number] + 1, depths[number] + 1);
                        (node.column as usize, node.threshold, root + right)
                    }
                };
                columns.push(column);
                thresholds.push(threshold);
                rights.push(right);
            }
            values.extend_from_slice(&tree.values);
        }
        let graph = rows.graph;
        let values = graph.tensor(&values, &[columns.len(), self.outputs]);
        let [columns, thresholds, rights] =
            [graph.indices(&columns), graph.floats(&thresholds), graph.indices(&rights)];
        let shape = Value::concat(&[rows.length(0), graph.integers(&[1])], 0);
        let mut nodes = graph.indices(&roots).apply("Expand", &[shape], &[]);
        for _ in 0..depths.into_iter().max().unwrap_or(0) {
            let cells = rows.apply("GatherElements", &[columns.gather(0, nodes)], &[("axis", Integer(1))]);
            nodes = rights.gather(0, nodes).only_if(cells.is_above(thresholds.gather(0, nodes)), nodes + 1.0);
        }
        values.gather(0, nodes).reduce("ReduceMean", &[1]).map("Flatten")
    }
}
