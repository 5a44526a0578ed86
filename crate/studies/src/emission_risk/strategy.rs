//! The rows that a forest learns from under each strategy for small, imbalanced data: SMOTE, GAN rows or both.

use emberlens_data::random::stream;
use emberlens_protocol::limits;
use emberlens_protocol::risk::ImbalanceStrategy;
use emberlens_stats::Matrix;
use emberlens_stats::forest::{Forest, ForestParams, Target};
use emberlens_stats::scores::mean;
use emberlens_stats::smote::smote;
use emberlens_tables::Preparation;
use serde::{Deserialize, Serialize};

/// Virtual rows, and those of SMOTE, are each kept to about this many.
const MAX_ADDED: usize = 3000;
/// In a larger table, leaves hold several rows.
const MAX_LEAVES: usize = 6000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Rows {
    pub features: Matrix,
    pub classes: Vec<u32>,
    pub class_count: usize,
}

/// The class of each row to add.
fn repeat_classes(counts: impl Iterator<Item = f64> + Clone) -> Vec<u32> {
    let shrinking = (MAX_ADDED as f64 / counts.clone().sum::<f64>()).min(1.0);
    (0..).zip(counts).flat_map(|(class, count)| vec![class; (count * shrinking).round() as usize]).collect()
}

impl Rows {
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.class_count];
        self.classes.iter().for_each(|&class| counts[class as usize] += 1);
        counts
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let classes = rows.iter().map(|&row| self.classes[row]).collect();
        Self { features: self.features.select(rows.iter().copied()), classes, class_count: self.class_count }
    }

    /// For each input, the covariance of its first feature with the class's number.
    pub fn trends(&self, preparation: &Preparation) -> Vec<f64> {
        let middle = mean(self.classes.iter().copied().map(f64::from));
        let rows = || self.features.rows().zip(&self.classes);
        let trend =
            |column: usize| mean(rows().map(|(row, &class)| f64::from(row[column]) * (f64::from(class) - middle)));
        preparation.spans().into_iter().map(|span| trend(span.start)).collect()
    }

    /// Generated rows, made valid for their columns.
    pub fn snapped(&self, values: Vec<f32>, classes: Vec<u32>, preparation: &Preparation) -> Self {
        let mut features = Matrix { columns: self.features.columns, values };
        features.rows_mut().for_each(|row| preparation.snap(row));
        Self { features, classes, class_count: self.class_count }
    }

    pub fn joined(mut self, other: &Self) -> Self {
        self.features.values.extend_from_slice(&other.features.values);
        self.classes.extend_from_slice(&other.classes);
        self
    }

    /// The classes of the virtual rows that a strategy wants. Balanced and mixed, every class ends at twice the largest.
    pub fn classes_to_generate(&self, strategy: ImbalanceStrategy, amount: f64) -> Vec<u32> {
        let counts = self.counts();
        let largest = counts.iter().copied().max().unwrap_or(0) as f64;
        repeat_classes(counts.iter().map(|&count| match (strategy, count as f64) {
            (_, 0.0) => 0.0,
            (ImbalanceStrategy::MixedBalanced, count) => (1.0 + amount) * largest - count,
            (ImbalanceStrategy::MixedProportional, count) => amount * count,
            (ImbalanceStrategy::VirtualProportional, count) => (1.0 + amount) * count,
            (ImbalanceStrategy::VirtualBalanced, _) => (1.0 + amount) * largest,
            _ => amount * largest,
        }))
    }

    fn with_smote(&self, preparation: &Preparation, seed: u64) -> Self {
        let counts = self.counts();
        let largest = counts.iter().copied().max().unwrap_or(0);
        let classes =
            repeat_classes(counts.iter().map(|&count| if count > 0 { (largest - count) as f64 } else { 0.0 }));
        let mut random = stream(seed, "smote");
        let added = classes.chunk_by(u32::eq).flat_map(|run| {
            let own = self.features.select((0..self.classes.len()).filter(|&row| self.classes[row] == run[0]));
            smote(&own, run.len(), &mut random).values
        });
        self.clone().joined(&self.snapped(added.collect(), classes, preparation))
    }

    /// These real rows under a strategy. `generated` is given for those that are virtual.
    pub fn augmented(
        &self,
        strategy: ImbalanceStrategy,
        generated: Option<&Self>,
        preparation: &Preparation,
        seed: u64,
    ) -> Self {
        match (strategy, generated) {
            (ImbalanceStrategy::VirtualBalanced | ImbalanceStrategy::VirtualProportional, Some(generated)) => {
                generated.clone()
            }
            (ImbalanceStrategy::SmoteAndVirtual, Some(generated)) => {
                self.with_smote(preparation, seed).joined(generated)
            }
            (ImbalanceStrategy::MixedBalanced | ImbalanceStrategy::MixedProportional, Some(generated)) => {
                self.clone().joined(generated)
            }
            (ImbalanceStrategy::Smote, _) => self.with_smote(preparation, seed),
            _ => self.clone(),
        }
    }

    /// The most trees whose model is sure to stay within the limit, if every row drawn ends in a leaf of its own.
    pub fn most_trees(&self) -> u32 {
        let nodes = (2 * (self.classes.len() + MAX_ADDED)).min(2 * MAX_LEAVES);
        (limits::MODEL_BYTES / (nodes * (12 + 4 * self.class_count)) as u64) as u32
    }

    pub fn grow(&self, growth: ForestParams) -> Forest {
        let least_leaf = self.classes.len().div_ceil(MAX_LEAVES);
        Forest::grow(
            &self.features,
            Target::Classes(&self.classes, self.class_count),
            ForestParams { least_leaf, ..growth },
        )
    }
}
