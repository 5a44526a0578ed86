//! Numbers, with either decimal mark and any grouping of thousands.

use emberlens_protocol::Decimal;

use crate::units;

/// Larger values are a historian's mark for a bad reading, and their squares would overflow.
pub const LARGEST: f64 = 1e100;
/// Each may be followed by more, as in `mg/Nm3` and `ng TEQ/m³`.
const UNITS: &str = "% ppm ppmv ppb pg ng µg μg ug mg kg °C °F ℃ Pa hPa kPa MPa bar mbar psi kW MW m3 m³ Nm3 Nm³ rpm";
const POWERS: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// What a number's spelling shows about the decimal mark.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    None,
    Point,
    Comma,
    /// As in `1.234`.
    AmbiguousPoint,
    /// As in `1,234`.
    AmbiguousComma,
}

/// The fast path, for digits with at most a minus sign and one mark. `decimal` is used only for ambiguous cells.
#[inline]
pub fn plain(cell: &[u8], decimal: Decimal) -> Option<(f64, Mark)> {
    let digits = cell.strip_prefix(b"-").unwrap_or(cell);
    // Up to here both the digits and the power of ten are exact, so their quotient is rounded rightly.
    if digits.is_empty() || digits.len() >= POWERS.len() {
        return None;
    }
    let (mut whole, mut place) = (0i64, None);
    for (index, &byte) in digits.iter().enumerate() {
        match byte {
            b'0'..=b'9' => whole = 10 * whole + i64::from(byte - b'0'),
            b'.' | b',' if place.is_none() && digits.len() > 1 => place = Some(index),
            _ => return None,
        }
    }
    let value = if digits.len() < cell.len() { -whole } else { whole } as f64;
    let Some(place) = place else { return Some((value, Mark::None)) };
    let (decimals, is_point) = (digits.len() - place - 1, digits[place] == b'.');
    if decimals == 3 && (1..=3).contains(&place) && digits[0] != b'0' {
        let value = if is_point == (decimal == Decimal::Point) { value / 1000.0 } else { value };
        return Some((value, if is_point { Mark::AmbiguousPoint } else { Mark::AmbiguousComma }));
    }
    Some((value / POWERS[decimals], if is_point { Mark::Point } else { Mark::Comma }))
}

/// Any spelling of a number.
pub fn parse(cell: &[u8], decimal: Decimal) -> Option<(f64, Mark)> {
    let cell = cell.trim_ascii();
    let scientific = || {
        let mark = if cell.contains(&b'.') { Mark::Point } else { Mark::None };
        fast_float2::parse(cell).ok().filter(|_| !cell.starts_with(b"+")).map(|value| (value, mark))
    };
    let number = plain(cell, decimal).or_else(scientific).or_else(|| decorated(str::from_utf8(cell).ok()?, decimal));
    number.filter(|(value, _)| value.abs() < LARGEST)
}

/// With a sign of any kind, a percent sign, a spreadsheet's guard against formulas, or groups of thousands.
fn decorated(cell: &str, decimal: Decimal) -> Option<(f64, Mark)> {
    // A Chinese or Japanese keyboard types full-width digits and signs.
    let narrow =
        |letter| if ('！'..='～').contains(&letter) { char::from((letter as u32 - 0xfee0) as u8) } else { letter };
    let cell: String = cell.chars().map(narrow).collect();
    let cell = cell.trim().trim_start_matches('\'');
    let cell = cell.strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell);
    let cell = cell.strip_suffix('%').unwrap_or(cell).trim_end();
    let accounting = || cell.strip_suffix('-').or_else(|| cell.strip_prefix('(')?.strip_suffix(')'));
    let negative = cell.strip_prefix(['-', '−', '–']).or_else(accounting);
    let digits = negative.or(cell.strip_prefix('+')).unwrap_or(cell);
    if !digits.starts_with(|letter: char| letter.is_ascii_digit() || letter == '.' || letter == ',') {
        return None;
    }
    let (value, mark) = plain(digits.as_bytes(), decimal).or_else(|| grouped(digits))?;
    Some((if negative.is_some() { -value } else { value }, mark))
}

fn grouped(cell: &str) -> Option<(f64, Mark)> {
    let (digits, exponent) = cell.split_once(['e', 'E']).unwrap_or((cell, "0"));
    [('.', ',', Mark::Point), (',', '.', Mark::Comma)].into_iter().find_map(|(decimal, thousands, mark)| {
        let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, ""));
        let groups: Vec<&str> = whole.split([thousands, ' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’']).collect();
        let are_thousands = (1..=3).contains(&groups[0].len())
            && !groups[0].starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3)
            && digits.len() == cell.len();
        let whole = groups.concat();
        let is_sound = (groups.len() == 1 || are_thousands)
            && whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
        let text = is_sound.then(|| format!("{whole}.{fraction}e{}", exponent.replace('−', "-")))?;
        Some((fast_float2::parse(text).ok()?, if digits.contains(['.', ',']) { mark } else { Mark::None }))
    })
}

/// `12 ppm` as its number and its unit. Any word will not do, since `1 High` is a category.
pub fn split_unit(cell: &str) -> Option<(&str, &str)> {
    let (number, unit) = cell.split_at(cell.find(|letter: char| letter.is_alphabetic() || "°℃℉%".contains(letter))?);
    let (number, first) = (number.trim_end(), unit.split(['/', ' ']).next()?);
    // A letter or a span of time alone, as in `2 A` and `8 h`, is as often a category.
    let is_measure = || {
        UNITS.split(' ').any(|known| known.eq_ignore_ascii_case(first))
            || (unit.len() > 1 && units::is_unit(unit) && units::seconds_in(unit).is_none())
    };
    (number.ends_with(|letter: char| letter.is_ascii_digit()) && is_measure()).then_some((number, unit))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Limit {
    Below,
    Above,
}

/// `<0.01` as half its limit, and `>500` as its limit.
pub fn censored(cell: &str, decimal: Decimal) -> Option<(f64, Mark, Limit)> {
    let below = cell.strip_prefix(['<', '≤', '＜']).map(|rest| (rest, 0.5, Limit::Below));
    let (rest, share, limit) = below.or(cell.strip_prefix(['>', '≥', '＞']).map(|rest| (rest, 1.0, Limit::Above)))?;
    let (value, mark) = parse(rest.trim_start_matches('=').as_bytes(), decimal)?;
    Some((share * value, mark, limit))
}

/// A number whose one mark, point or comma, is its decimal mark.
pub fn number(cell: &str) -> Option<f64> {
    let decimal = if cell.contains(',') { Decimal::Comma } else { Decimal::Point };
    parse(cell.as_bytes(), decimal).map(|(value, _)| value)
}
