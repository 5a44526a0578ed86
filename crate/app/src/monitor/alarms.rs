//! The alarms on show, and their acknowledgement.

use emberlens_client::tr;
use emberlens_monitor::AlarmStatus;
use leptos::prelude::*;

use super::{Monitor, words};
use crate::widgets::keyed;

fn line(AlarmStatus { cause, is_active, is_acknowledged }: AlarmStatus) -> impl IntoView {
    let state = match (is_active, is_acknowledged) {
        (true, false) => tr!("Active"),
        (true, true) => tr!("Active, acknowledged"),
        (false, _) => tr!("Over, not acknowledged"),
    };
    view! { <p class="alarm" class:calling=!is_acknowledged><strong>{words::cause(&cause)}</strong><span>{state}</span></p> }
}

pub fn alarms(monitor: Monitor) -> AnyView {
    let is_alarming = move || monitor.outstanding.read().iter().any(|alarm| !alarm.is_acknowledged);
    let has_no_rule = move || {
        let (rules, classes) = (monitor.project.monitoring.rules.read(), monitor.classes());
        match classes.is_empty() {
            true => !monitor.watches_shell() && rules.low.or(rules.high).is_none(),
            false => !classes.iter().any(|class| rules.alarms_on(class, &classes)),
        }
    };
    let quiet = move || match (has_no_rule(), monitor.outstanding.read().is_empty()) {
        (true, _) => Some(tr!("No reading raises an alarm yet. Choose which should, under Settings.")),
        (false, is_quiet) => is_quiet.then_some(tr!("No alarm.")),
    };
    view! {
        <section class="alarms" aria-label=tr!("Alarms")>
            <div class="heading">
                <h2>{tr!("Alarms")}</h2>
                // It is never disabled, or it would lose the keyboard's focus just as it is used.
                <button
                    type="button"
                    class:primary=is_alarming
                    aria-disabled=move || (!is_alarming()).to_string()
                    aria-keyshortcuts="a"
                    on:click=move |_| monitor.acknowledge()
                >
                    {tr!("Acknowledge")} <kbd aria-hidden="true">"A"</kbd>
                </button>
            </div>
            <div role="alert">
                {keyed(move || monitor.outstanding.get(), |alarms| alarms.into_iter().map(line).collect_view().into_any())}
            </div>
            <p class="hint">{quiet}</p>
        </section>
    }
    .into_any()
}
