//! Feature contributions and permutation importance. An input is a range of columns, because a category is one-hot
//! encoded.

use std::ops::Range;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::Forest;
use crate::Matrix;
use crate::scores::brier;

const SHUFFLES: usize = 3;

impl Forest {
    /// How much each column's splits changed an output along the row's decision paths (Saabas's method). The
    /// contributions and the mean of the roots add up to the prediction.
    pub fn contributions(&self, row: &[f32], output: usize) -> Vec<f32> {
        let mut sums = vec![0.0; self.columns];
        for tree in &self.trees {
            let value = |node: usize| tree.values[node * self.outputs + output];
            let credit = |node: usize, child| sums[tree.nodes[node].column as usize] += value(child) - value(node);
            tree.descend(0, |column| row[column], credit);
        }
        sums.iter().map(|sum| sum / self.trees.len() as f32).collect()
    }

    /// Permutation importance: the mean increase in the Brier score when each input is shuffled among the rows.
    pub fn importance(&self, rows: &Matrix, classes: &[u32], inputs: &[Range<usize>], seed: u64) -> Vec<f64> {
        let mut input_of = vec![0; self.columns];
        inputs.iter().enumerate().for_each(|(input, columns)| input_of[columns.clone()].fill(input));
        let (mut random, mut donors) = (ChaCha8Rng::seed_from_u64(seed), Vec::from_iter(0..rows.height()));
        let (unshuffled, mut increases) = (self.predict(rows), vec![0.0; inputs.len()]);
        for _ in 0..SHUFFLES {
            donors.shuffle(&mut random);
            for (number, &donor) in donors.iter().enumerate() {
                let (unshuffled, class) = (unshuffled.row(number), classes[number] as usize);
                let mut changed = Matrix::from_rows(self.outputs, vec![unshuffled; inputs.len()]);
                self.permute_each_input(rows.row(number), rows.row(donor), &input_of, &mut changed);
                for (increase, changed) in increases.iter_mut().zip(changed.rows()) {
                    *increase += (brier(changed, class) - brier(unshuffled, class)) / (SHUFFLES * rows.height()) as f64;
                }
            }
        }
        increases
    }

    /// Only an input on a row's decision path can change its leaf, so only those inputs are evaluated again, from their
    /// first split.
    fn permute_each_input(&self, row: &[f32], donor: &[f32], input_of: &[usize], changed: &mut Matrix) {
        let mut first_splits: Vec<(usize, usize)> = Vec::new();
        for tree in &self.trees {
            let record = |node: usize, _| {
                let input = input_of[tree.nodes[node].column as usize];
                if first_splits.iter().all(|known| known.0 != input) {
                    first_splits.push((input, node));
                }
            };
            let before = tree.value(tree.descend(0, |column| row[column], record), self.outputs);
            for (input, node) in first_splits.drain(..) {
                let value = |column: usize| if input_of[column] == input { donor[column] } else { row[column] };
                let after = tree.value(tree.descend(node, value, |_, _| {}), self.outputs);
                let sums = changed.values[input * self.outputs..].iter_mut();
                for (sum, (after, before)) in sums.zip(after.iter().zip(before)) {
                    *sum += (after - before) / self.trees.len() as f32;
                }
            }
        }
    }
}
