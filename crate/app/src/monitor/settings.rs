//! The alarm rules and the part of the picture to watch, folded away.

use emberlens_client::tr;
use emberlens_monitor::Rules;
use emberlens_protocol::Crop;
use emberlens_protocol::spot::Rectangle;
use leptos::prelude::*;

use super::Monitor;
use crate::widgets::boxes::fields;
use crate::widgets::{button, check_box, keyed, maybe, show};

/// An hour, beyond which an alarm would be no alarm.
const MAX_HOLD_SECONDS: f64 = 3600.0;

/// A number that may be below 0, and is `None` while its field is blank.
fn number(
    monitor: Monitor,
    label: &'static str,
    get: fn(&Rules) -> Option<f64>,
    set: fn(&mut Rules, Option<f64>),
) -> AnyView {
    let shown =
        move || get(&monitor.project.monitoring.rules.read()).map(|value| value.to_string()).unwrap_or_default();
    let change = move |event| {
        let value = event_target_value(&event).parse().ok().filter(|value: &f64| value.is_finite());
        monitor.project.change_rules(|rules| set(rules, value));
        event_target::<web_sys::HtmlInputElement>(&event).set_value(&untrack(shown));
    };
    view! { <label class="field"><span>{label}</span><input type="number" step="any" prop:value=shown on:change=change /></label> }
        .into_any()
}

fn classes(monitor: Monitor, classes: Vec<String>) -> AnyView {
    let tick = |class: &String| {
        let (name, all, own) = (class.clone(), classes.clone(), class.clone());
        check_box(
            tr!("Alarm on “{class}”"),
            move || monitor.project.monitoring.rules.read().alarms_on(&name, &all),
            move |is_on| monitor.project.change_rules(|rules| _ = rules.classes.insert(own.clone(), is_on)),
        )
    };
    classes.iter().map(tick).collect::<Vec<_>>().into_any()
}

fn area(monitor: Monitor, size: [u32; 2]) -> AnyView {
    let marking = move || {
        let bounds = Signal::derive(move || Rectangle::of_crop(monitor.area.get(), size));
        view! {
            <p class="hint">{tr!("Drag over the camera’s own picture, leaving out the window around it.")}</p>
            {fields(Rectangle::of_crop(Crop::WHOLE, size), bounds, move |bounds| monitor.set_area(bounds.to_crop(size)))}
            <div class="row">{button("quiet", tr!("Watch all of it"), move || monitor.set_area(Crop::WHOLE))}</div>
        }
        .into_any()
    };
    let is_marking = monitor.is_marking;
    let renewing =
        move || button("", tr!("The shell is healthy: take a new reference"), move || monitor.confirm_healthy());
    view! {
        {check_box(tr!("Mark the part to watch"), move || is_marking.get(), move |is_on| is_marking.set(is_on))}
        {show(move || is_marking.get(), marking)}
        {show(move || monitor.watches_shell(), renewing)}
    }
    .into_any()
}

pub fn settings(monitor: Monitor) -> AnyView {
    let limits = move || {
        let low = number(monitor, tr!("Alarm below"), |rules| rules.low, |rules, limit| rules.low = limit);
        (low, number(monitor, tr!("Alarm above"), |rules| rules.high, |rules, limit| rules.high = limit)).into_any()
    };
    let hold = number(
        monitor,
        tr!("Hold time (s)"),
        |rules| Some(rules.hold),
        |rules, seconds| rules.hold = seconds.unwrap_or(Rules::default().hold).clamp(0.0, MAX_HOLD_SECONDS),
    );
    let set_sound = move |is_on| {
        monitor.project.change_rules(|rules| rules.sound = is_on);
        monitor.publish();
    };
    view! {
        <details class="rules">
            <summary>{tr!("Settings")}</summary>
            <div class="stack">
                <div class="numbers">{hold} {show(move || super::readout::quantity(monitor).is_some(), limits)}</div>
                {keyed(move || monitor.classes(), move |all| classes(monitor, all))}
                {check_box(tr!("Sound until acknowledged"), move || monitor.project.monitoring.rules.read().sound, set_sound)}
                {maybe(move || monitor.reading.read().as_ref().map(|reading| reading.size), move |size| area(monitor, size))}
            </div>
        </details>
    }
    .into_any()
}
