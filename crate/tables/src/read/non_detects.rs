//! Results that a laboratory gives in words, because they lie below its detection limit.

use crate::select::emission;
use crate::statistics::{median, range};
use crate::table::{Column, Values};

/// In lower case, without spaces and punctuation.
const BELOW_LIMIT: &str = "bdl bld bql blq blod bloq notdetected nondetect nondetected nonedetected undetected \
    notdetectable belowdetection belowdetectionlimit belowlimit belowlod belowloq nichtnachweisbar nichtnachgewiesen \
    nondétecté nodetectado 未检出 未檢出 未检测到 未测出 低于检出限 低于检测限 不検出";
const LIMITS: &str = "lod loq dl mdl ql rl lor lld llod lloq nwg ng bg ld lq detectionlimit nachweisgrenze \
    bestimmungsgrenze 检出限 检测限 定量限";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wording {
    Plain,
    /// `n.d.` also stands for "no data" and "not determined".
    Ambiguous,
}

pub fn wording(cell: &str) -> Option<Wording> {
    // A limit may follow, as in `ND (<0.01)`.
    let words = cell.split(['(', '（']).next()?;
    let letters: String = words.chars().filter(|letter| letter.is_alphabetic()).flat_map(char::to_lowercase).collect();
    let is_among = |words: &str| words.split(' ').any(|word| word == letters);
    match &*letters {
        "nd" | "nn" if cell.contains(['<', '＜']) => Some(Wording::Plain),
        _ if words.contains(|letter: char| letter.is_ascii_digit()) && !cell.starts_with(['<', '＜']) => None,
        "nd" | "nn" => Some(Wording::Ambiguous),
        _ => (is_among(BELOW_LIMIT) || (cell.starts_with(['<', '＜', '≤']) && is_among(LIMITS)))
            .then_some(Wording::Plain),
    }
}

/// Gives these rows half the lowest limit that the column states, or else half its lowest result. Returns whether the
/// cells were taken as non-detects.
pub fn substitute(column: &mut Column, rows: &[usize], is_plain: bool, half_limit: Option<f64>) -> bool {
    let is_dioxin = emission(&column.name) == Some(0);
    let Values::Numbers(values) = &mut column.values else { return false };
    let lowest = range(values.iter().copied()).map(|(lowest, _)| lowest);
    // A concentration near its detection limit is positive, and its results come close to zero.
    let nears_zero =
        lowest.zip(median(values.iter().copied())).is_some_and(|(lowest, usual)| lowest > 0.0 && 2.0 * lowest < usual);
    if rows.is_empty() || !(is_plain || is_dioxin || nears_zero || half_limit.is_some()) {
        return false;
    }
    let value = half_limit.unwrap_or(lowest.unwrap_or(0.0).max(0.0) / 2.0);
    rows.iter().for_each(|&row| values[row] = value);
    column.below_limit += rows.len();
    column.non_detect = half_limit.is_none().then_some(value);
    true
}
