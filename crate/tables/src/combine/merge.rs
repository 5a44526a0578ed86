//! Makes one column of the parts that several files hold of it.

use emberlens_protocol::{ColumnKind, TableError};

use crate::fault_codes::{self, Known};
use crate::statistics::{distinct_up_to, range};
use crate::summary::{JUNK_WORDS, most_frequent, summarise};
use crate::table::{Column, Dictionary, MISSING, Values};
use crate::units::Conversion;

/// One file's share of a column.
pub struct Part<'a> {
    pub file: &'a str,
    /// Where this part starts in the merged table.
    pub first_row: usize,
    pub column: Column,
}

/// The result has the unit of the first part that states one. Rows of files that lack the column are missing.
pub fn merge(mut parts: Vec<Part>, rows: usize) -> Option<Column> {
    let unit = parts.iter().find_map(|part| part.column.known_unit()).map(str::to_owned);
    if parts.len() > 1 {
        let conversions =
            Vec::from_iter(parts.iter_mut().map(|part| part.column.conversion_to(unit.as_deref(), part.file)));
        remove_codes(&mut parts, &conversions);
        parts.iter_mut().zip(conversions).for_each(|(part, conversion)| part.column.convert(conversion));
        unify_non_detects(&mut parts);
        localise(&mut parts);
    }
    let mut parts = parts.into_iter();
    let Part { first_row, column: first, .. } = parts.next()?;
    let (mut whole, first) = match first_row {
        0 => (first, None),
        _ => (Column::new(first.name.clone(), None, Values::Numbers(Vec::new())), Some((first_row, first))),
    };
    for (first_row, column) in first.into_iter().chain(parts.map(|part| (part.first_row, part.column))) {
        whole.resize(first_row);
        append(&mut whole, column, rows);
    }
    whole.resize(rows);
    if whole.known_unit() != unit.as_deref() {
        whole.unit = unit;
    }
    Some(whole)
}

/// One file in which a tag read 999 all day cannot show that this is a fault code, but the other files can.
fn remove_codes(parts: &mut [Part], conversions: &[Conversion]) {
    if !parts.iter().any(|part| fault_codes::has_suspects(&part.column)) {
        return;
    }
    let ends = parts.iter().zip(conversions).filter_map(|(part, conversion)| {
        fault_codes::reading_range(&part.column).map(|(low, high)| [conversion.apply(low), conversion.apply(high)])
    });
    let Some((low, high)) = range(ends.flatten()) else { return };
    let codes = Vec::from_iter(parts.iter().flat_map(|part| &part.column.codes).map(|(code, _)| *code));
    for (part, conversion) in parts.iter_mut().zip(conversions) {
        fault_codes::remove(
            &mut part.column,
            Known { range: Some((conversion.undo(low), conversion.undo(high))), codes: &codes },
        );
    }
}

/// A non-detect lies below every result of any file, and not just below those of its own.
fn unify_non_detects(parts: &mut [Part]) {
    if parts.iter().all(|part| part.column.non_detect.is_none()) {
        return;
    }
    let half_lowest = |column: &Column| {
        let results = column.numbers()?.iter().copied().filter(|&value| Some(value) != column.non_detect);
        Some(range(results)?.0.max(0.0) / 2.0)
    };
    let Some((lowest, _)) = range(parts.iter().filter_map(|part| half_lowest(&part.column))) else { return };
    for column in parts.iter_mut().map(|part| &mut part.column) {
        if let (Values::Numbers(values), Some(own)) = (&mut column.values, column.non_detect) {
            values.iter_mut().filter(|value| **value == own).for_each(|value| *value = lowest);
            column.non_detect = Some(lowest);
        }
    }
}

/// Converts an export in UTC to the time zone of the other files. If that zone is within an hour of UTC, the export may
/// be in local winter time, and is left alone.
fn localise(parts: &mut [Part]) {
    let Some(zone) = parts.iter().flat_map(|part| part.column.zones.first()).copied().find(|zone| zone.abs() > 3600.0)
    else {
        return;
    };
    for column in parts.iter_mut().map(|part| &mut part.column).filter(|column| column.is_utc()) {
        if let Values::Times(times) = &mut column.values {
            times
                .iter_mut()
                .zip(&mut column.zones)
                .filter(|(_, own)| own.is_finite())
                .for_each(|(time, own)| (*time, *own) = (*time + f64::from(zone), zone));
        }
    }
}

impl Column {
    /// The conversion of this column's numbers to `unit`. If there is none, they become missing and the column records
    /// why. That is an error only if the column is used.
    pub(crate) fn conversion_to(&mut self, unit: Option<&str>, file: &str) -> Conversion {
        let Some((own, unit)) =
            self.known_unit().zip(unit).filter(|(own, unit)| own != unit && self.numbers().is_some())
        else {
            return Conversion::NONE;
        };
        Conversion::between(own, unit, &self.name).unwrap_or_else(|| {
            let (file, column) = (file.into(), self.name.clone());
            let found = self.known_unit().unwrap_or_default().into();
            self.unit_conflict = Some(TableError::UnitsDiffer { file, column, found, expected: unit.into() }.into());
            self.values = Values::Numbers(vec![f64::NAN; self.rows()]);
            Conversion::NONE
        })
    }

    pub(crate) fn convert(&mut self, conversion: Conversion) {
        if let Values::Numbers(values) = &mut self.values
            && conversion != Conversion::NONE
        {
            values.iter_mut().chain(&mut self.non_detect).for_each(|value| *value = conversion.apply(*value));
            self.converted_from = self.known_unit().map(str::to_owned);
        }
    }
}

fn append(column: &mut Column, mut more: Column, total: usize) {
    if column.kind() != more.kind() {
        reconcile(column, &mut more);
    }
    if !(column.zones.is_empty() && more.zones.is_empty()) {
        column.zones.resize(column.rows(), f32::NAN);
        more.zones.resize(more.rows(), f32::NAN);
        column.zones.append(&mut more.zones);
    }
    match (&mut column.values, more.values) {
        (Values::Numbers(values) | Values::Times(values), Values::Numbers(later) | Values::Times(later)) => {
            values.reserve_exact(total.saturating_sub(values.len()));
            values.extend(later);
        }
        (Values::Text { names, codes }, Values::Text { names: later_names, codes: later }) => {
            let mut dictionary = Dictionary::default();
            let [own, other] =
                [&*names, &later_names].map(|names| names.iter().map(|name| dictionary.code(name)).collect::<Vec<_>>());
            let recode = |code: u32, new: &[u32]| new.get(code as usize).copied().unwrap_or(MISSING);
            codes.iter_mut().for_each(|code| *code = recode(*code, &own));
            codes.extend(later.into_iter().map(|code| recode(code, &other)));
            *names = dictionary.names;
        }
        _ => {}
    }
    for (word, count) in more.junk {
        match column.junk.iter_mut().find(|(own, _)| *own == word) {
            Some((_, sum)) => *sum += count,
            None => column.junk.push((word, count)),
        }
    }
    column.junk = most_frequent(std::mem::take(&mut column.junk), JUNK_WORDS);
    column.below_limit += more.below_limit;
    column.count_codes(more.codes);
    column.converted_from = column.converted_from.take().or(more.converted_from);
    column.unit_conflict = column.unit_conflict.take().or(more.unit_conflict);
}

/// Gives one type to a column that two files read differently.
fn reconcile(first: &mut Column, second: &mut Column) {
    // A tag that was down all day holds a word or two, which must not turn the other days' numbers into text.
    let is_down = |column: &Column, other: &Column| match &column.values {
        Values::Text { names, .. } if names.len() <= 2 && other.kind() != ColumnKind::Text => {
            distinct_up_to((0..other.rows()).map(|row| other.level(row)), 5).is_none()
        }
        _ => column.filled() == 0,
    };
    let blank = |column: &mut Column, like: &Column| {
        column.junk.extend(summarise(column).categories);
        let rows = column.rows();
        column.values = like.values.take(&[]);
        column.values.resize(rows);
    };
    if is_down(second, first) {
        blank(second, first);
    } else if is_down(first, second) {
        blank(first, second);
    } else {
        for column in [first, second].into_iter().filter(|column| column.kind() != ColumnKind::Text) {
            let mut dictionary = Dictionary::default();
            let codes =
                (0..column.rows()).map(|row| column.text(row).map_or(MISSING, |text| dictionary.code(&text))).collect();
            column.values = Values::Text { names: dictionary.names, codes };
        }
    }
}
