//! Readings and predictions along time. However many there are, a few points a pixel are drawn, and dragging zooms.

use std::ops::Range;
use std::sync::Arc;

use emberlens_client::tr;
use emberlens_protocol::sensor::{self, Trace, extremes};
use leptos::prelude::*;
use web_sys::{Element, PointerEvent};

use crate::widgets::{Axis, Layer, Plot, PlotArea, Rows, Scale, Shape, button_when, exact, in_report, keyed, plot_of};
use crate::{browser, text};

const SIZE: (f64, f64) = (1140.0, 300.0);
const RUNS: usize = 540;
const MIN_SHOWN: usize = 8;
/// A point that breaks a line.
pub const GAP: (f64, f64) = (f64::NAN, f64::NAN);

pub fn axis(axis: sensor::Axis) -> Axis {
    match axis {
        sensor::Axis::Time => Axis::new(tr!("Time"), Scale::Time),
        sensor::Axis::Row => Axis::new(tr!("Row"), Scale::Count),
        sensor::Axis::Sample => Axis::new(tr!("Sample"), Scale::Count),
    }
}

/// `length` samples around a middle, moved to lie among the `count`.
fn around(middle: usize, length: usize, count: usize) -> Range<usize> {
    let length = length.max(MIN_SHOWN).min(count);
    let start = middle.saturating_sub(length / 2).min(count - length);
    start..start + length
}

/// The runs of places between the gaps that a line must not bridge.
pub fn unbroken(places: &[f64]) -> Vec<Range<usize>> {
    let span = places.last().zip(places.first()).map_or(0.0, |(last, first)| last - first);
    let gap = span * f64::max(0.02, 10.0 / places.len() as f64);
    let run = |end: &mut usize, run: &[f64]| {
        *end += run.len();
        Some(*end - run.len()..*end)
    };
    places.chunk_by(|earlier, later| later - earlier <= gap).scan(0, run).collect()
}

fn layers(trace: &Trace, shown: Range<usize>) -> Vec<Layer> {
    let (mut band, mut measured, mut predicted) = (Vec::new(), Vec::new(), Vec::new());
    let length = shown.len().div_ceil(RUNS).max(1);
    for stretch in unbroken(&trace.places[shown.clone()]) {
        let stretch = shown.start + stretch.start..shown.start + stretch.end;
        let runs = |samples: &Range<usize>| samples.len().div_ceil(length);
        let line = |values: &[f64], samples: Range<usize>| {
            extremes(&trace.places[samples.clone()], &values[samples.clone()], runs(&samples)).into_iter().chain([GAP])
        };
        measured.extend(line(&trace.measured, stretch.clone()));
        // Samples without a value leave a gap, unless it would be narrower than a pixel.
        let answered: Vec<usize> = stretch.filter(|&at| trace.predicted[at].is_finite()).collect();
        for indexes in answered.chunk_by(|earlier, later| later - earlier <= length) {
            let edge = |sign: f64| {
                indexes.chunks(length).flat_map(move |run| {
                    let edge = |&at: &usize| sign * trace.predicted[at] + f64::from(trace.half_width[at]);
                    let farthest = sign * run.iter().map(edge).fold(f64::MIN, f64::max);
                    [run[0], run[run.len() - 1]].map(|at| (trace.places[at], farthest))
                })
            };
            band.extend(edge(1.0).chain(edge(-1.0).rev()).chain([GAP]));
            predicted.extend(line(&trace.predicted, indexes[0]..indexes[indexes.len() - 1] + 1));
        }
    }
    let layers = [
        Layer::new(tr!("90% interval"), "var(--accent)", Shape::Area, band),
        Layer::new(tr!("Measured"), "var(--text)", Shape::Line, measured),
        Layer::new(tr!("Predicted"), "var(--accent)", Shape::Line, predicted),
    ];
    layers.into_iter().filter(|layer| layer.points.iter().any(|point| point.1.is_finite())).collect()
}

fn rows(trace: &Trace, measure: &str) -> Rows {
    let named = [tr!("Measured"), tr!("Predicted"), tr!("Lower end"), tr!("Upper end")]
        .map(|name| format!("{name}: {measure}"));
    let row = |(at, &position): (usize, &f64)| {
        let (predicted, half_width) = (trace.predicted[at], f64::from(trace.half_width[at]));
        let position =
            if trace.axis == sensor::Axis::Time { text::moment(position, 1.0, f64::MAX) } else { exact(position) };
        [position]
            .into_iter()
            .chain([trace.measured[at], predicted, predicted - half_width, predicted + half_width].map(exact))
            .collect()
    };
    let header = [axis(trace.axis).title].into_iter().chain(named).collect();
    [header].into_iter().chain(trace.places.iter().enumerate().map(row)).collect()
}

/// Calls `choose` with the two ends of a drag.
fn brush(frame: PlotArea, choose: impl Fn(f64, f64) + 'static) -> AnyView {
    let drag = RwSignal::new(None::<(f64, f64)>);
    let under =
        move |event: &PointerEvent| frame.x_value(browser::pointer_in(&event_target::<Element>(event), event).0);
    let begin = move |event: PointerEvent| {
        browser::capture(&event);
        drag.set(Some((under(&event), under(&event))));
    };
    let extend = move |event: PointerEvent| drag.update(|drag| drag.iter_mut().for_each(|drag| drag.1 = under(&event)));
    let end = move |_| {
        let ends = drag.write().take().filter(|(from, to)| (frame.x(*from) - frame.x(*to)).abs() > 4.0);
        ends.into_iter().for_each(|(from, to)| choose(from.min(to), from.max(to)));
    };
    let outline = move || {
        drag.get()
            .map(|(from, to)| format!("M{} {}H{}V{}H{0}z", frame.x(from), frame.top(), frame.x(to), frame.bottom()))
    };
    view! {
        <path class="chosen" d=outline />
        <rect class="brush" width="100%" height="100%" on:pointerdown=begin on:pointermove=extend on:pointerup=end />
    }
    .into_any()
}

/// A reading that is not a number is left out. `measure` names the target, with its unit.
pub fn zoomable(title: &'static str, measure: String, trace: Trace) -> AnyView {
    let (count, trace) = (trace.places.len(), Arc::new(trace));
    let shown = RwSignal::new(0..count);
    let draw = move |range: Range<usize>| {
        let (y_axis, places) = (Axis::new(&measure, Scale::Linear), trace.clone());
        let plot =
            Plot { title: title.into(), x_axis: axis(trace.axis), y_axis, layers: layers(&trace, range), size: SIZE };
        let choose = move |from: f64, to: f64| {
            let [start, end] = [from, to].map(|edge| places.places.partition_point(|&position| position < edge));
            shown.set(around(start.midpoint(end), end - start, count));
        };
        let (trace, measure) = (trace.clone(), measure.clone());
        plot_of(plot, Some(move |frame| brush(frame, choose)), move || rows(&trace, &measure))
    };
    if in_report() {
        return view! { <div class="trace">{draw(0..count)}</div> }.into_any();
    }
    // Each moves the middle by so many half views, and scales the length.
    let step = move |label: &'static str, halves: isize, scale: f64| {
        let next = move || {
            let (range, length) = (shown.get(), shown.read().len());
            let middle = (range.start + length / 2).saturating_add_signed(halves * length as isize / 2);
            around(middle, (length as f64 * scale) as usize, count)
        };
        button_when("quiet", label, move || next() != shown.get(), move || shown.set(untrack(next)))
    };
    let extent = move || {
        tr!(
            "{} of {}. Drag across the chart to zoom.",
            text::number(shown.read().len()),
            text::count(count, tr!("sample|samples"))
        )
    };
    view! {
        <div class="trace">
            {keyed(move || shown.get(), draw)}
            <div class="toolbar">
                {step(tr!("Zoom in"), 0, 0.4)} {step(tr!("Zoom out"), 0, 2.5)} {step(tr!("Earlier"), -1, 1.0)} {step(tr!("Later"), 1, 1.0)}
                {step(tr!("Show all"), 0, f64::INFINITY)}
                <span class="hint spread end">{extent}</span>
            </div>
        </div>
    }
    .into_any()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hundred_thousand_points_draw_as_few_and_keep_their_spike() {
        let places: Vec<f64> = (0..100_000).map(f64::from).collect();
        let measured =
            places.iter().map(|&position| if position == 77_777.0 { 50.0 } else { position.sin() }).collect();
        let (predicted, half_width) = (vec![0.0; places.len()], vec![1.0; places.len()]);
        let layers = layers(&Trace { axis: sensor::Axis::Row, places, measured, predicted, half_width }, 0..100_000);
        assert!(layers.iter().all(|layer| layer.points.len() <= 5 * RUNS));
        assert!(layers[1].points.contains(&(77_777.0, 50.0)));
    }

    #[test]
    fn no_line_or_band_bridges_samples_without_a_value() {
        let (places, predicted) = (vec![0.0, 1.0, 2.0, 3.0, 4.0], vec![5.0, 6.0, f64::NAN, 7.0, 8.0]);
        let trace =
            Trace { axis: sensor::Axis::Row, places, measured: vec![f64::NAN; 5], predicted, half_width: vec![1.0; 5] };
        let pieces = |layer: &Layer| layer.points.iter().filter(|point| point.0.is_nan()).count();
        assert_eq!(Vec::from_iter(layers(&trace, 0..5).iter().map(pieces)), [2, 2]);
    }

    #[test]
    fn a_view_stays_among_the_samples() {
        assert_eq!([around(2, 40, 100), around(99, 1, 100), around(50, usize::MAX, 100)], [0..40, 92..100, 0..100]);
    }
}
