//! The default [`super::Preprocessor`] as ONNX, on `[frames, 3, height, width]`.
//!
//! The network's inputs are rounded to bytes, and one that rounds the other way can move a score by a thousandth. So
//! every sum behind them is made in the same order as in Rust.

use emberlens_onnx::Attribute::Integer;
use emberlens_onnx::{END, Kind, Memory, Value};
use emberlens_protocol::spot::{CELL, Settings, USUAL_DETAIL};

use super::lab::{LINEAR, ROOT_STEPS, ROOTS, TO_XYZ};
use super::preprocessor::{FALL, FOLLOW, GLARE_RADIUS, RISE, STEPS};
use super::reference::GAIN_SPACING;
use super::steadiness::{FEATURELESS, MIN_CORRELATION, SLIP, TEXTURE_RADIUS};
use crate::onnx::Images;

fn reduce<'g>(images: Images<'g>, settings: &Settings) -> Value<'g> {
    let [width, height] = images.size().map(|pixels| pixels.cast(Kind::F64));
    let sides = [width * settings.shell().width, height * settings.shell().height];
    let detail = width.graph.scalar(settings.detail.unwrap_or(USUAL_DETAIL).into(), Kind::F64);
    let scale = (detail / (sides[0] * sides[1]).map("Sqrt")).min(1.0);
    let cells = sides.map(|side| (side * scale / CELL as f64 + 0.49).map("Floor").max(2.0));
    images.resized(cells.map(|cells| (cells * CELL as f64).cast(Kind::I64)))
}

/// The quantile at `1 / parts`, along an axis.
fn order_statistic(values: Value, axis: i64, parts: f64) -> Value {
    let count = values.length(axis) / parts + 1.0;
    values.apply("TopK", &[count], &[("axis", Integer(axis)), ("largest", Integer(0))]).reduce("ReduceMax", &[axis])
}

fn every(step: usize, values: Value, axis: i64) -> Value {
    values.apply("Slice", &[0, END, axis, step as i64].map(|place| values.graph.integers(&[place])), &[])
}

fn match_gains<'g>(template: Value<'g>, rgb: Value<'g>) -> Value<'g> {
    let ratios = every(GAIN_SPACING, ((template + 0.5) / (rgb + 0.5)).reshape(&[0, 0, 1, -1]), 3);
    ((rgb + 0.5) * order_statistic(ratios, 3, 2.0)).map("Floor").min(255.0)
}

fn lab<'g>(rgb: Value<'g>) -> Value<'g> {
    let graph = rgb.graph;
    let linear = graph.floats(&*LINEAR).gather(0, rgb.cast(Kind::I32));
    let term = |channel: usize| {
        linear.slice(1, channel as i64, channel as i64 + 1) * graph.tensor(&TO_XYZ.map(|row| row[channel]), &[3, 1, 1])
    };
    let (place, table) = ((term(0) + term(1) + term(2)) * ROOT_STEPS as f64, graph.floats(&ROOTS));
    let step = place.cast(Kind::I32);
    let roots =
        table.gather(0, step) + (place - step.cast(Kind::F32)) * (table.gather(0, step + 1.0) - table.gather(0, step));
    let [x, y, z] = [0, 1, 2].map(|plane| roots.slice(1, plane, plane + 1));
    Value::concat(&[y * 116.0 - 16.0, (x - y) * 500.0, (y - z) * 200.0], 1)
}

fn high_pass<'g>(planes: Value<'g>, radius: usize) -> Value<'g> {
    let (height, width, extent) = (planes.length(2), planes.length(3), radius as i64);
    // Down each column, one row enters the sum and then one leaves it.
    let turns = [planes.pad(2, 0, extent), planes.pad(2, 2 * extent + 1, 0).slice(2, 0, -extent - 1).map("Neg")];
    let sums = Value::concat(&turns, 3).reshape_to(&[planes.graph.integers(&[0, 0, -1]), width]).running_sum(2);
    let totals = every(2, sums.slice(2, 2 * extent + 1, END), 2).running_sum(3).pad(3, 1, 0);
    let [[top, bottom], [left, right]] = [height, width].map(|length| {
        [(length.count_up() - radius as f64).max(0.0), (length.count_up() + (radius + 1) as f64).min(length)]
    });
    let pixels = ((bottom - top).reshape(&[-1, 1]) * (right - left)).cast(Kind::F32);
    planes - (totals.gather(3, right) - totals.gather(3, left)) / pixels
}

/// `[frames, pixels]`
fn texture(picture: Value) -> Value {
    let values = high_pass(picture.slice(1, 0, 1), TEXTURE_RADIUS).map("Flatten");
    let extent = values.map("Abs").reduce("ReduceMean", &[1]) * 2.0;
    let values = values.max(extent.map("Neg")).min(extent);
    values / values.reduce("ReduceL2", &[1]).max(1e-6)
}

fn is_steady<'g>(reference: Value<'g>, own: Value<'g>, usual: Value<'g>, width: Value<'g>) -> Value<'g> {
    let [zero, one, end] = [0, 1, END].map(|place| own.graph.integers(&[place]));
    let correlation = (reference * own).reduce("ReduceSum", &[1]);
    let shifted = |first: Value<'g>, second: Value<'g>, shift: Value<'g>| {
        let ahead = first.apply("Slice", &[shift, end, one], &[]);
        (ahead * second.apply("Slice", &[zero, zero - shift, one], &[])).reduce("ReduceSum", &[1])
    };
    let [across, down] = [one, width].map(|shift| shifted(reference, own, shift).max(shifted(own, reference, shift)));
    let is_alike = correlation.is_above(usual * f64::from(MIN_CORRELATION));
    let has_slipped = across.max(down).is_above(correlation + f64::from(SLIP));
    is_alike.apply("And", &[has_slipped.map("Not")], &[]).apply("Or", &[usual.is_below(f64::from(FEATURELESS))], &[])
}

/// The network's inputs for the last frame, as signed bytes, and whether its view is steady. While the memory is empty,
/// the frames are the reference's.
pub fn prepare<'g>(
    images: Images<'g>,
    seconds: Value<'g>,
    settings: &Settings,
    memory: &mut Memory<'g>,
) -> [Value<'g>; 2] {
    let (graph, frames) = (seconds.graph, reduce(images, settings));
    let template =
        memory.update(order_statistic(match_gains(order_statistic(frames, 0, 3.0), frames), 0, 3.0), |kept| kept);
    let (reference, corrected) = (lab(template), lab(match_gains(template, frames.slice(0, -1, END))));
    let pattern = texture(reference);
    let correlations = (pattern * texture(lab(every(4, frames, 0)))).reduce("ReduceSum", &[1]);
    let usual = memory.update(order_statistic(correlations, 0, 2.0), |kept| kept);

    let mut elapsed = seconds;
    // The first frame under a reference has no earlier one.
    memory.update(graph.doubles(&[f64::INFINITY]), |last| {
        elapsed = (seconds - last).max(0.0).cast(Kind::F32);
        seconds
    });
    let [rise, fall] = [RISE, FALL].map(|own| elapsed / (elapsed + graph.tensor(&[own, FOLLOW, FOLLOW], &[3, 1, 1])));
    let residual = high_pass(corrected - reference, GLARE_RADIUS);
    let smoothed = memory.update(residual * 0.0, |smoothed| {
        smoothed + (residual - smoothed) * rise.only_if(residual.is_above(smoothed), fall)
    });
    let planes = Value::concat(&[residual, smoothed, high_pass(reference.slice(1, 0, 2), GLARE_RADIUS)], 1);
    let bytes = (planes * graph.tensor(&STEPS.repeat(3)[..8], &[8, 1, 1]) + 128.5).map("Floor").max(1.0).min(255.0);
    [bytes - 128.0, is_steady(pattern, texture(corrected), usual, frames.length(3))]
}
