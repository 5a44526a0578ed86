//! Sure independence screening (Fan and Lv, 2008): picks the columns worth learning from, where there are thousands.

use crate::{Matrix, Scaler};

/// Rounds in which the best column is regressed out of the targets, so that weaker columns can be seen.
const MAX_ROUNDS: usize = 20;

fn dot(first: &[f32], second: &[f32]) -> f32 {
    first.iter().zip(second).map(|(first, second)| first * second).sum()
}

fn project_out(values: &mut [f32], unit_direction: &[f32]) {
    let along = dot(values, unit_direction);
    values.iter_mut().zip(unit_direction).for_each(|(value, direction)| *value -= along * direction);
}

/// The columns to keep, the most telling first. `targets` has one column for a number, or one for each class.
///
/// A column is kept if it correlates with the targets, or with what the best columns leave of them, by more than the
/// best of so many useless columns would. The next best make the count up to `n / ln n`, for `n` rows.
pub fn screen(rows: Matrix, targets: Matrix) -> Vec<usize> {
    let (count, width) = (rows.height() as f32, rows.columns);
    let rows = Scaler::standardising(&rows).apply(rows);
    let targets = Scaler::centring(&targets).apply(targets);
    let column = |matrix: &Matrix, column: usize| Vec::from_iter(matrix.rows().map(|row| row[column]));
    let mut residuals = Vec::from_iter((0..targets.columns).map(|target| column(&targets, target)));
    // The squared z-score that the best of the irrelevant columns reaches in about one table in ten.
    let threshold = 2.0 * (width as f32).ln() + 1.0;
    let ranked = |residuals: &[Vec<f32>]| {
        let products = Matrix::from_rows(rows.height(), residuals).plain().times(rows.plain());
        let sizes = Vec::from_iter(residuals.iter().map(|residual| dot(residual, residual).max(1e-12)));
        let score = |column: usize| products.rows().zip(&sizes).map(move |(row, size)| row[column].powi(2) / size);
        let mut ranked = Vec::from_iter((0..width).map(|column| (column, score(column).fold(0.0, f32::max))));
        ranked.sort_by(|first, second| second.1.total_cmp(&first.1));
        ranked
    };
    let marginal = ranked(&residuals);
    let (mut kept, mut basis, mut latest) = (Vec::new(), Vec::<Vec<f32>>::new(), marginal.clone());
    while latest[0].1 > threshold && kept.len() < MAX_ROUNDS {
        let mut direction = column(&rows, latest[0].0);
        basis.iter().for_each(|earlier| project_out(&mut direction, earlier));
        let length = dot(&direction, &direction).sqrt().max(1e-12);
        direction.iter_mut().for_each(|value| *value /= length);
        residuals.iter_mut().for_each(|residual| project_out(residual, &direction));
        kept.push(latest[0].0);
        basis.push(direction);
        latest = ranked(&residuals);
    }
    let mut is_kept = vec![false; width];
    let mut is_new = |&column: &usize| !std::mem::replace(&mut is_kept[column], true);
    kept.extend(marginal.iter().take_while(|(_, score)| *score > threshold).map(|(column, _)| *column));
    kept.retain(&mut is_new);
    let lacking = ((count / count.ln().max(1.0)) as usize).saturating_sub(kept.len());
    kept.extend(marginal.iter().map(|(column, _)| *column).filter(is_new).take(lacking));
    kept
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn a_weak_column_is_found_behind_a_strong_one_among_thousands() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let rows = Matrix { columns: 3000, values: (0..100 * 3000).map(|_| random.random()).collect() };
        let target = rows.rows().map(|row| [20.0 * row[700] - row[2100]]);
        let kept = screen(rows.clone(), Matrix::from_rows(1, target));
        assert_eq!((&kept[..2], kept.len()), (&[700, 2100][..], 21));
    }
}
