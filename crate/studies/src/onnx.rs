//! What the studies' ONNX graphs share. `docs/export.md` describes their inputs and outputs.

use emberlens_onnx::Length::{Any, Fixed};
use emberlens_onnx::{Graph, Kind, Value};
use emberlens_protocol::Sampling;
use emberlens_tables::Preparation;
use serde::Serialize;

use crate::health::{InputChecks, OnnxChecked};

/// Every entry of the metadata is JSON.
pub fn note(graph: &Graph, key: &str, value: &impl Serialize) {
    graph.note(key, serde_json::to_string(value).expect("it is plain data"));
}

/// Adds the input `table`, and checks it. `window` is the seconds over which training averaged a log.
pub fn table<'g>(
    graph: &'g Graph,
    (preparation, checks): (&Preparation, &'g InputChecks),
    window: Option<f64>,
    lag_rows: usize,
) -> OnnxChecked<'g> {
    let inputs = preparation.inputs();
    note(graph, "inputs", &inputs);
    note(
        graph,
        "categories",
        &serde_json::Map::from_iter(preparation.categories().map(|(input, names)| (input.into(), names.into()))),
    );
    note(graph, "window_seconds", &window);
    note(graph, "step_seconds", &checks.step);
    note(graph, "frozen_rows", &checks.rows_to_freeze());
    note(graph, "past_rows", &lag_rows);
    let meaning = [
        (true, "The columns of the metadata's `inputs`, in the table's own units, with NaN for a missing cell."),
        (preparation.categories().next().is_some(), " A category is its place in the metadata's `categories`."),
        (window.is_some(), " Each cell is the log's mean over the last `window_seconds`."),
        (lag_rows > 0, " Rows are an unbroken log, oldest first. Each draws on the `past_rows` before it."),
    ];
    let meaning: String = meaning.into_iter().filter(|sentence| sentence.0).map(|sentence| sentence.1).collect();
    checks.onnx(preparation, graph.input("table", Kind::F32, &[Any("rows"), Fixed(inputs.len())], &meaning))
}

/// The recent past of each row, where the rows are a video's sampled frames.
#[derive(Clone, Copy)]
pub struct Recent<'g> {
    /// `[frames, frames]`: the share that each frame has in each one's window.
    shares: Value<'g>,
}

impl<'g> Recent<'g> {
    pub const MEANING: &'static str = "The same, taking the images as one video's frames, `interval_seconds` apart and \
        oldest first. Each draws on the `past_frames` before it.";

    pub fn new(rows: Value<'g>, context: f64, Sampling { interval, .. }: Sampling) -> Self {
        let past = (context / interval).round();
        note(rows.graph, "interval_seconds", &interval);
        note(rows.graph, "past_frames", &(past as usize));
        let frames = rows.length(0).cast(Kind::F64).count_up();
        let ages = frames.reshape(&[-1, 1]) - frames;
        let is_recent = (ages - past / 2.0).map("Abs").is_below(past / 2.0 + 0.5).cast(Kind::F64);
        Self { shares: is_recent / is_recent.reduce("ReduceSum", &[1]) }
    }

    /// `[frames, 1]`
    pub fn has_past(self) -> Value<'g> {
        self.shares.reduce("ReduceMax", &[1]).is_below(1.0)
    }

    pub fn mean(self, rows: Value<'g>) -> Value<'g> {
        self.shares.matmul(rows.cast(Kind::F64)).cast(rows.kind)
    }

    pub fn deviation(self, rows: Value<'g>) -> Value<'g> {
        let exact = rows.cast(Kind::F64);
        (self.mean(exact.squared()) - self.mean(exact).squared()).max(0.0).map("Sqrt").cast(rows.kind)
    }
}
