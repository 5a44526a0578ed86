//! Shares as horizontal bars on an axis from 0 to 100%.

use emberlens_client::tr;
use leptos::prelude::*;

use super::share;
use crate::text;

pub struct Bar {
    pub label: AnyView,
    /// `None` where nothing was measured.
    pub value: Option<f64>,
    pub colour: String,
    pub interval: Option<(f64, f64)>,
    /// Follows the figure.
    pub remark: String,
}

impl Bar {
    pub fn new(label: impl IntoAny, value: impl Into<Option<f64>>) -> Self {
        let (label, value) = (label.into_any(), value.into());
        Self { label, value, colour: "var(--accent)".into(), interval: None, remark: String::new() }
    }

    pub fn muted_if(self, muted: bool) -> Self {
        if muted { Self { colour: "var(--faint)".into(), ..self } } else { self }
    }

    /// What a score must beat.
    pub fn baseline(value: f64) -> Self {
        Self::new(tr!("Guessing the commonest"), value).muted_if(true)
    }
}

pub fn bars(axis: &'static str, bars: Vec<Bar>) -> AnyView {
    let length = |value: f64| share(value.clamp(0.0, 1.0));
    let row = |Bar { label, value, colour, interval, remark }| {
        let whisker =
            interval.map(|(low, high)| view! { <b style:left=length(low) style:right=length(1.0 - high)></b> });
        view! {
            <div role="listitem">
                <span class="label">{label}</span>
                <span class="track">
                    <i style:width=length(value.unwrap_or(0.0)) style:background=colour></i>
                    {whisker}
                </span>
                <span class="figure">{value.map_or("–".into(), text::percent)} " " <small>{remark}</small></span>
            </div>
        }
    };
    let ticks = [0.0, 0.5, 1.0].map(|value| view! { <span style:left=length(value)>{text::percent(value)}</span> });
    view! {
        <div class="bars" role="list" aria-label=axis>
            {bars.into_iter().map(row).collect_view()}
            <div aria-hidden="true"><span></span><span class="axis">{ticks}<em>{axis}</em></span></div>
        </div>
    }
    .into_any()
}
