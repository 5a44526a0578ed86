//! Limited-memory BFGS for smooth convex functions.

use std::collections::VecDeque;

const MEMORY: usize = 8;
const MOST_ITERATIONS: usize = 100;
const FLAT_ENOUGH: f64 = 2e-4;

fn dot(first: &[f64], second: &[f64]) -> f64 {
    first.iter().zip(second).map(|(first, second)| first * second).sum()
}

fn plus(base: &[f64], factor: f64, other: &[f64]) -> Vec<f64> {
    base.iter().zip(other).map(|(base, other)| base + factor * other).collect()
}

/// `function` gives the value and the gradient.
pub fn minimise(mut point: Vec<f64>, function: impl Fn(&[f64]) -> (f64, Vec<f64>)) -> Vec<f64> {
    let (mut value, mut gradient) = function(&point);
    let mut history: VecDeque<(Vec<f64>, Vec<f64>)> = VecDeque::new();
    for _ in 0..MOST_ITERATIONS {
        if gradient.iter().all(|slope| slope.abs() < FLAT_ENOUGH) {
            break;
        }
        let mut uphill = gradient.clone();
        let mut amounts = Vec::new();
        for (step, change) in history.iter().rev() {
            amounts.push(dot(step, &uphill) / dot(step, change));
            uphill = plus(&uphill, -amounts[amounts.len() - 1], change);
        }
        let scale = history.back().map_or(1.0, |(step, change)| dot(step, change) / dot(change, change));
        uphill.iter_mut().for_each(|value| *value *= scale);
        for ((step, change), amount) in history.iter().zip(amounts.iter().rev()) {
            uphill = plus(&uphill, amount - dot(change, &uphill) / dot(step, change), step);
        }
        let promised = 1e-4 * dot(&gradient, &uphill);
        let better = (0..16).map(|halvings| 0.5f64.powi(halvings)).find_map(|length| {
            let next = plus(&point, -length, &uphill);
            let (next_value, next_gradient) = function(&next);
            (next_value <= value - length * promised).then_some((next, next_value, next_gradient))
        });
        let Some((next, next_value, next_gradient)) = better else { break };
        let (step, change) = (plus(&next, -1.0, &point), plus(&next_gradient, -1.0, &gradient));
        if dot(&step, &change) > 1e-14 {
            history.push_back((step, change));
            history.drain(..history.len().saturating_sub(MEMORY));
        }
        (point, value, gradient) = (next, next_value, next_gradient);
    }
    point
}
