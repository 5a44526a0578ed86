//! Units of measurement as plants spell them, and conversion between them.

mod heading;
mod symbols;

use unicode_normalization::UnicodeNormalization;

pub use self::heading::split_heading;
use self::symbols::{Dimension, MASS, TEMPERATURE, TIME, VOLUME};
use crate::names::mentions;

/// Words that say what is measured, and do not change the size of the unit.
const QUALIFIERS: [&str; 9] = ["i-teq", "who-teq", "i-te", "teq", "vol.-", "vol-", "vol.", "-vol", "vol"];
const DIFFERENCES: &str = "δ* ∆* delta* dt diff* *differenz rise superheat approach spread *spreizung 温差 温升 过热度";

/// A value in this unit is `factor × (value + zero)` in base units.
#[derive(Clone, Copy)]
struct Unit {
    factor: f64,
    zero: f64,
    dimension: Dimension,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Conversion {
    factor: f64,
    offset: f64,
}

impl Conversion {
    pub const NONE: Conversion = Conversion { factor: 1.0, offset: 0.0 };

    /// `None` where the units measure different things, or differ and are not both known. `quantity` is the column's
    /// name, which tells a difference of temperatures from a temperature.
    pub fn between(from: &str, to: &str, quantity: &str) -> Option<Conversion> {
        let Some((source, target)) = parse(from).zip(parse(to)) else {
            return (normalised(from).to_lowercase() == normalised(to).to_lowercase()).then_some(Conversion::NONE);
        };
        let factor = Some(source.factor / target.factor).filter(|factor| (factor - 1.0).abs() > 1e-12).unwrap_or(1.0);
        let offset = factor * source.zero - target.zero;
        let offset = if offset != 0.0 && mentions(quantity, DIFFERENCES) { 0.0 } else { offset };
        (source.dimension == target.dimension).then_some(Conversion { factor, offset })
    }

    pub fn apply(self, value: f64) -> f64 {
        self.factor * value + self.offset
    }

    pub fn undo(self, value: f64) -> f64 {
        (value - self.offset) / self.factor
    }
}

pub fn is_unit(text: &str) -> bool {
    parse(text).is_some()
}

/// The seconds in a unit of time.
pub fn seconds_in(unit: &str) -> Option<f64> {
    parse(unit).filter(|unit| unit.dimension == TIME).map(|unit| unit.factor)
}

/// Whether a unit is known to be of something that cannot be totalled, such as a temperature or a rate.
pub fn is_intensive(unit: &str) -> bool {
    let amounts = [MASS, VOLUME, symbols::NORMAL_VOLUME, symbols::STANDARD_VOLUME, symbols::ENERGY, TIME];
    parse(unit).is_some_and(|unit| !amounts.contains(&unit.dimension))
}

/// Compatibility forms turn `℃` into `°C`, `m³` into `m3`, and full-width letters into plain ones.
fn normalised(unit: &str) -> String {
    let unit: String = unit.replace(['º', '˚'], "°").nfkc().collect();
    unit.replace(" per ", "/").replace('每', "/").replace('−', "-").replace([' ', '^', '_', '(', ')', '[', ']'], "")
}

fn parse(text: &str) -> Option<Unit> {
    let text = normalised(text);
    // German plants weigh in megagrams. Anywhere else, `Mg` is a careless milligram.
    let text = match text.strip_prefix("Mg") {
        Some(rest @ ("" | "/h" | "/d" | "/a")) => format!("t{rest}"),
        _ => text.to_lowercase(),
    };
    let text =
        QUALIFIERS.iter().fold(text, |text, word| if text.contains("volt") { text } else { text.replace(word, "") });
    let text = symbols::ABBREVIATIONS.iter().find(|(short, _)| *short == text).map_or(&*text, |(_, long)| long);
    let mut unit = Unit { factor: 1.0, zero: 0.0, dimension: [0; 7] };
    let mut zeros = Vec::new();
    for (place, part) in text.split('/').enumerate() {
        for symbol in part.split(['·', '⋅', '*']) {
            // `mg·m-3` is `mg/m3`.
            let (symbol, is_inverse) = match symbol.rsplit_once('-') {
                Some((base, "1")) => (base.to_owned(), true),
                Some((base, "3")) => (format!("{base}3"), true),
                _ => (symbol.to_owned(), place > 0),
            };
            let (own, power) = (symbols::find(symbol.trim_end_matches(['-', '.']))?, if is_inverse { -1 } else { 1 });
            unit.factor *= own.factor.powi(power.into());
            for (sum, exponent) in unit.dimension.iter_mut().zip(own.dimension) {
                *sum = sum.checked_add(power * exponent)?;
            }
            zeros.push(own.zero);
        }
    }
    // A fraction by mass is not one by volume, although neither has a dimension.
    unit.dimension[symbols::BASIS] +=
        8 * i8::from(zeros.len() > 1 && unit.dimension == [0; 7] && !text.contains(['l', '3']));
    unit.zero = if unit.dimension == TEMPERATURE && zeros.len() == 1 { zeros[0] } else { 0.0 };
    Some(unit)
}
