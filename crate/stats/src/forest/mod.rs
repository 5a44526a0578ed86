//! A random forest for classification and regression. Its trees can be grown on separate workers.

mod bins;
mod explain;
mod grow;
mod onnx;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Matrix;

#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// Each row's class, and how many classes there are.
    Classes(&'a [u32], usize),
    Values(&'a [f32]),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ForestParams {
    /// A tree depends only on the seed and its number, so ranges grown apart add up to the same forest.
    pub trees: Range<u32>,
    pub seed: u64,
    /// Columns tried at each split. `None` is the root of their number for classes, and a third for values.
    pub tried: Option<usize>,
    /// The fewest distinct rows in a leaf.
    pub least_leaf: usize,
    /// The most rows drawn for one tree.
    pub most_rows: usize,
    /// Whether rows are weighted so that every class has the same total weight.
    pub balanced: bool,
    /// Whether every second tree is an extremely randomised tree, which sees every row and picks its thresholds at
    /// random. That smooths the decision boundaries of a small table.
    pub mixed: bool,
}

impl Default for ForestParams {
    fn default() -> Self {
        Self {
            trees: 0..200,
            seed: 0,
            tried: None,
            least_leaf: 1,
            most_rows: usize::MAX,
            balanced: false,
            mixed: false,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forest {
    columns: usize,
    /// The classes, or 1 for a number.
    outputs: usize,
    trees: Vec<Tree>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Tree {
    /// A node's left child follows it.
    nodes: Vec<Node>,
    /// Each node's class shares or mean. Those of inner nodes explain a prediction.
    values: Vec<f32>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Node {
    column: u32,
    /// Values up to it go left.
    threshold: f32,
    /// 0 in a leaf.
    right: u32,
}

impl Tree {
    /// Walks down from `node` and returns the leaf. `visit` gets each parent and child on the way.
    fn descend(&self, mut node: usize, value: impl Fn(usize) -> f32, mut visit: impl FnMut(usize, usize)) -> usize {
        while let Node { column, threshold, right: right @ 1.. } = self.nodes[node] {
            let child = if value(column as usize) <= threshold { node + 1 } else { right as usize };
            visit(node, child);
            node = child;
        }
        node
    }

    fn value(&self, node: usize, outputs: usize) -> &[f32] {
        &self.values[node * outputs..][..outputs]
    }
}

impl Forest {
    /// There must be at least one row, and every value must be finite.
    pub fn grow(rows: &Matrix, target: Target, growth: ForestParams) -> Self {
        let outputs = if let Target::Classes(_, count) = target { count } else { 1 };
        Self { columns: rows.columns, outputs, trees: grow::trees(rows, target, outputs, &growth) }
    }

    /// Takes the trees of another range.
    pub fn extend(&mut self, other: Self) {
        self.trees.extend(other.trees);
    }

    /// For each row, the classes' probabilities or the one value.
    pub fn predict(&self, rows: &Matrix) -> Matrix {
        // Few enough rows to stay in the cache while every tree passes over them.
        const BLOCK: usize = 512;
        let mut sums = Matrix { columns: self.outputs, values: vec![0.0; rows.height() * self.outputs] };
        let blocks = rows.values.chunks(BLOCK * rows.columns).zip(sums.values.chunks_mut(BLOCK * self.outputs));
        for (block, sums) in blocks {
            for tree in &self.trees {
                for (row, sums) in block.chunks_exact(rows.columns).zip(sums.chunks_exact_mut(self.outputs)) {
                    let leaf = tree.descend(0, |column| row[column], |_, _| {});
                    sums.iter_mut().zip(tree.value(leaf, self.outputs)).for_each(|(sum, value)| *sum += value);
                }
            }
        }
        sums.values.iter_mut().for_each(|sum| *sum /= self.trees.len() as f32);
        sums
    }

    /// Validates a forest that was loaded from a file: it must have this shape, and every path must end in a leaf.
    pub fn is_valid_for(&self, columns: usize, outputs: usize) -> bool {
        let is_valid = |Tree { nodes, values }: &Tree| {
            let leads_down = |(number, node): (usize, &Node)| {
                node.right == 0
                    || (number + 1..nodes.len()).contains(&(node.right as usize)) && (node.column as usize) < columns
            };
            !nodes.is_empty() && values.len() == nodes.len() * outputs && nodes.iter().enumerate().all(leads_down)
        };
        (self.columns, self.outputs) == (columns, outputs) && !self.trees.is_empty() && self.trees.iter().all(is_valid)
    }
}
