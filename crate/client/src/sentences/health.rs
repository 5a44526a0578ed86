//! What is said of the status of predictions from tables.

use emberlens_protocol::{Cause, HealthSummary, InputFault, Status};

use super::counted;
use crate::tr;

/// Faults named in one sentence before the rest are only counted.
const MAX_NAMED: usize = 4;

pub fn status(status: Status) -> &'static str {
    match status {
        Status::Valid => tr!("Valid"),
        Status::Substituted => tr!("Substituted"),
        Status::Invalid => tr!("Invalid"),
        Status::Stopped => tr!("Plant stopped"),
    }
}

pub fn fault(fault: InputFault, inputs: &[String]) -> String {
    let input = inputs.get(fault.input as usize).map_or("", String::as_str);
    match fault.cause {
        Cause::Missing => tr!("“{input}” is missing"),
        Cause::Frozen => tr!("“{input}” is frozen"),
        Cause::OutOfRange => tr!("“{input}” is out of range"),
        Cause::Inconsistent => tr!("“{input}” disagrees with the other inputs"),
    }
}

/// The first few, and how many more there are.
pub fn some_faults(mut faults: Vec<String>) -> String {
    if faults.len() > MAX_NAMED + 1 {
        let rest = tr!("{} more", faults.len() - MAX_NAMED);
        faults.splice(MAX_NAMED.., [rest]);
    }
    faults.join(tr!("; "))
}

/// Nothing where every prediction is valid.
pub fn summary(summary: &HealthSummary, inputs: &[String]) -> Vec<String> {
    let rows = |status: Status| {
        Some(summary.rows[status as usize]).filter(|&rows| rows > 0).map(|rows| counted(rows, tr!("row|rows")))
    };
    let named = |&(own, rows): &(InputFault, u32)| tr!("{} ({})", fault(own, inputs), counted(rows, tr!("row|rows")));
    let sentences = [
        rows(Status::Stopped).map(|rows| tr!("The plant is stopped in {rows}, so there is no prediction there.")),
        rows(Status::Invalid)
            .map(|rows| tr!("Inputs that the model needs have failed in {rows}, so there is no prediction there.")),
        rows(Status::Substituted).map(|rows| {
            tr!("In {rows} a failed input was estimated from the others, so the prediction is less certain.")
        }),
        (!summary.faults.is_empty())
            .then(|| tr!("Check these tags: {}.", some_faults(summary.faults.iter().map(named).collect()))),
    ];
    sentences.into_iter().flatten().collect()
}

pub(crate) fn screened(kept: u32, inputs: u32) -> String {
    tr!(
        "The model uses {kept} of the {inputs} inputs. Of a table with over 300, it keeps those that go best with the target."
    )
}
