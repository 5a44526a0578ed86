//! The model as ONNX: one frame a call, with the reference, the LSTM and the alarm in a state that is handed back.

use emberlens_data::onnx::Images;
use emberlens_data::shell::onnx::prepare;
use emberlens_onnx::Length::{Any, Fixed};
use emberlens_onnx::{Graph, Kind, Memory, Value};
use emberlens_protocol::spot::{self, State};
use emberlens_protocol::{Error, Result, Sampling};

use super::Model;
use super::alarm::{CERTAIN, CONFIRMATION, LONGEST_HOLD, SHORTEST_HELD};
use super::regions::EDGE_DOUBT;
use crate::onnx::note;

/// [`super::alarm::Alarm::sounds`], remembering its phase (quiet, rising or sounding), since when, and when a score
/// last bore it out.
fn sounds<'g>(score: Value<'g>, seconds: Value<'g>, threshold: f64, memory: &mut Memory<'g>) -> Value<'g> {
    let graph = score.graph;
    let quiet = graph.doubles(&[0.0; 3]);
    let alarm = memory.update(quiet, |alarm| {
        let [phase, since, last] = [0, 1, 2].map(|place| alarm.slice(0, place, place + 1));
        let (had_risen, had_sounded) = (phase.is_above(0.0), phase.is_above(1.0));
        let entering = |phase: f64, since| Value::concat(&[graph.doubles(&[phase]), since, seconds], 0);
        let (risen, started) = (since.only_if(had_risen, seconds), entering(2.0, seconds));
        let rising = entering(1.0, risen).only_if((seconds - risen).is_below(CONFIRMATION), started);
        let confirmed =
            entering(2.0, since).only_if(had_sounded, rising.only_if(score.is_below(f64::from(CERTAIN)), started));
        let is_held = (seconds - last).is_below((last - since - SHORTEST_HELD).min(LONGEST_HOLD));
        let bar = graph.scalar(threshold / 2.0, Kind::F32).only_if(had_sounded, threshold);
        alarm.only_if(had_sounded.apply("And", &[is_held], &[]), quiet).only_if(score.is_below(bar), confirmed)
    });
    alarm.slice(0, 0, 1).is_above(1.0)
}

impl Model {
    pub(crate) fn onnx(&self, graph: &Graph) -> Result<()> {
        if self.weights.design.window().is_some() {
            return Err(Error::Spot(spot::Error::PaperExport));
        }
        let settings = &self.report.recipe.spot;
        note(graph, "classes", &[State::Normal, State::HotSpot]);
        note(graph, "threshold", &self.report.threshold);
        note(graph, "reference_seconds", &settings.reference_seconds());
        let meaning = "Whole RGB frames of one size: on the first call, up to 100 of a healthy shell, spread over \
            `reference_seconds`; after that, the next frame alone.";
        let images = Images::input(graph, Sampling { interval: 0.0, crop: settings.shell(), white: 0 }, meaning);
        let seconds = graph.input("seconds", Kind::F64, &[Fixed(1)], "The frame's time.");
        let mut memory = Memory::input(graph, "Empty on the first call, of which only `next_state` means anything.");
        let [bytes, is_steady] = prepare(images, seconds, settings, &mut memory);
        let heat = self.weights.onnx(bytes, &mut memory);
        let is_inner = (heat.slice(2, 1, -1).slice(3, 1, -1) + 1.0).pad(2, 1, 1).pad(3, 1, 1).is_above(0.0);
        let heat = heat.only_if(is_inner, heat.apply("Pow", &[graph.floats(&[EDGE_DOUBT as f32])], &[]));
        let is_steady = is_steady.reshape(&[1]);
        let score = heat.reduce("ReduceMax", &[2, 3]).reshape(&[1]).only_if(is_steady, 0.0);
        let probabilities = Value::concat(&[score.map("Neg") + 1.0, score], 0).reshape(&[1, 2]);
        let alarm = sounds(score, seconds, self.report.threshold, &mut memory);
        graph.output(
            "probabilities",
            probabilities,
            &[Fixed(1), Fixed(2)],
            "In the order of the metadata's `classes`.",
        );
        graph.output("alarm", alarm, &[Fixed(1)], "Whether the alarm sounds.");
        graph.output(
            "steady",
            is_steady,
            &[Fixed(1)],
            "False while the view differs from the reference, and is not judged.",
        );
        let shape = [Fixed(1), Fixed(1), Any("rows"), Any("columns")];
        graph.output("heat", heat, &shape, "The score of each cell of the shell.");
        memory.output();
        Ok(())
    }
}
