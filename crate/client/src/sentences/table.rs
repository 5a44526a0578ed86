//! What is said of tables.

use std::cmp::Ordering;

use emberlens_protocol::{
    DateOrder, Filling, Join, SamplingWindow, TABLE_CELLS, TABLE_COLUMNS, TableError, TableNote, Unfit,
};

use super::counted;
use crate::tr;

#[rustfmt::skip]
pub(crate) fn error(error: &TableError) -> String {
    use TableError::*;
    match error {
        UnknownColumn { file, column } => tr!("“{file}” has no column “{column}”. Add it, or check its spelling and the line of the header."),
        UnknownSheet { file, sheet, sheets } => tr!("“{file}” has no sheet “{sheet}” that holds anything. Choose one of: {}.", sheets.join(", ")),
        UnknownEncoding { file, encoding } => tr!("“{file}” cannot be read as “{encoding}”, which is not a known encoding. Choose one such as utf-8, gbk or windows-1252."),
        NoTables => tr!("There is no table. Drop a CSV, text or Excel file.").into(),
        NoRows { file } => tr!("“{file}” has no rows of data. Export it again, or check the line of its header."),
        TooManyCells { file, cells } => tr!("“{file}” brings the table to about {} million cells, and the limit is {} million. Export fewer tags, a shorter period or longer steps.", cells.div_ceil(1_000_000), TABLE_CELLS / 1_000_000),
        TooManyColumns { file, columns } => tr!("“{file}” has {columns} columns, and the limit is {TABLE_COLUMNS}. Export fewer tags, with one sample in each row."),
        TableTooLarge { file, limit } => tr!("“{file}” is larger than the {} MB allowed for a table of its kind. Export fewer tags or a shorter period, as CSV.", limit >> 20),
        OpenQuote { file, line } => tr!("A quotation mark near line {line} of “{file}” is never closed. Close or remove it."),
        AmbiguousDates { file, column, line, value } => tr!("Day and month cannot be told apart in column “{column}” of “{file}”, as in “{value}” on line {line}. Set the order of dates to day first or month first."),
        AmbiguousDecimal { file, column, line, value } => tr!("“{value}”, on line {line} in column “{column}” of “{file}”, may have decimals or thousands. Set the decimal mark to point or comma."),
        NoTargetColumn { file } => tr!("No column of “{file}” can be predicted: each is a time, a name, a row number or a constant. Check how the file is read."),
        NotNumbers { file, column } => tr!("Column “{column}” of “{file}” must hold numbers, and does not. Choose another column, or set its type to number."),
        NoUsableRows { column } => tr!("No row with a value of “{column}” is left to train on. Choose another target, or check how the file is read."),
        NoInputs { target } => tr!("No column is left to predict “{target}” from. Row numbers, constants and columns that give the target away are left out unless you name them as inputs. Choose inputs, or add the process log."),
        TargetAsInput { column } => tr!("“{column}” is the target, so it cannot be an input too. Take it out of the inputs."),
        NoTimes { file } => tr!("“{file}” has no column of times, so results and log cannot be joined. Add one, or set its type to time."),
        NoOverlap { results, log } => tr!("“{log}” has no row at any of the times in “{results}”. Check that they cover the same period, and the order of day and month."),
        UnitsDiffer { file, column, found, expected } => tr!("“{file}” has “{column}” in {found}, which cannot be converted to the {expected} of the other data. Export it in {expected}, or correct the unit if it is only spelled differently."),
        NeedsResults { column } => tr!("The model needs “{column}” from the laboratory’s table. Add a table with the sampling times and that column, or train without it."),
        PasswordProtected { file } => tr!("“{file}” is protected by a password. Open it in Excel, and save a copy without the password or as CSV."),
    }
}

#[rustfmt::skip]
pub fn note(note: &TableNote) -> String {
    use TableNote::*;
    let of_rows = |count: &u32| counted(*count, tr!("row|rows"));
    let of_cells = |count: &u32| counted(*count, tr!("cell|cells"));
    match note {
        NoTarget { rows } => tr!("Left out for having no value of the target: {}.", of_rows(rows)),
        NoTime { rows } => tr!("Left out for having no time: {}.", of_rows(rows)),
        SkippedLines { file, lines, line } => tr!("Skipped in “{file}” as titles, remarks, totals or repeated headers: {}, first on line {line}.", counted(*lines, tr!("line|lines"))),
        ShiftedRows { file, rows, line } => tr!("Taken as empty for having more cells than the header of “{file}”: {}, first on line {line}. Put quotes around any cell that holds the separator.", of_rows(rows)),
        ShortRows { file, rows, line } => tr!("Shorter than the header of “{file}”, with the last cells taken as missing: {}, first on line {line}.", of_rows(rows)),
        Undecodable { file, encoding } => tr!("Some characters of “{file}” are not valid {encoding}. Set its encoding if names look wrong."),
        OtherSheets { file, sheet } => tr!("“{file}” has several sheets, and “{sheet}” was read. Choose another if the data is there."),
        BelowLimit { column, cells } => tr!("Below the detection limit in “{column}”, and taken as half of it: {}.", of_cells(cells)),
        AboveLimit { column, cells } => tr!("Above the measuring range in “{column}”, and taken as its top: {}.", of_cells(cells)),
        FaultCodes { column, codes, cells } => tr!("Fault codes in “{column}” ({}) were taken as missing: {}.", codes.join(", "), of_cells(cells)),
        Converted { column, from, to } => tr!("Some files have “{column}” in {from}, which was converted to {to}."),
        HeldTarget { column, filling: Filling::Held, values, .. } => tr!("“{column}” is held from one measurement to the next, so only the {values} measured values are used."),
        HeldTarget { column, filling: Filling::Interpolated, values, .. } => tr!("“{column}” is interpolated between measurements, so only the {values} measured values are used."),
        DatesBySteps { file, order } => tr!("The dates in “{file}” were read {} first, since only that gives regular steps. Change the order if it is wrong.", if *order == DateOrder::DayFirst { tr!("day") } else { tr!("month") }),
        SideBySide { file, tables } => tr!("“{file}” holds {tables} tables side by side. Each was read with its own times."),
        PartialColumns { columns } => tr!("Some files lack these columns, whose cells there are taken as missing: {}.", columns.join(", ")),
        UnusedFile { file } => tr!("“{file}” was not used: it has neither the target nor times in common with the table that has."),
        RepeatedRows { rows } => tr!("Left out as exact repeats, as from overlapping exports: {}.", of_rows(rows)),
        OutsideLog { rows } => tr!("Left out because the log covers less than half of their sampling window: {}.", counted(*rows, tr!("result|results"))),
        Estimated { column, cells } => tr!("Missing in “{column}”, and estimated from the other inputs: {}.", of_cells(cells)),
        Filled { column, cells, value } => tr!("Missing in “{column}”, and filled with its median of {value}: {}.", of_cells(cells)),
        Clipped { column, cells, low, high } => tr!("Spikes in “{column}”, far outside its range of {low} to {high}, were clipped: {}.", of_cells(cells)),
        RareCategories { column, categories } => tr!("“{column}” has too many categories, so the rarest {categories} are not told apart."),
    }
}

/// Which column and which window a join used, in one sentence.
#[rustfmt::skip]
pub fn joined(join: &Join) -> String {
    let Join { time, window, seconds, clock_offset, .. } = join;
    let rounded = |value: f64| (10.0 * value).round() / 10.0;
    let length = match *seconds {
        ..120.0 => tr!("{} s", rounded(*seconds)),
        ..7200.0 => tr!("{} min", rounded(seconds / 60.0)),
        _ => tr!("{} h", rounded(seconds / 3600.0)),
    };
    let clock = match *clock_offset {
        0.0 => String::new(),
        ..0.0 => tr!(", on a clock {} h behind the log’s", -clock_offset),
        _ => tr!(", on a clock {clock_offset} h ahead of the log’s"),
    };
    match window {
        SamplingWindow::Before => tr!("Each result is paired with the mean of the log over the {length} before its “{time}”{clock}."),
        SamplingWindow::After => tr!("Each result is paired with the mean of the log over the {length} after its “{time}”{clock}."),
        SamplingWindow::Until { end } => tr!("Each result is paired with the mean of the log from its “{time}” to its “{end}”, usually {length}{clock}."),
        SamplingWindow::Day => match seconds.total_cmp(&86_400.0) {
            Ordering::Less => tr!("Each result is paired with the mean of the log over the first {length} of the day in its “{time}”{clock}."),
            Ordering::Equal => tr!("Each result is paired with the mean of the log over the whole day in its “{time}”{clock}."),
            Ordering::Greater => tr!("Each result is paired with the mean of the log over the {length} that end with the day in its “{time}”{clock}."),
        },
    }
}

/// Why a column is not an input by default.
pub fn unfit(reason: Unfit) -> &'static str {
    match reason {
        Unfit::Time => tr!("a time"),
        Unfit::Group => tr!("the group"),
        Unfit::RowNumber => tr!("a row number"),
        Unfit::CopyOfTarget => tr!("a copy of the target"),
        Unfit::SecondAnalyser => tr!("a second reading of the target"),
        Unfit::Constant => tr!("constant"),
        Unfit::MostlyMissing => tr!("mostly missing"),
        Unfit::Identifier => tr!("a name or remark that differs in most rows"),
        Unfit::Totaliser => tr!("a running total"),
        Unfit::AlsoInLog => tr!("the laboratory’s value of a logged quantity"),
    }
}
