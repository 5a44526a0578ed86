//! The last minutes' readings.

use emberlens_client::tr;
use emberlens_protocol::Report;
use emberlens_protocol::live::Output;
use leptos::prelude::*;

use super::Monitor;
use super::readout::quantity;
use crate::widgets::{Axis, Layer, Plot, Scale, Shape, changing_plot, class_colour};

fn readings(monitor: Monitor, report: &Report) -> Plot {
    let (now, trend) = (monitor.second.get(), monitor.trend.read_value());
    let series =
        |series| Vec::from_iter(trend.series(series, now).into_iter().map(|(time, value)| (time / 60.0, value)));
    let start = series(0).first().map_or(0.0, |first| first.0).min(-1.0);
    let level =
        |name: &str, level: f64| Layer::new(name, "var(--muted)", Shape::Dashes, vec![(start, level), (0.0, level)]);
    let line = |name: String, number| Layer::new(name, "var(--class-0)", Shape::Line, series(number));
    let (y_axis, layers) = match report.live_output() {
        Some(Output::Classes(classes)) => {
            let line = |(number, class): (usize, &String)| Layer {
                colour: class_colour(monitor.project, class),
                ..line(class.clone(), number)
            };
            (
                Axis::new(tr!("Probability"), Scale::Linear).spanning([0.0, 1.0]),
                classes.iter().enumerate().map(line).collect(),
            )
        }
        Some(Output::Shell { threshold }) => {
            let layers = vec![line(tr!("Score").into(), 0), level(tr!("Threshold"), threshold)];
            (Axis::new(tr!("Score"), Scale::Linear).spanning([0.0, 1.0]), layers)
        }
        Some(Output::Value { .. }) | None => {
            let (name, rules) = (quantity(monitor).unwrap_or_default(), monitor.project.monitoring.rules.read());
            let ends = [(tr!("90% interval"), 1), ("", 2)]
                .map(|(name, end)| Layer::new(name, "var(--faint)", Shape::Line, series(end)));
            let limits = [rules.low, rules.high].into_iter().flatten().zip([tr!("Limit"), ""]);
            let layers =
                [line(name.clone(), 0)].into_iter().chain(ends).chain(limits.map(|(limit, name)| level(name, limit)));
            (Axis::new(name, Scale::Linear), layers.collect())
        }
    };
    let x_axis = Axis::new(tr!("Minutes from now"), Scale::Linear).spanning([start, 0.0]);
    Plot { title: tr!("Trend").into(), x_axis, y_axis, layers, size: (900.0, 140.0) }
}

pub fn trend(monitor: Monitor) -> AnyView {
    changing_plot(tr!("Trend"), move || monitor.report.get().map(|report| readings(monitor, &report)))
}
