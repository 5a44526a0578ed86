//! A prediction's status, as a cell of the Use step's table.

use emberlens_client::sentences::health;
use emberlens_protocol::{Health, Status};
use leptos::prelude::*;

/// A stopped plant's tags are all off, and naming them would say nothing.
pub fn status_cell(found: &Health, inputs: &[String]) -> AnyView {
    let faults = found.faults.iter().filter(|_| found.status != Status::Stopped);
    let faults = health::some_faults(faults.map(|&fault| health::fault(fault, inputs)).collect());
    view! {
        <span class=format!("health {}", found.status.name())>{health::status(found.status)}</span>
        " "
        <small>{faults}</small>
    }
    .into_any()
}
