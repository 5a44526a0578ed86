//! Decisions that need every row: each column's type, the decimal mark, and the order of day and month.

use emberlens_protocol::{ColumnKind, DateOrder, Decimal, Delimiter, Reading, Result, TableError, TableNote};

use super::builder::{Builder, ColumnFormat};
use super::number::Mark;
use super::time;
use crate::names::{mentions, name_words};
use crate::table::DAY;
use crate::time_roles::TimeRole;

fn majority(points: usize, commas: usize) -> Option<Decimal> {
    (points + commas > 0).then_some(if commas > points { Decimal::Comma } else { Decimal::Point })
}

/// The mark that the user set, or that most numbers show.
pub fn decimal(builders: &[Builder], reading: &Reading) -> Option<Decimal> {
    let count = |mark| builders.iter().map(|builder| builder.marks(mark)).sum();
    reading.decimal.or(majority(count(Mark::Point), count(Mark::Comma)))
}

fn chosen_kind(name: &str, reading: &Reading) -> Option<ColumnKind> {
    reading.kinds.iter().rev().find(|(column, _)| column == name).map(|(_, kind)| *kind)
}

/// The formats that fit what the builders saw.
pub fn formats(builders: &[Builder], names: &[String], reading: &Reading) -> Vec<ColumnFormat> {
    let of_file = decimal(builders, reading).unwrap_or(Decimal::Point);
    let format = |(builder, name): (&Builder, &String)| {
        let kind = match (chosen_kind(name, reading), builder.kind()) {
            // Numbers become times once they are read.
            (Some(ColumnKind::Time), ColumnKind::Number) => ColumnKind::Number,
            (chosen, found) => chosen.unwrap_or(found),
        };
        let own = majority(builder.marks(Mark::Point), builder.marks(Mark::Comma));
        ColumnFormat { kind, decimal: reading.decimal.or(own).unwrap_or(of_file) }
    };
    builders.iter().zip(names).map(format).collect()
}

/// Whether parsing again in this format would give the same values.
pub fn fits(builder: &Builder, format: ColumnFormat) -> bool {
    let is_ambiguous = format.kind == ColumnKind::Number && builder.ambiguous.is_some();
    builder.format.kind == format.kind && (builder.format.decimal == format.decimal || !is_ambiguous)
}

/// Fails if every mark in the file could be either a decimal mark or a thousands separator.
pub fn check_decimal(file: &str, builders: &[Builder], names: &[String], reading: &Reading) -> Result<()> {
    if decimal(builders, reading).is_some() {
        return Ok(());
    }
    // A file whose points group thousands does not separate its cells with commas, and programs that align columns do
    // not group digits.
    let points_are_decimal = matches!(reading.delimiter, None | Some(Delimiter::Comma | Delimiter::Spaces));
    for (builder, column) in builders.iter().zip(names) {
        let is_open = builder.marks(Mark::AmbiguousComma) > 0 || !points_are_decimal;
        if let Some((line, value)) =
            builder.ambiguous.clone().filter(|_| is_open && builder.format.kind == ColumnKind::Number)
        {
            return Err(TableError::AmbiguousDecimal { file: file.into(), column: column.clone(), line, value }.into());
        }
    }
    Ok(())
}

/// Leaves each time column's `values` in the right order, and gives that order where it mattered.
pub fn dates(
    file: &str,
    builders: &mut [Builder],
    names: &[String],
    chosen: Option<DateOrder>,
    notes: &mut Vec<TableNote>,
) -> Result<Option<DateOrder>> {
    let is_ambiguous = |builder: &Builder| builder.format.kind == ColumnKind::Time && builder.ambiguous.is_some();
    let valid = |times: &[f64]| times.iter().filter(|time| time.is_finite()).count();
    let by_validity = |builder: &Builder| match valid(&builder.values).cmp(&valid(&builder.month_first)) {
        std::cmp::Ordering::Greater => Some(DateOrder::DayFirst),
        std::cmp::Ordering::Less => Some(DateOrder::MonthFirst),
        std::cmp::Ordering::Equal => None,
    };
    let ambiguous = || builders.iter().filter(|builder| is_ambiguous(builder));
    // No country writes the month first between dots.
    let is_dotted =
        |(_, cell): &(u32, String)| cell.trim_start_matches(|letter: char| letter.is_ascii_digit()).starts_with('.');
    let by_custom =
        || ambiguous().any(|builder| builder.ambiguous.iter().any(is_dotted)).then_some(DateOrder::DayFirst);
    let order = chosen.or_else(|| ambiguous().find_map(by_validity)).or_else(by_custom).or_else(|| {
        let order = ambiguous().find_map(|builder| time::order_by_steps(&builder.values, &builder.month_first))?;
        notes.push(TableNote::DatesBySteps { file: file.into(), order });
        Some(order)
    });
    for (builder, column) in builders.iter_mut().zip(names).filter(|(builder, _)| is_ambiguous(builder)) {
        match order {
            Some(DateOrder::DayFirst) => {}
            Some(DateOrder::MonthFirst) => builder.values = std::mem::take(&mut builder.month_first),
            None => {
                let (line, value) = builder.ambiguous.take().unwrap_or_default();
                return Err(
                    TableError::AmbiguousDates { file: file.into(), column: column.clone(), line, value }.into()
                );
            }
        }
    }
    Ok(order)
}

/// Makes times of numbers where the user or the column's name asks for it.
pub fn numbered_times(builder: &mut Builder, name: &str, reading: &Reading) {
    let is_time_word = |word: &String| {
        ["date", "time", "timestamp", "datetime", "epoch", "unix", "utc", "日期", "时间"].contains(&word.as_str())
    };
    let numbers = || builder.values.iter().copied().filter(|value| value.is_finite());
    let words = name_words(name);
    // Whole seconds since the start of a test can fall in the range of Excel's days.
    let may_be_days = words != ["time"] || numbers().any(|number| number.fract() != 0.0);
    let is_time = |number: f64| time::from_number(number).is_some() && (number > 1e6 || may_be_days);
    let is_wanted = builder.format.kind == ColumnKind::Number
        && match chosen_kind(name, reading) {
            Some(kind) => kind == ColumnKind::Time,
            None if numbers().next().is_none() => false,
            None if !words.is_empty() && words.iter().all(is_time_word) => numbers().all(is_time),
            // A name that says more is believed only of Excel's days in this century.
            None => numbers().all(|number| (36_526.0..55_000.0).contains(&number)) && names_a_date(name),
        };
    if is_wanted {
        let are_dates = numbers().all(|number| time::from_number(number).is_some());
        // Unix time is UTC.
        if are_dates && numbers().all(|number| (5e8..4e12).contains(&number)) {
            builder.zones = vec![0.0; builder.values.len()];
        }
        for value in builder.values.iter_mut().filter(|_| are_dates) {
            *value = time::from_number(*value).unwrap_or(f64::NAN);
        }
        (builder.format.kind, builder.has_dates) = (ColumnKind::Time, true);
    }
}

fn names_a_date(name: &str) -> bool {
    let role = TimeRole::of(name);
    mentions(name, "date *datum timestamp zeitstempel sampled 日期")
        || (role.is_sampling && (role.is_start || role.is_end || mentions(name, "time *zeit probenahme 时间")))
}

/// Times of day take their date from a column of dates, which takes the first of them as its time. Without such a
/// column they run on past midnight.
pub fn clocks(builders: &mut [Builder], names: &[String]) {
    let is_time = |builder: &Builder| builder.format.kind == ColumnKind::Time;
    let is_days = |builder: &Builder| {
        is_time(builder) && builder.has_dates && builder.values.iter().all(|time| time.is_nan() || time % DAY == 0.0)
    };
    let days: Vec<usize> = (0..builders.len()).filter(|&index| is_days(&builders[index])).collect();
    let mut dated = Vec::new();
    for index in 0..builders.len() {
        if !is_time(&builders[index]) || builders[index].has_dates {
            continue;
        }
        let mut times = std::mem::take(&mut builders[index].values);
        // The time of sampling does not belong to the date of the report.
        let is_administrative = |index: usize| TimeRole::of(&names[index]).is_administrative;
        let nearest = days
            .iter()
            .min_by_key(|&&day| (is_administrative(day) != is_administrative(index), day > index, day.abs_diff(index)));
        if let Some(&day) = nearest {
            times.iter_mut().zip(&builders[day].values).for_each(|(time, date)| *time += date);
            dated.push((day, index));
        } else {
            let mut last = f64::NEG_INFINITY;
            for time in times.iter_mut().filter(|time| time.is_finite()) {
                *time += DAY * ((last - *time) / DAY - 0.75).ceil().max(0.0);
                last = *time;
            }
        }
        builders[index].values = times;
    }
    for (day, clock) in dated.into_iter().rev() {
        builders[day].values = builders[clock].values.clone();
        builders[day].zones = builders[clock].zones.clone();
    }
}
