//! The one plot: lines, points, bars and bands between two axes.

use std::fmt::Write;

use emberlens_client::tr;
use leptos::prelude::*;

use super::axis::{Axis, AxisRange, Scale};
use super::{Rows, exact, in_report, redraw, savable};
use crate::text;

/// Left, right, top and bottom.
const MARGINS: [f64; 4] = [56.0, 26.0, 10.0, 38.0];
/// A wider plot would be shrunk to fit A4, and its words with it.
const MAX_REPORT_WIDTH: f64 = 700.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// A value that is not a number leaves a gap.
    Line,
    Dashes,
    /// A line that also marks each point.
    LineWithMarkers,
    Dots,
    Crosses,
    /// Filled inside its points, which go round the outline.
    Area,
}

#[derive(Clone)]
pub struct Layer {
    /// Empty for a plot's only layer.
    pub name: String,
    pub is_in_legend: bool,
    /// A CSS colour.
    pub colour: String,
    pub shape: Shape,
    pub points: Vec<(f64, f64)>,
}

impl Layer {
    pub fn new(name: impl Into<String>, colour: impl Into<String>, shape: Shape, points: Vec<(f64, f64)>) -> Self {
        let name = name.into();
        Self { is_in_legend: !name.is_empty(), name, colour: colour.into(), shape, points }
    }

    /// Named in the saved data alone.
    pub fn unlisted(self) -> Self {
        Self { is_in_legend: false, ..self }
    }

    /// The outline of a histogram. `edge` gives each bin's start, and the last one's end.
    pub fn steps(name: &str, colour: &str, shape: Shape, heights: &[f64], edge: impl Fn(usize) -> f64) -> Self {
        let tops = heights.iter().enumerate().flat_map(|(bin, &height)| [(edge(bin), height), (edge(bin + 1), height)]);
        let outline = [(edge(0), 0.0)].into_iter().chain(tops).chain([(edge(heights.len()), 0.0)]);
        Self::new(name, colour, shape, outline.collect())
    }
}

pub struct Plot {
    pub title: String,
    pub x_axis: Axis,
    pub y_axis: Axis,
    pub layers: Vec<Layer>,
    /// In pixels at its usual size. It scales with its box.
    pub size: (f64, f64),
}

/// Where values lie in a plot's SVG.
#[derive(Clone, Copy, PartialEq)]
pub struct PlotArea {
    x_axis: AxisRange,
    y_axis: AxisRange,
    size: (f64, f64),
}

impl PlotArea {
    pub fn x(self, value: f64) -> f64 {
        MARGINS[0] + (self.size.0 - MARGINS[0] - MARGINS[1]) * self.x_axis.share(value)
    }

    pub fn y(self, value: f64) -> f64 {
        self.bottom() - (self.bottom() - self.top()) * self.y_axis.share(value)
    }

    pub fn top(self) -> f64 {
        MARGINS[2]
    }

    pub fn bottom(self) -> f64 {
        self.size.1 - MARGINS[3]
    }

    /// The value under a place given as a share of the SVG's width, kept inside the axis.
    pub fn x_value(self, share: f64) -> f64 {
        self.x_axis
            .value(((share * self.size.0 - MARGINS[0]) / (self.size.0 - MARGINS[0] - MARGINS[1])).clamp(0.0, 1.0))
    }
}

fn path(shape: Shape, points: impl Iterator<Item = (f64, f64)>) -> String {
    let (mut path, mut is_joined) = (String::new(), false);
    for (x, y) in points {
        let is_known = x.is_finite() && y.is_finite();
        let _ = match shape {
            _ if !is_known => Ok(()),
            Shape::Dots => write!(path, "M{x:.1} {y:.1}h0"),
            Shape::Crosses => write!(path, "M{x:.1} {y:.1}m-2.5-2.5l5 5m0-5l-5 5"),
            _ => write!(path, "{}{x:.1} {y:.1}", if is_joined { 'L' } else { 'M' }),
        };
        is_joined = is_known;
    }
    path
}

fn drawn(shape: Shape, colour: &str, points: &[(f64, f64)]) -> AnyView {
    let class = ["line", "line dashes", "line", "dots", "crosses", "area"][shape as usize];
    let markers = (shape == Shape::LineWithMarkers).then(|| drawn(Shape::Dots, colour, points));
    view! { <path class=class style=format!("color: {colour}") d=path(shape, points.iter().copied()) />{markers} }
        .into_any()
}

fn key(layer: &Layer) -> AnyView {
    let sample: &[(f64, f64)] = match layer.shape {
        Shape::Line | Shape::Dashes => &[(1.0, 4.0), (21.0, 4.0)],
        Shape::LineWithMarkers => &[(4.0, 4.0), (18.0, 4.0)],
        Shape::Dots | Shape::Crosses => &[(15.0, 4.0)],
        Shape::Area => &[(6.0, 0.0), (21.0, 0.0), (21.0, 8.0), (6.0, 8.0)],
    };
    let sample = drawn(layer.shape, &layer.colour, sample);
    view! { <span><svg viewBox="0 0 22 8" aria-hidden="true">{sample}</svg>{layer.name.clone()}</span> }.into_any()
}

pub fn plot(plot: Plot) -> AnyView {
    plot_under(plot, None::<fn(PlotArea) -> AnyView>)
}

/// Its menu stays open, and keeps the keyboard's focus, while it is drawn again.
pub fn changing_plot(title: &str, plot: impl Fn() -> Option<Plot> + Copy + Send + 'static) -> AnyView {
    let drawn = redraw(move || plot().map(|plot| fitted(plot, None::<fn(PlotArea) -> AnyView>)).into_any());
    savable(title, drawn, move || untrack(plot).map(|plot| data(&plot)()).unwrap_or_default())
}

/// `overlay` gives SVG that lies over the plot, such as handles to drag.
pub fn plot_under(plot: Plot, overlay: Option<impl FnOnce(PlotArea) -> AnyView>) -> AnyView {
    let data = data(&plot);
    plot_of(plot, overlay, data)
}

fn data(plot: &Plot) -> impl Fn() -> Rows + use<> {
    let (header, is_timed) =
        ([tr!("Series"), &plot.x_axis.title, &plot.y_axis.title].map(String::from), plot.x_axis.scale == Scale::Time);
    let layers = plot.layers.clone();
    move || {
        let format_x = |x: f64| if is_timed { text::moment(x, 1.0, f64::MAX) } else { exact(x) };
        let points = layers.iter().flat_map(|layer| layer.points.iter().map(|point| (&layer.name, *point)));
        let rows = points
            .filter(|(_, (x, y))| (x + y).is_finite())
            .map(|(name, (x, y))| vec![name.clone(), format_x(x), exact(y)]);
        [header.to_vec()].into_iter().chain(rows).collect()
    }
}

/// For a plot that draws fewer points than its `data` has.
pub fn plot_of(
    plot: Plot,
    overlay: Option<impl FnOnce(PlotArea) -> AnyView>,
    data: impl Fn() -> Rows + 'static,
) -> AnyView {
    let name = if plot.title.is_empty() { &plot.x_axis.title } else { &plot.title }.clone();
    savable(&name, fitted(plot, overlay), data)
}

fn fitted(
    Plot { title, x_axis, y_axis, layers, size }: Plot,
    overlay: Option<impl FnOnce(PlotArea) -> AnyView>,
) -> AnyView {
    let size = if in_report() { (size.0.min(MAX_REPORT_WIDTH), size.1) } else { size };
    let points = || layers.iter().flat_map(|layer| &layer.points);
    let ticks = ((size.0 / if x_axis.scale == Scale::Time { 130.0 } else { 70.0 }).floor(), (size.1 / 50.0).floor());
    let frame = PlotArea {
        x_axis: AxisRange::new(&x_axis, points().map(|point| point.0)),
        y_axis: AxisRange::new(&y_axis, points().map(|point| point.1)).rounded(ticks.1),
        size,
    };
    let overlay = overlay.filter(|_| !in_report()).map(|overlay| overlay(frame));
    drawing(frame, ticks, (title, x_axis.title, y_axis.title), &layers, overlay)
}

fn drawing(
    frame: PlotArea,
    ticks: (f64, f64),
    (title, x_axis, y_axis): (String, String, String),
    layers: &[Layer],
    overlay: Option<AnyView>,
) -> AnyView {
    let (left, right, (width, height)) = (MARGINS[0], frame.size.0 - MARGINS[1], frame.size);
    let levels = frame.y_axis.ticks(ticks.1);
    let rules: String = levels.iter().map(|level| format!("M{left} {:.1}H{right}", frame.y(level.0))).collect();
    let label =
        |x: f64, y: f64, anchor: &'static str, words: String| view! { <text x=x y=y text-anchor=anchor>{words}</text> };
    let places = frame.x_axis.ticks(ticks.0).into_iter();
    let labels: Vec<_> =
        (levels.into_iter().map(|(value, words)| label(left - 7.0, frame.y(value) + 4.0, "end", words)))
            .chain(places.map(|(value, words)| label(frame.x(value), frame.bottom() + 16.0, "middle", words)))
            .chain([label((left + right) / 2.0, height - 4.0, "middle", x_axis.clone())])
            .collect();
    let layer = |layer: &Layer| {
        drawn(layer.shape, &layer.colour, &Vec::from_iter(layer.points.iter().map(|&(x, y)| (frame.x(x), frame.y(y)))))
    };
    let description = tr!("{title}: {y_axis} against {x_axis}");
    let upright = format!("translate(11 {}) rotate(-90)", (frame.top() + frame.bottom()) / 2.0);
    let role = if overlay.is_some() { "group" } else { "img" };
    view! {
        <figure class="chart">
            <figcaption>{title}</figcaption>
            <svg viewBox=format!("0 0 {width} {height}") role=role aria-label=description>
                <path class="rules" d=rules />
                <g>{layers.iter().map(layer).collect_view()}</g>
                <g>{labels}</g>
                <text transform=upright text-anchor="middle">{y_axis}</text>
                {overlay}
            </svg>
            <div class="legend">{layers.iter().filter(|layer| layer.is_in_legend).map(key).collect_view()}</div>
        </figure>
    }
    .into_any()
}
