//! Order statistics.

/// The index of the largest value, or of the first if several are equal.
pub fn argmax(values: &[f32]) -> usize {
    (0..values.len()).rev().max_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0)
}

/// With linear interpolation, as NumPy's default. `values` must not be empty.
pub fn quantile(mut values: Vec<f64>, share: f64) -> f64 {
    let place = share * (values.len() - 1) as f64;
    let (_, &mut below, higher) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
    let above = higher.iter().copied().min_by(f64::total_cmp).filter(|_| place.fract() > 0.0);
    above.map_or(below, |above| below + place.fract() * (above - below))
}

/// `values` must not be empty.
pub fn median(values: Vec<f64>) -> f64 {
    quantile(values, 0.5)
}

/// The value whose rank is nearest to the quantile's, or the higher of two. It reorders the values.
pub fn nearest_quantile<T: Copy + Into<f64>>(values: &mut [T], share: f64) -> Option<T> {
    let rank = (values.len().checked_sub(1)? as f64 * share).round() as usize;
    Some(*values.select_nth_unstable_by(rank, |&a, &b| a.into().total_cmp(&b.into())).1)
}

#[cfg(test)]
mod tests {
    use super::*;

    const VALUES: [f64; 6] = [7.0, 1.0, 10.0, 4.0, 2.0, 3.0];

    #[test]
    fn quantiles_agree_with_numpy() {
        for (share, linear, nearest) in [(0.0, 1.0, 1.0), (0.25, 2.25, 2.0), (0.75, 6.25, 7.0), (1.0, 10.0, 10.0)] {
            assert_eq!(quantile(VALUES.to_vec(), share), linear);
            assert_eq!(nearest_quantile(&mut VALUES.to_vec(), share), Some(nearest));
        }
        assert_eq!(median(VALUES.to_vec()), 3.5);
        assert_eq!(nearest_quantile::<f32>(&mut [], 0.5), None);
    }

    #[test]
    fn the_first_of_equal_values_is_the_largest() {
        assert_eq!(argmax(&[0.1, 0.4, 0.4, 0.1]), 1);
    }
}
