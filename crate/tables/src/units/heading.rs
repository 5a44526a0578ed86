//! Units that are written into a column's heading.

use super::is_unit;

/// The quantity and the unit of `Flow (t/h)`, `Flow [t/h]`, `Flow in t/h`, `温度/℃` or `Temp_degC`.
pub fn split_heading(heading: &str) -> Option<(&str, &str)> {
    let (quantity, unit) = bracketed(heading).or_else(|| trailing(heading))?;
    let quantity = quantity.trim_end_matches(is_separator);
    Some((quantity.strip_suffix(" in").unwrap_or(quantity), unit)).filter(|(quantity, _)| !quantity.is_empty())
}

fn is_separator(letter: char) -> bool {
    " _,，/".contains(letter)
}

fn bracketed(heading: &str) -> Option<(&str, &str)> {
    let inner = heading.strip_suffix([')', ']', '）', '】'])?;
    let unit = |(place, bracket): (usize, &str)| (&inner[..place], inner[place + bracket.len()..].trim());
    // A unit that is not known must still be told from another, as `bbl/d` from `m3/h`.
    let is_rate = |unit: &str| unit.contains('/') && unit.split('/').any(|part| part.len() > 1 || "hsd".contains(part));
    inner.rmatch_indices(['(', '[', '（', '【']).map(unit).find(|(_, unit)| is_unit(unit) || is_rate(unit))
}

fn trailing(heading: &str) -> Option<(&str, &str)> {
    let starts = heading.char_indices().filter_map(|(place, letter)| match letter {
        '°' | '℃' | '℉' | '%' => Some(place),
        _ => is_separator(letter).then(|| place + letter.len_utf8()),
    });
    // Without brackets, a short word is as often part of the name: `Pump A`, `Temp min`, `Fan PA`.
    let is_plain = |unit: &str| {
        let word = unit.to_lowercase();
        word.contains(|letter: char| !letter.is_ascii_alphanumeric())
            || word.starts_with("deg")
            || "ppm ppb kpa mpa hpa bar barg mbar psi psig kw mw kwh mwh tph".split(' ').any(|known| known == word)
    };
    starts.map(|start| heading.split_at(start)).find(|(_, unit)| is_plain(unit.trim()) && is_unit(unit))
}
