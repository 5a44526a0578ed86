//! SMOTE: new rows on the lines between near neighbours of one class.

use rand::{Rng, RngExt};

use crate::Matrix;
use crate::distance::squared_distance;

const NEIGHBOURS: usize = 5;

/// `rows` are those of the class, and there is at least one.
pub fn smote(rows: &Matrix, count: usize, random: &mut impl Rng) -> Matrix {
    let mut known = vec![Vec::new(); rows.height()];
    let mut draw = |_| {
        let start = random.random_range(0..rows.height());
        if known[start].is_empty() {
            known[start] = neighbours(rows, start);
        }
        let (end, share) = (known[start][random.random_range(0..known[start].len())], random.random::<f32>());
        rows.row(start).iter().zip(rows.row(end)).map(|(start, end)| start + share * (end - start)).collect::<Vec<_>>()
    };
    Matrix::from_rows(rows.columns, (0..count).map(&mut draw))
}

/// A lone row is its own neighbour.
fn neighbours(rows: &Matrix, own: usize) -> Vec<usize> {
    let others = (0..rows.height()).filter(|&other| other != own || rows.height() == 1);
    let mut others: Vec<_> = others.map(|other| (squared_distance(rows.row(own), rows.row(other)), other)).collect();
    others.sort_by(|first, second| first.0.total_cmp(&second.0));
    others.into_iter().take(NEIGHBOURS).map(|(_, other)| other).collect()
}
