//! Finds the failed cells of a table, and puts estimates in their place.

use std::borrow::Cow;

use emberlens_protocol::{Cause, InputFault, Result};
use emberlens_stats::Matrix;
use emberlens_tables::{Preparation, Table};

use super::{InputChecks, ROUNDS, WELL_PREDICTED, inputs_of};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Failure {
    pub input: usize,
    pub cause: Cause,
    /// The squared distance of its reading from its estimate, in standard deviations, where the reading may be true:
    /// one that is inconsistent, or a little out of range with no other input to contradict it. Otherwise 0.
    pub doubt: f64,
}

impl Failure {
    pub fn fault(&self) -> InputFault {
        InputFault { input: self.input as u32, cause: self.cause }
    }
}

/// Some rows after the checks, with an entry for each.
pub struct Checked {
    /// With every failed cell estimated.
    pub features: Matrix,
    pub failures: Vec<Vec<Failure>>,
    pub stopped: Vec<bool>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// An unusual reading stays, since it may be the very event to learn. Dropouts are estimated, as
    /// are missing and frozen cells.
    Learning,
    Predicting,
}

/// What the checks see in a table as a whole, such as frozen stretches. Its rows can then be checked in any portions.
pub struct Scan<'a> {
    checks: &'a InputChecks,
    preparation: &'a Preparation,
    table: &'a Table,
    columns: Vec<Cow<'a, [f64]>>,
    causes: Vec<Vec<Option<Cause>>>,
    stopped: Vec<bool>,
}

impl InputChecks {
    pub fn scan<'a>(&'a self, preparation: &'a Preparation, table: &'a Table) -> Result<Scan<'a>> {
        let columns = preparation.columns(table)?;
        let (causes, stopped) = (self.plain_faults(preparation, table, &columns), self.shutdown.stopped(table));
        Ok(Scan { checks: self, preparation, table, columns, causes, stopped })
    }
}

impl Scan<'_> {
    pub fn check(&self, rows: &[usize], purpose: Purpose) -> Result<Checked> {
        let Self { checks, preparation, table, columns, causes, stopped } = self;
        let (spans, values) = (preparation.spans(), preparation.apply(table, rows)?);
        let mut features = Matrix { columns: preparation.width(), values };
        let can_disagree = (0..columns.len()).any(|input| checks.tolerance(input).is_finite());
        let rounds = if purpose == Purpose::Predicting && can_disagree { ROUNDS } else { 0 };
        let check_row = |(&row, features): (&usize, &mut [f32])| {
            let failure = |input: usize| {
                let is_dropout = || checks.limits[input].is_dropout(columns[input][row]);
                let cause = causes[input][row]
                    .filter(|&cause| purpose == Purpose::Predicting || cause != Cause::OutOfRange || is_dropout())?;
                let may_be_true = cause == Cause::OutOfRange && checks.imputer.errors[input].variance >= WELL_PREDICTED;
                let doubt = if may_be_true { checks.limits[input].doubt(columns[input][row]) } else { 0.0 };
                Some(Failure { input, cause, doubt })
            };
            let mut failures = Vec::from_iter((0..columns.len()).filter_map(failure));
            if failures.is_empty() && rounds == 0 {
                return failures;
            }
            let cells = checks.limits.iter().zip(columns);
            let mut standard = Vec::from_iter(cells.map(|(limits, cells)| limits.standard(cells[row])));
            checks.imputer.fill(&mut standard, &inputs_of(&failures));
            for _ in 0..rounds {
                let suspects = checks.inconsistent(&standard, !failures.is_empty());
                if suspects.is_empty() {
                    break;
                }
                failures.extend(suspects.into_iter().map(|input| Failure {
                    input,
                    cause: Cause::Inconsistent,
                    doubt: 0.0,
                }));
                failures.sort_by_key(|failure| failure.input);
                checks.imputer.fill(&mut standard, &inputs_of(&failures));
            }
            for Failure { input, cause, doubt } in &mut failures {
                let input = *input;
                if *cause == Cause::Inconsistent {
                    *doubt = (checks.limits[input].standard(columns[input][row]) - standard[input]).powi(2);
                }
                preparation.encode(
                    input,
                    checks.limits[input].cell(standard[input]),
                    &mut features[spans[input].clone()],
                );
            }
            failures
        };
        let failures = rows.iter().zip(features.rows_mut()).map(check_row).collect();
        Ok(Checked { features, failures, stopped: rows.iter().map(|&row| stopped[row]).collect() })
    }
}
