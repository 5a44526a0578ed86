use emberlens_onnx::{Kind, Value};
use faer::Mat;
use serde::{Deserialize, Serialize};

use super::{CrossValidated, Problem, moments};
use crate::Matrix;

/// A linear model with a penalty on its squared factors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ridge {
    pub factors: Vec<f64>,
    pub bias: f64,
}

impl Ridge {
    /// For columns of about unit variance.
    pub fn tune(problem: &Problem) -> CrossValidated<Self> {
        let rows = problem.target.len() as f64;
        Self::validate(problem, &Vec::from_iter((-8..=2).map(|power| rows * 4f64.powi(power))))
    }

    /// Penalties are in rising order.
    pub fn validate(problem: &Problem, penalties: &[f64]) -> CrossValidated<Self> {
        let identity = Mat::identity(problem.rows.columns, problem.rows.columns);
        moments::validate(problem, Matrix::to_faer, &identity, penalties, 0)
            .map(|solution| Self { factors: solution.factors, bias: solution.bias })
    }

    pub fn predict(&self, rows: &Matrix) -> Vec<f32> {
        let terms = |row: &[f32]| row.iter().zip(&self.factors).map(|(&value, factor)| f64::from(value) * factor).sum();
        rows.rows().map(terms).map(|sum: f64| (sum + self.bias) as f32).collect()
    }

    pub fn onnx<'g>(&self, rows: Value<'g>) -> Value<'g> {
        let factors = rows.graph.doubles(&self.factors).reshape(&[-1, 1]);
        (rows.cast(Kind::F64).matmul(factors) + self.bias).cast(Kind::F32)
    }
}
