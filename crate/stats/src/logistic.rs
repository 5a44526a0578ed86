//! Multinomial logistic regression on half-standardised inputs, with a ridge penalty.

use emberlens_onnx::Value;
use serde::{Deserialize, Serialize};

use crate::minimise::minimise;
use crate::{Matrix, Scaler};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Logistic {
    scaler: Scaler,
    /// One row a class.
    weights: Matrix,
    biases: Vec<f32>,
}

fn probabilities(rows: &Matrix, weights: &Matrix, biases: &[f32]) -> Matrix {
    let mut scores = rows.plain().times(weights.transposed());
    for row in scores.rows_mut() {
        row.iter_mut().zip(biases).for_each(|(score, bias)| *score += bias);
        let highest = row.iter().copied().fold(f32::MIN, f32::max);
        row.iter_mut().for_each(|score| *score = (*score - highest).exp());
        let total: f32 = row.iter().sum();
        row.iter_mut().for_each(|score| *score /= total);
    }
    scores
}

impl Logistic {
    /// The regularisation path: one model for each penalty, each warm-started from the one before. The loss is the mean
    /// cross-entropy plus half the penalty times the squared weights.
    pub fn fit_path(rows: Matrix, truth: &[usize], classes: usize, penalties: &[f64]) -> Vec<Self> {
        let scaler = Scaler::half_standardising(&rows);
        let rows = scaler.apply(rows);
        let (count, size) = (truth.len().max(1) as f64, classes * rows.columns);
        let unpack = |point: &[f64]| {
            let mut values: Vec<f32> = point.iter().map(|&value| value as f32).collect();
            let biases = values.split_off(size);
            (Matrix { columns: rows.columns, values }, biases)
        };
        let mut point = vec![0.0; size + classes];
        let mut fit = |penalty: f64| {
            point = minimise(std::mem::take(&mut point), |point| {
                let (weights, biases) = unpack(point);
                let mut errors = probabilities(&rows, &weights, &biases);
                let mut loss = 0.0;
                for (row, &class) in errors.rows_mut().zip(truth) {
                    loss -= f64::from(row[class].max(f32::MIN_POSITIVE)).ln() / count;
                    row[class] -= 1.0;
                }
                let gradients = errors.transposed().times(rows.plain()).values;
                let gradients = gradients
                    .iter()
                    .zip(point)
                    .map(|(&gradient, weight)| f64::from(gradient) / count + penalty * weight);
                let ridge: f64 = point[..size].iter().map(|weight| 0.5 * penalty * weight * weight).sum();
                (loss + ridge, gradients.chain(errors.column_means()).collect())
            });
            let (weights, biases) = unpack(&point);
            Self { scaler: scaler.clone(), weights, biases }
        };
        penalties.iter().map(|&penalty| fit(penalty)).collect()
    }

    pub fn probabilities(&self, rows: Matrix) -> Matrix {
        probabilities(&self.scaler.apply(rows), &self.weights, &self.biases)
    }

    pub fn onnx<'g>(&self, rows: Value<'g>) -> Value<'g> {
        let weights = self.weights.constant(rows.graph).transpose(&[1, 0]);
        (self.scaler.onnx(rows).matmul(weights) + rows.graph.floats(&self.biases)).map("Softmax")
    }

    /// Whether its parts have this shape, which a file need not guarantee.
    pub fn is_valid_for(&self, columns: usize, classes: usize) -> bool {
        self.scaler.is_valid_for(columns) && self.weights.has_shape(classes, columns) && self.biases.len() == classes
    }
}
