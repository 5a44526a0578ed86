//! The hot-spot study's models as scripts see them.

use emberlens_protocol::spot::{Report, Settings, Spot, State};
use emberlens_protocol::{Result, StudyId};
use js_sys::{Array, Object};
use wasm_bindgen::prelude::*;

use super::{MonitoredVideo, monitor};
use crate::hot_spot::sentences::cautions;
use crate::js::object;
use crate::scripting::{Imported, Options, Scriptable, import_all, to_js};
use crate::{Destination, Model, NamedBlob, sentence};

fn script_box(spot: &Spot) -> Object {
    let own =
        object([("spot", spot.number.into()), ("area", spot.area.into()), ("brightness", spot.brightness.into())]);
    Object::assign(to_js(&spot.bounds).unchecked_ref(), &own)
}

impl Scriptable for Report {
    fn extra_fields(&self) -> Object {
        object([("classes", to_js(&[State::Normal, State::HotSpot].to_vec())), ("tuned", self.is_tuned().into())])
    }

    async fn predict(&self, model: &Model, files: Vec<NamedBlob>, options: &Options) -> Result<Array> {
        let Imported { sources, mut skipped, .. } =
            import_all(files, StudyId::HotSpot, Destination::New, options).await?;
        let progress = |share: f64| options.progress("watch", (1000.0 * share).round() as u32, 1000);
        let (mut watched, first_failure) = (Vec::new(), skipped.len());
        for outcome in monitor(model, sources, Settings::default(), &options.run, &options.control, progress).await? {
            outcome.map_or_else(|error| skipped.push(error), |video| watched.push(video));
        }
        if watched.is_empty() {
            return Err(skipped.remove(first_failure));
        }
        let results = Array::new();
        for MonitoredVideo { source, verdicts, .. } in &watched {
            let file = JsValue::from(&source.info.name);
            for (frame, verdict) in (0..).zip(verdicts) {
                let shares = object([("normal", (1.0 - verdict.score).into()), ("hot-spot", verdict.score.into())]);
                results.push(&object([
                    ("file", file.clone()),
                    ("frame", u32::into(frame)),
                    ("time", verdict.time.into()),
                    ("label", to_js(&verdict.state)),
                    ("probabilities", shares.into()),
                    ("alarm", (verdict.state == State::HotSpot).into()),
                    ("boxes", verdict.spots.iter().map(script_box).collect::<Array>().into()),
                ]));
            }
        }
        let notes = watched.iter().flat_map(|video| cautions(&video.source.info.name, &video.survey)).collect();
        for (name, sentences) in [("skipped", skipped.iter().map(sentence).collect::<Vec<_>>()), ("notes", notes)] {
            if !sentences.is_empty() {
                Object::assign(results.unchecked_ref::<Object>(), &object([(name, to_js(&sentences))]));
            }
        }
        Ok(results)
    }
}
