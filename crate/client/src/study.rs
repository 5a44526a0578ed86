//! What the client's shared code needs from a study. What depends on a model is in `Describe` and `Scriptable`.

use emberlens_protocol::request::runs::TrainingData;
use emberlens_protocol::{Event, FeatureNetwork, Goal, Recipe, Result};
use futures::future::LocalBoxFuture;
use wasm_bindgen::JsValue;

use crate::sentences::numbers::count;
use crate::source::frame_packs;
use crate::{Source, TableSource, tr};

type Preparing<'a> = LocalBoxFuture<'a, Result<TrainingData>>;
/// A stage's name for scripts, its steps done and its steps in all.
type Progress = (&'static str, u32, u32);

pub struct StudyHooks {
    /// The pretrained network that every worker of a run needs.
    pub feature_network: fn(Goal, &Recipe) -> Option<FeatureNetwork>,
    pub training_data: fn(Vec<Source>, Vec<TableSource>, &Recipe) -> Preparing<'_>,
    /// Says that so many videos or images are left out.
    pub unused_media: fn(usize) -> String,
    /// The asset that `emberlens.load` opens under the study's name.
    pub ready_made: Option<&'static str>,
    /// What it adds to `window.emberlens`.
    pub script_methods: fn() -> Vec<(&'static str, JsValue)>,
    /// Which of its own events reach a script's `onProgress`.
    pub script_progress: fn(&Event) -> Option<Progress>,
}

impl StudyHooks {
    pub const DEFAULT: Self = Self {
        feature_network: |_, _| None,
        training_data: |sources, tables, _| {
            Box::pin(std::future::ready(Ok(TrainingData {
                packs: frame_packs(&sources),
                tables,
                ..Default::default()
            })))
        },
        unused_media: |files| {
            tr!(
                "This study reads only tables, so it leaves out {} of video or images. To use them, choose another study.",
                count(files, tr!("file|files"))
            )
        },
        ready_made: None,
        script_methods: Vec::new,
        script_progress: |_| None,
    };
}
