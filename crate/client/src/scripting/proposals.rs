//! Proposed labels as scripts see them.

use emberlens_protocol::{Proposal, Result, Study};
use js_sys::Object;
use wasm_bindgen::prelude::*;

use super::arguments::sampling_of;
use super::{Imported, Options, import_labelled, with_skipped};
use crate::js::object;

pub async fn propose(files: JsValue, settings: JsValue) -> Result<JsValue> {
    let options = Options::new(&settings)?;
    let (Imported { sources, skipped, .. }, _) =
        import_labelled(&files, Study::FlameState, sampling_of(&settings)?, &options).await?;
    let result = |Proposal { source, frame, label, certainty }| {
        let info = &sources[source as usize].info;
        let result =
            object([("file", JsValue::from(&info.name)), ("label", label.into()), ("certainty", certainty.into())]);
        if info.duration.is_some() {
            let frame = info.frames[frame as usize];
            Object::assign(&result, &object([("frame", frame.number.into()), ("time", frame.time.into())]));
        }
        result
    };
    let proposals = crate::flame_state::propose(&sources, &options.control).await?;
    Ok(with_skipped(proposals.into_iter().map(result).collect(), &skipped).into())
}
