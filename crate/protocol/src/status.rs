//! How far a prediction from a table can be trusted, given the health of its inputs.

use serde::{Deserialize, Serialize};

/// An exported model gives the variant's number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// The inputs that matter are healthy.
    #[default]
    Valid,
    /// A failed input that matters was estimated from the others.
    Substituted,
    /// Too much is lost to answer.
    Invalid,
    /// The plant is shut down.
    Stopped,
}

impl Status {
    pub const ALL: [Self; 4] = [Self::Valid, Self::Substituted, Self::Invalid, Self::Stopped];

    pub fn has_answer(self) -> bool {
        matches!(self, Self::Valid | Self::Substituted)
    }

    /// As scripts and CSV files spell it.
    pub fn name(self) -> &'static str {
        ["valid", "substituted", "invalid", "stopped"][self as usize]
    }
}

/// Why an input's reading was not used. An exported model gives the variant's number, and 0 for a healthy input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    Missing = 1,
    /// Unchanged for far longer than the tag ever was in training.
    Frozen,
    OutOfRange,
    /// Far from what the other inputs imply.
    Inconsistent,
}

impl Cause {
    pub const ALL: [Self; 4] = [Self::Missing, Self::Frozen, Self::OutOfRange, Self::Inconsistent];

    /// As scripts and CSV files spell it.
    pub fn name(self) -> &'static str {
        ["missing", "frozen", "out-of-range", "inconsistent"][self as usize - 1]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct InputFault {
    /// An index into the report's inputs.
    pub input: u32,
    pub cause: Cause,
}

/// One prediction's status, and the failed inputs behind it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Health {
    pub status: Status,
    pub faults: Vec<InputFault>,
}

impl Health {
    /// For a cell of a CSV file: `Temp: frozen; O2: missing`.
    pub fn faults_text(&self, inputs: &[String]) -> String {
        let fault = |fault: &InputFault| format!("{}: {}", inputs[fault.input as usize], fault.cause.name());
        Vec::from_iter(self.faults.iter().map(fault)).join("; ")
    }
}

/// The health of many predictions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HealthSummary {
    /// The rows of each [`Status`].
    pub rows: [u32; 4],
    /// The faults of substituted and invalid rows, each with its count of rows, the commonest first.
    pub faults: Vec<(InputFault, u32)>,
}

impl HealthSummary {
    pub fn of<'a>(rows: impl IntoIterator<Item = &'a Health>) -> Self {
        let (mut summary, mut counts) = (Self::default(), std::collections::BTreeMap::new());
        for Health { status, faults } in rows {
            summary.rows[*status as usize] += 1;
            if matches!(status, Status::Substituted | Status::Invalid) {
                faults.iter().for_each(|&fault| *counts.entry(fault).or_insert(0) += 1);
            }
        }
        summary.faults = counts.into_iter().collect();
        summary.faults.sort_by_key(|(_, rows)| std::cmp::Reverse(*rows));
        summary
    }
}
