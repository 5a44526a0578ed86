//! Limited-memory BFGS for smooth convex functions.

use std::collections::VecDeque;

const HISTORY: usize = 8;
const MAX_ITERATIONS: usize = 100;
const GRADIENT_TOLERANCE: f64 = 2e-4;

fn dot(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(first, second)| first * second).sum()
}

fn add_scaled(base: &[f64], factor: f64, other: &[f64]) -> Vec<f64> {
    base.iter().zip(other).map(|(base, other)| base + factor * other).collect()
}

/// `function` gives the value and the gradient.
pub fn minimise(mut point: Vec<f64>, function: impl Fn(&[f64]) -> (f64, Vec<f64>)) -> Vec<f64> {
    let (mut value, mut gradient) = function(&point);
    let mut history: VecDeque<(Vec<f64>, Vec<f64>)> = VecDeque::new();
    for _ in 0..MAX_ITERATIONS {
        if gradient.iter().all(|slope| slope.abs() < GRADIENT_TOLERANCE) {
            break;
        }
        let mut direction = gradient.clone();
        let mut alphas = Vec::new();
        for (step, change) in history.iter().rev() {
            alphas.push(dot(step, &direction) / dot(step, change));
            direction = add_scaled(&direction, -alphas[alphas.len() - 1], change);
        }
        let scale = history.back().map_or(1.0, |(step, change)| dot(step, change) / dot(change, change));
        direction.iter_mut().for_each(|value| *value *= scale);
        for ((step, change), alpha) in history.iter().zip(alphas.iter().rev()) {
            direction = add_scaled(&direction, alpha - dot(change, &direction) / dot(step, change), step);
        }
        let armijo_slope = 1e-4 * dot(&gradient, &direction);
        let better = (0..16).map(|halvings| 0.5f64.powi(halvings)).find_map(|length| {
            let next = add_scaled(&point, -length, &direction);
            let (next_value, next_gradient) = function(&next);
            (next_value <= value - length * armijo_slope).then_some((next, next_value, next_gradient))
        });
        let Some((next, next_value, next_gradient)) = better else { break };
        let (step, change) = (add_scaled(&next, -1.0, &point), add_scaled(&next_gradient, -1.0, &gradient));
        if dot(&step, &change) > 1e-14 {
            history.push_back((step, change));
            history.drain(..history.len().saturating_sub(HISTORY));
        }
        (point, value, gradient) = (next, next_value, next_gradient);
    }
    point
}
