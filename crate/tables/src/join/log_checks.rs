//! Checks a log's own rows before they are averaged over windows, since a mean hides a freeze or a dropout.

use emberlens_protocol::Cause;
use serde::{Deserialize, Serialize};

use crate::frozen::HoldLimit;
use crate::preparation::{Domain, Preparation};
use crate::statistics::range;
use crate::table::{Table, Values};
use crate::time_steps::{time_steps, usual_step};

/// A reading is out of range this share of the training range beyond it.
const MARGIN: f64 = 0.5;
/// A window's mean needs this many rows, unless the training log had hardly more.
const MIN_ROWS: f64 = 3.0;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LogChecks {
    step: Option<f64>,
    tags: Vec<Tag>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Tag {
    name: String,
    range: (f64, f64),
    hold: Option<HoldLimit>,
}

impl LogChecks {
    /// The log must be sorted by time. `excluded` is the target, which may be held between readings.
    pub fn fit(log: &Table, excluded: Option<usize>) -> Self {
        let (stretch, rows) = (Vec::from_iter(std::iter::once(0..log.rows())), Vec::from_iter(0..log.rows()));
        let tag = |index: usize| {
            let (column, values) = (&log.columns[index], log.columns[index].numbers()?);
            // Peaks may be the very events to learn, but a spike downwards is a dropout.
            let Domain::Number { low, .. } = Preparation::fit(log, &[index], &rows).domains()[0] else { return None };
            let high = range(values.iter().copied())?.1;
            let margin = Some(MARGIN * (high - low)).filter(|&margin| margin > 0.0)?;
            Some(Tag {
                name: column.name.clone(),
                range: (low - margin, high + margin),
                hold: HoldLimit::fit(values, &stretch),
            })
        };
        let tags = (0..log.columns.len()).filter(|&index| Some(index) != excluded).filter_map(tag).collect();
        Self { step: log.times().and_then(|times| usual_step(times.iter().copied())), tags }
    }

    /// Follows the names that the log's columns take in a joined table.
    pub fn rename(&mut self, new_name: impl Fn(&str) -> Option<String>) {
        self.tags.iter_mut().for_each(|tag| tag.name = new_name(&tag.name).unwrap_or_default());
    }

    /// Blanks frozen cells, and marks those that are out of range. The latter stay, as they show a shutdown.
    pub fn apply(&self, log: &mut Table) {
        let steps = time_steps(log, self.step);
        for Tag { name, range: (low, high), hold } in &self.tags {
            let Some(column) = log.find(name).map(|index| &mut log.columns[index]) else { continue };
            let Values::Numbers(values) = &mut column.values else { continue };
            let mut failed =
                Vec::from_iter(values.iter().map(|value| (value < low || value > high).then_some(Cause::OutOfRange)));
            for row in hold.iter().flat_map(|hold| hold.frozen(values, &steps)).flatten().collect::<Vec<_>>() {
                if *failed[row].get_or_insert(Cause::Frozen) == Cause::Frozen {
                    values[row] = f64::NAN;
                }
            }
            column.failed = if failed.iter().any(Option::is_some) { failed } else { Vec::new() };
        }
    }

    /// Blanks the tags of a new log that has too few rows in a window for their mean to be like those of training.
    pub fn blank_if_sparse(&self, log: &mut Table, window: f64) {
        let (Some(times), Some(step)) = (log.times(), self.step) else { return };
        let needed = MIN_ROWS.min(window / step / 2.0);
        let in_window = usual_step(times.iter().copied()).map_or(1.0, |own| window / own).min(log.rows() as f64);
        for tag in self.tags.iter().filter(|_| in_window.max(1.0) < needed) {
            if let Some(Values::Numbers(values)) = log.find(&tag.name).map(|index| &mut log.columns[index].values) {
                values.fill(f64::NAN);
            }
        }
    }
}
