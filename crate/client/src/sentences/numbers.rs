//! Counts and shares in words.

/// `12,345`
pub fn number(value: usize) -> String {
    let digits = value.to_string();
    let mut grouped = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(',');
        }
        grouped.push(digit);
    }
    grouped
}

/// `noun` is `frame|frames`, or one form in a language that has no plural.
pub fn count(value: usize, noun: &str) -> String {
    let (one, many) = noun.split_once('|').unwrap_or((noun, noun));
    format!("{} {}", number(value), if value == 1 { one } else { many })
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

/// For false alarms and small gains.
pub fn fine_percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

pub(crate) fn counted(value: u32, noun: &str) -> String {
    count(value as usize, noun)
}
