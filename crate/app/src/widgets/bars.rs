//! Shares as horizontal bars on an axis from 0 to 100%.

use emberlens_client::tr;
use leptos::prelude::*;

use super::classes::chip;
use super::{exact, savable, share};
use crate::text;

pub struct Bar {
    pub label: String,
    /// A class's, which then marks the label too.
    pub colour: Option<String>,
    pub is_muted: bool,
    /// `None` where nothing was measured.
    pub value: Option<f64>,
    pub interval: Option<(f64, f64)>,
    /// Follows the figure.
    pub remark: String,
}

impl Bar {
    pub fn new(label: impl Into<String>, value: impl Into<Option<f64>>) -> Self {
        let (label, value) = (label.into(), value.into());
        Self { label, value, colour: None, is_muted: false, interval: None, remark: String::new() }
    }

    pub fn muted_if(self, is_muted: bool) -> Self {
        Self { is_muted, ..self }
    }

    /// What a score must beat.
    pub fn baseline(value: f64) -> Self {
        Self::new(tr!("Guessing the commonest"), value).muted_if(true)
    }
}

pub fn bars(axis: &'static str, bars: Vec<Bar>) -> AnyView {
    let length = |value: f64| share(value.clamp(0.0, 1.0));
    let line = |Bar { label, value, interval, remark, .. }: &Bar| {
        let numbers = [*value, interval.map(|ends| ends.0), interval.map(|ends| ends.1)];
        [label.clone()]
            .into_iter()
            .chain(numbers.map(|number| number.map_or(String::new(), exact)))
            .chain([remark.clone()])
            .collect()
    };
    let header = [tr!("Name"), axis, tr!("Lower end"), tr!("Upper end"), tr!("Remark")].map(String::from).into();
    let data: Vec<_> = [header].into_iter().chain(bars.iter().map(line)).collect();
    let row = |Bar { label, value, colour, is_muted, interval, remark }| {
        let label = colour.clone().map_or(label.clone().into_any(), |colour| chip(&label, colour));
        let colour = colour.unwrap_or(if is_muted { "var(--faint)" } else { "var(--accent)" }.into());
        let whisker = interval.map(
            |(low, high)| view! { <b style:left=length(low) style:right=length(1.0 - high)><i></i><i></i><i></i></b> },
        );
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
    let chart = view! {
        <div class="bars" role="list" aria-label=axis>
            {bars.into_iter().map(row).collect_view()}
            <div aria-hidden="true"><span></span><span class="axis">{ticks}<em>{axis}</em></span></div>
        </div>
    };
    savable(axis, chart.into_any(), move || data.clone())
}
