//! A line chart against training steps.

use emberlens_client::tr;
use leptos::prelude::*;

use super::{Axis, Layer, Plot, Scale, Shape, plot};
use crate::project::Curve;
use crate::text;

/// Longer curves are drawn as means of neighbouring steps.
const MAX_POINTS: usize = 120;
/// Up to this many measurements are also marked as dots, which shows even a single one.
const MAX_DOTS: usize = 12;

pub struct Series {
    name: String,
    points: Curve,
}

impl Series {
    pub fn new(name: impl Into<String>, points: &[(f64, f64)]) -> Self {
        let mean = |run: &[(f64, f64)]| {
            let sum = run.iter().fold((0.0, 0.0), |sum, point| (sum.0 + point.0, sum.1 + point.1));
            (sum.0 / run.len() as f64, sum.1 / run.len() as f64)
        };
        let runs = points.chunks(points.len().div_ceil(MAX_POINTS).max(1));
        Self { name: name.into(), points: runs.map(mean).filter(|point| point.1.is_finite()).collect() }
    }
}

pub struct Chart {
    pub title: &'static str,
    pub measure: &'static str,
    pub steps: u32,
    pub series: Vec<Series>,
    /// A level to compare with, drawn dashed.
    pub level: Option<(&'static str, f64)>,
}

/// Lines differ in their dashes too, so that colour is not all that tells them apart.
const STYLES: [(&str, Shape); 4] = [
    ("var(--accent)", Shape::Line),
    ("var(--text)", Shape::Dashes),
    ("var(--class-0)", Shape::Line),
    ("var(--faint)", Shape::Dashes),
];

pub fn chart(Chart { title, measure, steps, series, level }: Chart) -> AnyView {
    let last = f64::from(steps.max(1));
    let level = level.map(|(name, value)| {
        let name = format!("{name}: {}", text::measure(value));
        Layer::new(name, "var(--muted)", Shape::Dashes, vec![(0.0, value), (last, value)])
    });
    let lines = series.into_iter().zip(STYLES.iter().cycle()).map(|(Series { name, points }, &(colour, shape))| {
        Layer::new(name, colour, if points.len() <= MAX_DOTS { Shape::LineWithMarkers } else { shape }, points)
    });
    plot(Plot {
        title: title.into(),
        x_axis: Axis::new(tr!("Training step"), Scale::Count).spanning([0.0, last]),
        y_axis: Axis::new(measure, Scale::Linear).spanning([0.0]),
        layers: lines.chain(level).collect(),
        size: (380.0, 200.0),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_curve_is_thinned_to_means() {
        let points: Curve = (0..1200).map(|step| (f64::from(step), f64::from(step % 2))).collect();
        let thinned = Series::new("loss", &points).points;
        assert_eq!((thinned.len(), thinned[0]), (MAX_POINTS, (4.5, 0.5)));
    }
}
