//! Fault codes: numbers such as -9999 that a historian writes in place of a reading. Such a number is taken as a code
//! only if the tag's other readings show that it cannot be a real one.

use std::collections::HashMap;

use crate::statistics::{distinct_up_to, range};
use crate::table::{Column, Values};

/// No plant measures anything this large, whatever its other readings are.
const IMPOSSIBLE: f64 = 1e20;
/// The limits of controllers' integer types, also divided by ten and by a hundred.
#[rustfmt::skip]
const REGISTER_LIMITS: [f64; 16] = [
    327.67, 327.68, 655.35, 3276.7, 3276.8, 6553.5, 32_766.0, 32_767.0, 32_768.0, 65_534.0, 65_535.0, 65_536.0,
    8_388_607.0, 16_777_215.0, 2_147_483_647.0, 4_294_967_295.0,
];
/// Customary in loggers and in laboratory systems.
const CUSTOMARY: [f64; 9] = [888.0, 999.25, 6999.0, 7777.0, 7999.0, 8888.0, 9998.0, 88_888.0, 888_888.0];
/// A suspect number that occurs this often is not a coincidence.
const REPEATS: u32 = 5;

/// What other files have shown of a tag, in this file's unit.
#[derive(Clone, Copy, Default)]
pub struct Known<'a> {
    pub range: Option<(f64, f64)>,
    pub codes: &'a [f64],
}

#[inline]
fn looks_like_code(value: f64) -> bool {
    // Nearly every cell of a large file ends here.
    let is_candidate = matches!(
        value.abs() as u64,
        99 | 327 | 655 | 888 | 999 | 3276 | 6553 | 6999 | 7777 | 7999 | 8888 | 9998 | 9999 | 32_766..=32_768
            | 65_534..=65_536 | 88_888 | 99_999 | 888_888 | 999_999..
    );
    is_candidate && is_spelled_as_code(value)
}

fn is_spelled_as_code(value: f64) -> bool {
    let size = value.abs();
    // A code may have passed through single precision.
    let is = |code: f64| (size - code).abs() <= 1e-7 * code;
    let power = 10f64.powf(size.log10().round());
    let is_nines = (2..8).any(|nines| is(power * (1.0 - 0.1f64.powi(nines)))) || is(power);
    size >= IMPOSSIBLE
        || (is_nines && !(0.0..100.0).contains(&value))
        || REGISTER_LIMITS.into_iter().chain(CUSTOMARY).any(is)
}

fn readings(values: &[f64]) -> impl Iterator<Item = f64> + Clone {
    values.iter().copied().filter(|&value| value.is_finite() && !looks_like_code(value))
}

/// The range of the numbers that could not be codes.
pub fn reading_range(column: &Column) -> Option<(f64, f64)> {
    range(readings(column.numbers()?))
}

pub fn has_suspects(column: &Column) -> bool {
    column.numbers().is_some_and(|values| values.iter().any(|&value| looks_like_code(value)))
}

/// Makes the column's codes missing, and counts them in it.
pub fn remove(column: &mut Column, known: Known) {
    let Values::Numbers(values) = &mut column.values else { return };
    let mut suspects: HashMap<u64, u32> = HashMap::new();
    for value in values.iter().filter(|value| looks_like_code(**value) && value.is_finite()) {
        *suspects.entry(value.to_bits()).or_default() += 1;
    }
    if suspects.is_empty() {
        return;
    }
    let others: Vec<f64> = readings(values).collect();
    let extent = range(others.iter().copied().chain(known.range.into_iter().flat_map(|(low, high)| [low, high])));
    let is_continuous = known.range.is_some() || distinct_up_to(others.iter().copied(), 20).is_none();
    let is_code = |code: f64, count: u32| {
        let Some((low, high)) = extent else { return is_code_alone(code, count) };
        let gap = (low - code).max(code - high);
        if gap <= 0.0 {
            // Readings may lie on both sides of a code, but they do not gather at one value with none beside it.
            let near = || others.iter().filter(|other| (*other - code).abs() < 0.1 * code.abs()).count();
            return count >= REPEATS && is_continuous && known.range.is_none() && count as usize > 3 * near();
        }
        let is_far = gap > 0.25 * code.abs() && (gap > 0.5 * (high - low) || (code <= -999.0 && gap > -0.5 * code));
        // An analyser at the end of its range has readings that lead up to it.
        let is_isolated = count >= REPEATS && is_continuous && gap > ((high - low) / 6.0).max(0.02 * code.abs());
        is_far || is_isolated || known.codes.contains(&code)
    };
    suspects.retain(|&bits, count| f64::from_bits(bits).abs() >= IMPOSSIBLE || is_code(f64::from_bits(bits), *count));
    for value in values.iter_mut().filter(|value| looks_like_code(**value) && suspects.contains_key(&value.to_bits())) {
        *value = f64::NAN;
    }
    column.count_codes(suspects.into_iter().map(|(bits, count)| (f64::from_bits(bits), count)));
}

/// With no reading to compare with, 999 may be a steady tag. Other files of the tag settle that later.
fn is_code_alone(code: f64, count: u32) -> bool {
    code <= -999.0 || (code >= 9998.0 && count >= REPEATS)
}
