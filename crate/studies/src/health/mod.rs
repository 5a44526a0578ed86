//! The health of a table's inputs: which cells have failed, what they are estimated to be, and what that costs a
//! prediction. Both studies of tables use it, and `docs/input-checks.md` gives the rules.

mod limits;
mod onnx;
mod scan;
mod sensitivity;
mod training;

use std::borrow::Cow;

use emberlens_protocol::{Cause, Result};
use emberlens_stats::Matrix;
use emberlens_stats::imputation::Imputer;
use emberlens_tables::{Domain, HoldLimit, Normal, Preparation, ShutdownRule, Table, time_steps, usual_step};
use serde::{Deserialize, Serialize};

use self::limits::Limits;
pub use self::onnx::OnnxChecked;
pub use self::scan::{Checked, Failure, Purpose, Scan};
pub use self::sensitivity::{Cost, Sensitivity};
pub use self::training::Training;
use crate::thinned;

/// The rows from which the inputs' correlations are learned.
const MOST_ROWS: usize = 5000;
/// A shutdown rule that stops more of the training rows than this describes ordinary running.
const MOST_STOPPED: f64 = 0.02;
/// An input is well predicted when the others leave less than this share of its variance unexplained.
const WELL_PREDICTED: f64 = 0.25;
/// An input is inconsistent when it misses its estimate by all of these: so many held-out errors, so many times the
/// most extreme of them, and so many of its own standard deviations. The last lets tightly coupled tags drift.
const TOLERANCE: [f64; 3] = [6.0, 1.5, 1.0];
/// An input that disagrees by this share of what the worst one does cannot be told apart from it.
const TIED_RESIDUAL: f64 = 0.9;
/// The same for a row with estimates in it, which side with whichever input they follow most closely. There the inputs
/// are compared by how hard the others pull at them.
const TIED_GRADIENT: f64 = 0.7;
/// Each round finds one inconsistent input, or one set that cannot be told apart.
const ROUNDS: usize = 2;

/// What a model knows of healthy inputs.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InputChecks {
    limits: Vec<Limits>,
    imputer: Imputer,
    shutdown: ShutdownRule,
    /// Seconds from one training row to the next, where they had times.
    pub step: Option<f64>,
}

impl InputChecks {
    pub fn fit(preparation: &Preparation, training: Training) -> Result<Self> {
        let Training { table, stretches, is_log, watched } = training;
        let (columns, rows) = (preparation.columns(table)?, Vec::from_iter(stretches.iter().cloned().flatten()));
        let mut shutdown = ShutdownRule::fit(table, &watched, &rows);
        let stopped = shutdown.stopped(table);
        if rows.iter().filter(|&&row| stopped[row]).count() as f64 > MOST_STOPPED * rows.len() as f64 {
            shutdown = ShutdownRule::default();
        }
        let limits = preparation.domains().into_iter().zip(&columns).map(|(domain, cells)| {
            let is_number = matches!(domain, Domain::Number { .. });
            let hold = (is_log && is_number).then(|| HoldLimit::fit(cells, &stretches)).flatten();
            Limits { hold, ..Limits::fit(domain, rows.iter().map(|&row| cells[row])) }
        });
        let step = table.times().and_then(|times| usual_step(times.iter().copied()));
        let checks = Self { limits: limits.collect(), imputer: Imputer::independent(columns.len()), shutdown, step };
        let causes = checks.plain_faults(preparation, table, &columns);
        let healthy = |row: usize| {
            let cells = checks.limits.iter().zip(&columns).zip(&causes);
            Vec::from_iter(cells.map(|((limits, cells), causes)| match causes[row] {
                None => limits.standard(cells[row]) as f32,
                Some(_) => f32::NAN,
            }))
        };
        let rows = Matrix::from_rows(columns.len(), thinned(&rows, MOST_ROWS).into_iter().map(healthy));
        Ok(Self { imputer: Imputer::fit(&rows, is_log), ..checks })
    }

    /// For a model file that holds no checks. Its preparation tells the inputs' ranges, but not how they move.
    pub fn of_preparation(preparation: &Preparation, step: Option<f64>) -> Self {
        let domains = preparation.domains();
        let normal = |(name, domain): (String, &Domain)| match *domain {
            Domain::Number { mean, deviation, .. } => Some((name, Normal { level: mean, deviation })),
            Domain::Categories { .. } => None,
        };
        Self {
            shutdown: preparation.inputs().into_iter().zip(&domains).filter_map(normal).collect(),
            imputer: Imputer::independent(domains.len()),
            limits: domains.into_iter().map(Limits::of).collect(),
            step,
        }
    }

    /// By input and row, the faults that show in an input alone.
    fn plain_faults(
        &self,
        preparation: &Preparation,
        table: &Table,
        columns: &[Cow<[f64]>],
    ) -> Vec<Vec<Option<Cause>>> {
        let steps = time_steps(table, self.step);
        let faults = |((limits, cells), name): ((&Limits, &Cow<[f64]>), String)| {
            let mut causes = limits.faults(cells, &steps);
            // A mean over the rest of a window is sound where a frozen stretch was blanked, but not around a wild reading.
            let in_log = table.find(&name).map_or(&[][..], |column| &table.columns[column].failed);
            for (cause, &in_log) in causes.iter_mut().zip(in_log) {
                if in_log == Some(Cause::OutOfRange) || *cause == Some(Cause::Missing) {
                    *cause = in_log.or(*cause);
                }
            }
            causes
        };
        self.limits.iter().zip(columns).zip(preparation.inputs()).map(faults).collect()
    }

    /// In the input's standard deviations; infinite for one that the others say little about.
    fn tolerance(&self, input: usize) -> f64 {
        let (error, [errors, extremes, deviations]) = (self.imputer.errors[input], TOLERANCE);
        let tolerance = (errors * error.variance.sqrt()).max(extremes * error.extreme).max(deviations);
        if error.variance < WELL_PREDICTED { tolerance } else { f64::INFINITY }
    }

    /// The input that disagrees most with the others, if it does so beyond its tolerance, and any that may as well be
    /// the one at fault.
    fn inconsistent(&self, row: &[f64], has_estimates: bool) -> Vec<usize> {
        let residuals = self.imputer.residuals(row);
        let is_beyond = |input: usize| residuals[input].abs() > self.tolerance(input);
        if !(0..row.len()).any(is_beyond) {
            return Vec::new();
        }
        let score = |input: usize| residuals[input].abs() / self.imputer.conditional_variance(input).sqrt();
        let worst = (0..row.len()).map(score).fold(0.0, f64::max);
        let pull = |input: usize| residuals[input].abs() / self.imputer.conditional_variance(input);
        let hardest = (0..row.len()).map(pull).fold(0.0, f64::max);
        let is_suspect = |&input: &usize| {
            score(input) > TIED_RESIDUAL * worst || (has_estimates && pull(input) > TIED_GRADIENT * hardest)
        };
        let suspects = Vec::from_iter((0..row.len()).filter(is_suspect));
        if suspects.iter().any(|&input| is_beyond(input)) { suspects } else { Vec::new() }
    }

    /// Each input as the others would estimate it: the features of `rows` of the table, and for each input how the
    /// estimates differ from the readings, in its standard deviations. A category goes missing, which counts as 1.
    pub fn leave_one_out(&self, preparation: &Preparation, table: &Table, rows: &[usize]) -> Result<(Matrix, Matrix)> {
        let (columns, spans) = (preparation.columns(table)?, preparation.spans());
        let mut features = Matrix { columns: preparation.width(), values: vec![0.0; rows.len() * preparation.width()] };
        let mut changes = Matrix { columns: columns.len(), values: Vec::new() };
        for (&row, features) in rows.iter().zip(features.rows_mut()) {
            let cells = self.limits.iter().zip(&columns);
            let mut standard = Vec::from_iter(cells.map(|(limits, cells)| limits.standard(cells[row])));
            let missing = Vec::from_iter((0..columns.len()).filter(|&input| columns[input][row].is_nan()));
            self.imputer.fill(&mut standard, &missing);
            for (input, residual) in self.imputer.residuals(&standard).into_iter().enumerate() {
                let cell = self.limits[input].cell(standard[input] - residual);
                preparation.encode(input, cell, &mut features[spans[input].clone()]);
                changes.values.push(if cell.is_nan() { 1.0 } else { -residual as f32 });
            }
        }
        Ok((features, changes))
    }

    /// The rows of one value after which every input that can freeze counts as frozen.
    pub fn rows_to_freeze(&self) -> usize {
        self.limits.iter().filter_map(|limits| limits.hold.as_ref()).map(|hold| hold.longest + 1).max().unwrap_or(0)
    }

    /// Whether it fits this preparation, which a file need not guarantee.
    pub fn is_valid_for(&self, preparation: &Preparation) -> bool {
        let inputs = preparation.spans().len();
        self.limits.len() == inputs && self.imputer.is_valid_for(inputs) && self.step.is_none_or(|step| step > 0.0)
    }
}

fn inputs_of(failures: &[Failure]) -> Vec<usize> {
    failures.iter().map(|failure| failure.input).collect()
}
