//! Grows trees.
//!
//! Gini impurity is the variance of one-hot classes, so one criterion serves classification and regression. The best
//! split maximises the sum, over both children, of the squared output totals divided by the child's weight.

use std::ops::Range;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::bins::{BINS, Binned};
use super::{ForestParams, Node, Target, Tree};
use crate::Matrix;

/// Totals lie in groups of four, which compile to SIMD.
type Lanes = [f32; 4];

/// A row of a tree's bootstrap sample. It adds `amount` to the total of `output`.
#[derive(Clone, Copy)]
struct Sample {
    row: u32,
    output: u32,
    amount: f32,
    weight: f32,
}

#[derive(Clone, Copy)]
struct Split {
    score: f32,
    column: usize,
    /// The last bin on the left.
    below: usize,
    threshold: f32,
}

struct TreeBuilder<'a> {
    columns: &'a [Binned],
    /// The columns, shuffled a little further at each node.
    order: Vec<usize>,
    tried: usize,
    least_leaf: usize,
    is_extra_tree: bool,
    /// The histogram of one column. It is all zeros between two searches.
    bin_totals: Vec<Lanes>,
    bin_sizes: [(f32, u32); BINS],
    totals: Vec<Lanes>,
    left: Vec<Lanes>,
}

pub(super) fn trees(rows: &Matrix, target: Target, outputs: usize, growth: &ForestParams) -> Vec<Tree> {
    let columns: Vec<_> = (0..rows.columns).map(|column| Binned::new(rows.rows().map(|row| row[column]))).collect();
    // Numbers are centred, since sums of squares in single precision would lose small differences.
    let (templates, centre, default_features): (Vec<Sample>, _, _) = match target {
        Target::Classes(classes, count) => {
            let mut sizes = vec![0.0; count];
            classes.iter().for_each(|&class| sizes[class as usize] += 1.0);
            let samples = |(row, &output): (u32, &u32)| {
                let weight = if growth.balanced { 1.0 / sizes[output as usize] } else { 1.0 };
                Sample { row, output, amount: weight, weight }
            };
            ((0..).zip(classes).map(samples).collect(), 0.0, rows.columns.isqrt())
        }
        Target::Values(values) => {
            let centre = crate::scores::mean(values.iter().map(|&value| value.into())) as f32;
            let samples = |(row, value): (u32, &f32)| Sample { row, output: 0, amount: value - centre, weight: 1.0 };
            ((0..).zip(values).map(samples).collect(), centre, rows.columns / 3)
        }
    };
    let groups = outputs.div_ceil(4);
    let grow = |number: u32| {
        let mut random = ChaCha8Rng::seed_from_u64(growth.seed);
        random.set_stream(number.into());
        let is_extra_tree = growth.mixed && number % 2 == 1;
        let takes_all = is_extra_tree && templates.len() <= growth.most_rows;
        let mut draws = vec![u32::from(takes_all); templates.len()];
        for _ in 0..if takes_all { 0 } else { templates.len().min(growth.most_rows) } {
            draws[random.random_range(0..templates.len() as u32) as usize] += 1;
        }
        let samples = templates.iter().zip(draws).filter(|(_, draws)| *draws > 0).map(|(row, draws)| Sample {
            amount: row.amount * draws as f32,
            weight: row.weight * draws as f32,
            ..*row
        });
        let mut builder = TreeBuilder {
            columns: &columns,
            order: (0..columns.len()).collect(),
            tried: growth.tried.unwrap_or(default_features).max(1),
            least_leaf: growth.least_leaf.max(1),
            is_extra_tree,
            bin_totals: vec![[0.0; 4]; BINS * groups],
            bin_sizes: [(0.0, 0); BINS],
            totals: vec![[0.0; 4]; groups],
            left: vec![[0.0; 4]; groups],
        };
        let mut tree = builder.tree(&mut samples.collect::<Vec<_>>(), outputs, &mut random);
        tree.values.iter_mut().for_each(|value| *value += centre);
        tree
    };
    growth.trees.clone().map(grow).collect()
}

impl TreeBuilder<'_> {
    fn tree(&mut self, all: &mut [Sample], outputs: usize, random: &mut ChaCha8Rng) -> Tree {
        let mut tree = Tree::default();
        // Each entry holds a node's samples, and its parent if it is a right child.
        let mut stack: Vec<(Range<usize>, Option<usize>)> = vec![(0..all.len(), None)];
        while let Some((range, parent)) = stack.pop() {
            let (number, samples) = (tree.nodes.len(), &mut all[range.clone()]);
            if let Some(parent) = parent {
                tree.nodes[parent].right = number as u32;
            }
            self.totals.fill([0.0; 4]);
            let (totals, first) = (self.totals.as_flattened_mut(), samples[0]);
            let (mut weight, mut is_pure) = (0.0, true);
            for row in samples.iter() {
                totals[row.output as usize] += row.amount;
                weight += row.weight;
                is_pure &= row.output == first.output && row.amount * first.weight == first.amount * row.weight;
            }
            tree.values.extend(totals[..outputs].iter().map(|total| total / weight));
            let may_split = !is_pure && samples.len() >= 2 * self.least_leaf;
            let Some(split) = may_split.then(|| self.best_split(samples, weight, random)).flatten() else {
                tree.nodes.push(Node::default());
                continue;
            };
            let column = &self.columns[split.column];
            let mut left = 0;
            for place in 0..samples.len() {
                samples.swap(left, place);
                left += usize::from(usize::from(column.bins[samples[left].row as usize]) <= split.below);
            }
            tree.nodes.push(Node { column: split.column as u32, threshold: split.threshold, right: 0 });
            stack.extend([(range.start + left..range.end, Some(number)), (range.start..range.start + left, None)]);
        }
        tree
    }

    /// A column that cannot split these rows does not count as tried.
    fn best_split(&mut self, samples: &[Sample], weight: f32, random: &mut ChaCha8Rng) -> Option<Split> {
        let (mut best, mut tried) = (None::<Split>, 0);
        for place in 0..self.order.len() {
            let other = random.random_range(place as u32..self.order.len() as u32);
            self.order.swap(place, other as usize);
            let split = match self.is_extra_tree {
                true => self.random_split(self.order[place], samples, weight, random),
                false => self.best_threshold(self.order[place], samples, weight),
            };
            if let Some(split) = split {
                best = best.filter(|best| best.score >= split.score).or(Some(split));
                tried += 1;
                if tried == self.tried {
                    break;
                }
            }
        }
        best
    }

    fn random_split(
        &mut self,
        column: usize,
        samples: &[Sample],
        weight: f32,
        random: &mut ChaCha8Rng,
    ) -> Option<Split> {
        let bin = |row: &Sample| usize::from(self.columns[column].bins[row.row as usize]);
        let (low, high) = samples.iter().map(bin).fold((BINS, 0), |(low, high), bin| (bin.min(low), bin.max(high)));
        let (below, threshold) = (low < high).then(|| self.columns[column].cut(low, high, random.random()))?;
        self.left.fill([0.0; 4]);
        let (left, mut left_weight, mut left_rows) = (self.left.as_flattened_mut(), 0.0, 0);
        for row in samples {
            // Multiplying avoids a branch that would be mispredicted half the time.
            let is_left = u8::from(bin(row) <= below);
            left[row.output as usize] += f32::from(is_left) * row.amount;
            (left_weight, left_rows) =
                (left_weight + f32::from(is_left) * row.weight, left_rows + usize::from(is_left));
        }
        let right_weight = f32::max(weight - left_weight, 1e-12);
        let sides = left.iter().zip(self.totals.as_flattened());
        let score = sides.map(|(left, total)| left * left / left_weight + (total - left).powi(2) / right_weight).sum();
        (left_rows.min(samples.len() - left_rows) >= self.least_leaf).then_some(Split {
            score,
            column,
            below,
            threshold,
        })
    }

    fn best_threshold(&mut self, column: usize, samples: &[Sample], weight: f32) -> Option<Split> {
        let (bins, groups) = (&self.columns[column].bins, self.totals.len());
        // Deep in a tree few bins hold a row, and only those are visited.
        let mut occupied = [0u64; BINS / 64];
        let bin_totals = self.bin_totals.as_flattened_mut();
        for row in samples {
            let bin = usize::from(bins[row.row as usize]);
            occupied[bin / 64] |= 1 << (bin % 64);
            bin_totals[4 * groups * bin + row.output as usize] += row.amount;
            self.bin_sizes[bin].0 += row.weight;
            self.bin_sizes[bin].1 += 1;
        }
        self.left.fill([0.0; 4]);
        // The best split's score, and the occupied bins on either side of it.
        let mut best = (-1.0, 0, 0);
        let (mut left_weight, mut left_rows, mut below, mut score) = (0.0, 0, 0, -1.0);
        for (word, mut bits) in occupied.into_iter().enumerate() {
            while bits != 0 {
                let bin = 64 * word + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                if score > best.0 {
                    best = (score, below, bin);
                }
                let (added_weight, added_rows) = std::mem::take(&mut self.bin_sizes[bin]);
                (left_weight, left_rows, below) = (left_weight + added_weight, left_rows + added_rows as usize, bin);
                let (to_left, to_right) = (1.0 / left_weight, 1.0 / f32::max(weight - left_weight, 1e-12));
                let mut sums = [0.0; 4];
                let added = &mut self.bin_totals[groups * bin..][..groups];
                for ((left, added), totals) in self.left.iter_mut().zip(added).zip(&self.totals) {
                    let added = std::mem::take(added);
                    *left = std::array::from_fn(|lane| left[lane] + added[lane]);
                    sums = std::array::from_fn(|lane| {
                        let right = totals[lane] - left[lane];
                        sums[lane] + left[lane] * left[lane] * to_left + right * right * to_right
                    });
                }
                let is_allowed = left_rows >= self.least_leaf && samples.len() - left_rows >= self.least_leaf;
                score = if is_allowed { (sums[0] + sums[2]) + (sums[1] + sums[3]) } else { -1.0 };
            }
        }
        let (score, below, above) = best;
        (score >= 0.0).then(|| Split { score, column, below, threshold: self.columns[column].between(below, above) })
    }
}
