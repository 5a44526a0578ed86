//! Classes along a recording, and the time axis beneath.

use std::collections::BTreeMap;

use leptos::prelude::*;

use super::{class_colour, share};
use crate::project::Project;
use crate::text;

/// Its ends are fractions of the recording.
pub struct Stretch<'a> {
    pub start: f64,
    pub end: f64,
    pub class: &'a str,
}

/// One shape a class, so that thousands of stretches cost no more elements than three.
pub fn band(project: Project, stretches: &[Stretch]) -> AnyView {
    let mut shapes: BTreeMap<&str, String> = BTreeMap::new();
    for run in stretches.chunk_by(|left, right| left.class == right.class && left.end >= right.start) {
        let (start, end) = (1000.0 * run[0].start.clamp(0.0, 1.0), 1000.0 * run[run.len() - 1].end.clamp(0.0, 1.0));
        shapes.entry(run[0].class).or_default().push_str(&format!("M{start:.3} 0H{end:.3}V1H{start:.3}z"));
    }
    let shape =
        |(class, outline): (&str, String)| view! { <path d=outline style:fill=class_colour(project, class)></path> };
    view! {
        <svg class="band" viewBox="0 0 1000 1" preserveAspectRatio="none" aria-hidden="true">
            {shapes.into_iter().map(shape).collect_view()}
        </svg>
    }
    .into_any()
}

/// An axis with at most `most` ticks, at round times along a recording.
pub fn time_axis(duration: f64, most: f64) -> AnyView {
    const STEPS: [f64; 13] = [0.1, 0.5, 1.0, 2.0, 5.0, 10.0, 30.0, 60.0, 120.0, 300.0, 600.0, 1800.0, 3600.0];
    let step =
        STEPS.into_iter().find(|step| duration / step <= most).unwrap_or((duration / most / 3600.0).ceil() * 3600.0);
    // A label at the very end would hang over the edge.
    let times = (0..).map(|tick| f64::from(tick) * step).take_while(|time| time + step * 0.4 < duration);
    let tick = |time: f64| {
        let label = text::clock(time).trim_end_matches(".0").to_owned();
        view! { <span style:left=share(time / duration)>{label}</span> }
    };
    view! { <div class="times" aria-hidden="true">{times.map(tick).collect_view()}</div> }.into_any()
}
