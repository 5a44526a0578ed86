//! The present state or value, large enough to read across a room.

use emberlens_client::live::sentences::fault;
use emberlens_client::tr;
use emberlens_protocol::live::{Fault, Finding, Output, Value};
use leptos::prelude::*;

use super::Monitor;
use crate::text;
use crate::widgets::{button, button_when, show};

fn most_likely_state(monitor: Monitor, probabilities: &[f32]) -> (String, f32) {
    let classes = monitor.classes().into_iter().zip(probabilities.iter().copied());
    classes.max_by(|one, other| one.1.total_cmp(&other.1)).unwrap_or_default()
}

/// The target with its unit, if the model gives a value.
pub fn quantity(monitor: Monitor) -> Option<String> {
    let report = monitor.report.get()?;
    let Output::Value { target, unit } = report.live_output()? else { return None };
    Some(text::with_unit(target, unit))
}

pub fn headline(monitor: Monitor) -> String {
    match &*monitor.outcome.read() {
        None if monitor.is_running() => tr!("Starting…").into(),
        None => tr!("Not watching").into(),
        Some(Err(Fault::Reference)) => tr!("Taking the reference").into(),
        Some(Err(_)) => tr!("No reliable reading").into(),
        Some(Ok(Finding::State(probabilities))) => most_likely_state(monitor, probabilities).0,
        Some(Ok(Finding::Shell(shell))) => if shell.alarm { tr!("Hot spot") } else { tr!("Normal") }.into(),
        Some(Ok(Finding::Value(found))) => text::measure(found.value),
    }
}

fn explanation(monitor: Monitor) -> String {
    match &*monitor.outcome.read() {
        None => String::new(),
        Some(Err(Fault::Reference)) => tr!("The shell should be healthy for these few seconds.").into(),
        Some(Err(why)) => fault(*why).into(),
        Some(Ok(Finding::State(probabilities))) => {
            tr!("{} sure", text::percent(most_likely_state(monitor, probabilities).1.into()))
        }
        Some(Ok(Finding::Shell(shell))) if shell.alarm => {
            let area = shell.spots.iter().map(|spot| spot.area).sum::<f32>();
            tr!("Glowing area: {} px", text::number(area as usize))
        }
        Some(Ok(Finding::Shell(_))) => tr!("No hot spot is in view.").into(),
        Some(Ok(Finding::Value(Value { value, half_width, is_outside }))) => {
            let [low, high] = [value - half_width, value + half_width].map(text::measure);
            let caution = if *is_outside { tr!(" Outside what the model was trained on.") } else { "" };
            tr!("{}, likely {low} to {high}.{caution}", quantity(monitor).unwrap_or_default())
        }
    }
}

pub fn pace(monitor: Monitor) -> Option<String> {
    let now = monitor.second.get();
    let (rate, delay) = monitor.pace.read_value().figures(now).filter(|_| monitor.is_running())?;
    Some(tr!("{rate:.1} frames/s, delay up to {:.0} ms", 1000.0 * delay))
}

pub fn readout(monitor: Monitor) -> AnyView {
    let tone = Memo::new(move |_| match &*monitor.outcome.read() {
        None | Some(Err(Fault::Reference)) => "readout idle",
        Some(Err(_)) => "readout unreliable",
        Some(Ok(finding)) => match monitor.project.monitoring.rules.read().cause(finding, &monitor.classes()) {
            Some(_) => "readout abnormal",
            None => "readout",
        },
    });
    let has_picture = move || monitor.reading.read().is_some();
    let needs_confirmation = move || {
        monitor.watches_shell() && matches!(*monitor.outcome.read(), Some(Err(Fault::Unfamiliar | Fault::Doubtful)))
    };
    let confirmation = move || button("primary", tr!("This is a healthy shell"), move || monitor.confirm_healthy());
    let is_simulated = move || monitor.report.read().as_ref().is_some_and(|report| report.is_simulated());
    let simulated = || view! { <p class="hint">{tr!("This model learned from simulated pictures.")}</p> }.into_any();
    view! {
        <section class=tone aria-label=tr!("Present reading")>
            <strong class="figure">{move || headline(monitor)}</strong>
            <p class="figure">{move || explanation(monitor)}</p>
            {show(is_simulated, simulated)}
            <div class="row">
                {show(needs_confirmation, confirmation)}
                {button_when("", tr!("Send for labelling"), has_picture, move || monitor.send_present())}
            </div>
        </section>
    }
    .into_any()
}
