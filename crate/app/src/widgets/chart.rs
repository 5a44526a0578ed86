//! A line chart against training steps.

use leptos::prelude::*;

use crate::project::Curve;
use crate::text;

const WIDTH: f64 = 380.0;
const HEIGHT: f64 = 200.0;
const LEFT: f64 = 52.0;
const RIGHT: f64 = WIDTH - 16.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 38.0;
/// Longer curves are drawn as means of neighbouring steps.
const MOST_POINTS: usize = 120;
/// Up to this many measurements are also marked as dots, which shows even a single one.
const MOST_DOTS: usize = 12;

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
        let runs = points.chunks(points.len().div_ceil(MOST_POINTS).max(1));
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

/// Round values that enclose a range, in about `count` steps.
fn ticks(low: f64, high: f64, count: f64) -> Vec<f64> {
    let high = if high > low { high } else { low + 1.0 };
    let rough = (high - low) / count;
    let power = 10f64.powf(rough.log10().floor());
    let step = power * [1.0, 2.0, 5.0].into_iter().find(|step| step * power >= rough).unwrap_or(10.0);
    ((low / step).floor() as i64..=(high / step).ceil() as i64)
        .map(|tick| (tick as f64 * step * 1e6).round() / 1e6)
        .collect()
}

/// Each line also has its own dashes, so that colour is not all that tells them apart.
fn line_class(number: usize) -> String {
    format!("line line-{}", number % 4)
}

pub fn chart(Chart { title, measure, steps, series, level }: Chart) -> AnyView {
    let points = || series.iter().flat_map(|series| &series.points);
    let values = points().map(|point| point.1).chain(level.map(|level| level.1));
    let (low, high) = values.fold((0.0f64, 0.0f64), |(low, high), value| (low.min(value), high.max(value)));
    let last_step = points().fold(f64::from(steps.max(1)), |last, point| last.max(point.0));
    let levels = ticks(low, high, 4.0);
    let (low, high) = (levels[0], levels[levels.len() - 1]);
    let x = |step: f64| LEFT + (RIGHT - LEFT) * step / last_step;
    let y = |value: f64| BOTTOM - (BOTTOM - TOP) * (value - low) / (high - low).max(1e-6);

    let across = |value: f64| format!("M{LEFT} {:.1}H{RIGHT}", y(value));
    let label =
        |x: f64, y: f64, anchor: &'static str, words: String| view! { <text x=x y=y text-anchor=anchor>{words}</text> };
    let step_ticks = ticks(0.0, last_step, 5.0).into_iter().filter(|&step| step <= last_step && step.fract() == 0.0);
    let labels: Vec<_> = (levels.iter().map(|&value| label(LEFT - 7.0, y(value) + 4.0, "end", value.to_string())))
        .chain(step_ticks.map(|step| label(x(step), BOTTOM + 16.0, "middle", text::number(step as usize))))
        .chain([label((LEFT + RIGHT) / 2.0, HEIGHT - 4.0, "middle", "Training step".into())])
        .collect();
    let line = |(number, series): (usize, &Series)| {
        let corners: Vec<_> =
            series.points.iter().map(|point| format!("{:.1} {:.1}", x(point.0), y(point.1))).collect();
        let dots: String =
            corners.iter().filter(|_| corners.len() <= MOST_DOTS).map(|corner| format!("M{corner}h0")).collect();
        let path = if corners.is_empty() { String::new() } else { format!("M{}", corners.join("L")) };
        view! { <g class=line_class(number)><path d=path /><path class="dots" d=dots /></g> }
    };
    let key = |class: String, name: String| {
        view! { <span><svg viewBox="0 0 22 8" aria-hidden="true"><path class=class d="M1 4H21" /></svg>{name}</span> }
    };
    let latest =
        series.iter().filter_map(|series| Some(format!("{} {}", series.name, text::measure(series.points.last()?.1))));
    let description = format!("{title}. Latest: {}", latest.collect::<Vec<_>>().join(", "));
    let keys = series.iter().enumerate().map(|(number, series)| key(line_class(number), series.name.clone()));
    let keys = keys.chain(level.map(|(name, value)| key("level".into(), format!("{name}: {}", text::measure(value)))));
    let upright = format!("translate(11 {}) rotate(-90)", (TOP + BOTTOM) / 2.0);
    let rules: String = levels.iter().map(|&value| across(value)).collect();
    view! {
        <figure class="chart">
            <figcaption>{title}</figcaption>
            <svg viewBox=format!("0 0 {WIDTH} {HEIGHT}") role="img" aria-label=description>
                <path class="rules" d=rules />
                <path class="level" d=level.map(|level| across(level.1)).unwrap_or_default() />
                <g>{series.iter().enumerate().map(line).collect_view()}</g>
                <g>{labels}</g>
                <text transform=upright text-anchor="middle">{measure}</text>
            </svg>
            <div class="legend">{keys.collect_view()}</div>
        </figure>
    }
    .into_any()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_enclose_the_range() {
        assert_eq!(ticks(-0.13, 0.61, 4.0), [-0.2, 0.0, 0.2, 0.4, 0.6, 0.8]);
        assert_eq!(ticks(0.0, 0.0, 2.0), [0.0, 0.5, 1.0]);
    }

    #[test]
    fn a_long_curve_is_thinned_to_means() {
        let points: Curve = (0..1200).map(|step| (f64::from(step), f64::from(step % 2))).collect();
        let thinned = Series::new("loss", &points).points;
        assert_eq!((thinned.len(), thinned[0]), (MOST_POINTS, (4.5, 0.5)));
    }
}
