//! Small summaries of numbers, in which NaN is a missing value.

use emberlens_ordering::nearest_quantile;

pub fn finite(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    values.into_iter().filter(|value| value.is_finite()).collect()
}

/// Of the finite values, and always one of them.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    nearest_quantile(&mut finite(values), 0.5)
}

pub fn range(values: impl IntoIterator<Item = f64>) -> Option<(f64, f64)> {
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    for value in values.into_iter().filter(|value| value.is_finite()) {
        low = if value < low { value } else { low };
        high = if value > high { value } else { high };
    }
    (low <= high).then_some((low, high))
}

/// The distinct values in rising order, unless there are more than `most`.
pub fn distinct_up_to(values: impl IntoIterator<Item = f64>, most: usize) -> Option<Vec<f64>> {
    let mut seen: Vec<f64> = Vec::new();
    for value in values.into_iter().filter(|value| value.is_finite()) {
        let place = seen.partition_point(|&other| other < value);
        if seen.get(place) != Some(&value) {
            if seen.len() == most {
                return None;
            }
            seen.insert(place, value);
        }
    }
    Some(seen)
}

/// The steps between distinct times, in rising order of time.
pub fn steps(times: &[f64]) -> Vec<f64> {
    let mut times = finite(times.iter().copied());
    times.sort_unstable_by(f64::total_cmp);
    times.windows(2).map(|pair| pair[1] - pair[0]).filter(|&step| step > 0.0).collect()
}

/// At most `most` of the items, evenly spread.
pub fn spread<T: Copy>(items: &[T], most: usize) -> impl Iterator<Item = T> + Clone {
    items.iter().copied().step_by(items.len().div_ceil(most).max(1))
}

/// Pearson's correlation, over the complete pairs. It is 0 if either side is constant.
pub fn correlation(first: &[f64], second: &[f64]) -> f64 {
    let pairs = || first.iter().zip(second).filter(|(x, y)| x.is_finite() && y.is_finite());
    let count = pairs().count() as f64;
    let (mean_x, mean_y) = pairs().fold((0.0, 0.0), |sum, (x, y)| (sum.0 + x / count, sum.1 + y / count));
    let (mut xx, mut xy, mut yy) = (0.0, 0.0, 0.0);
    for (x, y) in pairs().map(|(x, y)| (x - mean_x, y - mean_y)) {
        (xx, xy, yy) = (xx + x * x, xy + x * y, yy + y * y);
    }
    Some(xy / (xx.sqrt() * yy.sqrt())).filter(|value| value.is_finite()).unwrap_or(0.0)
}

/// Ties share their mean rank, and missing values stay missing.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).filter(|&index| values[index].is_finite()).collect();
    order.sort_unstable_by(|&a, &b| values[a].total_cmp(&values[b]));
    let (mut ranks, mut below) = (vec![f64::NAN; values.len()], 0);
    for ties in order.chunk_by(|&a, &b| values[a] == values[b]) {
        ties.iter().for_each(|&index| ranks[index] = below as f64 + ties.len() as f64 / 2.0);
        below += ties.len();
    }
    ranks
}
