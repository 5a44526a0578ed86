//! `window.emberlens`. `docs/scripting.md` is its contract.

mod arguments;
mod importing;
mod model;
mod values;

use emberlens_protocol::request::files::Inspect;
use emberlens_protocol::request::models::{Distance, ExtractFeatures, MeasureDistance};
use emberlens_protocol::{Error, Event, Goal, Inspection, Note, Recipe, Result, Stage, StudyId};
use futures::TryStreamExt;
use js_sys::{Array, Object, Reflect};
use serde_bytes::ByteBuf;
use wasm_bindgen::prelude::*;

pub(crate) use self::arguments::{Options, sampling_of, setting, setting_group, whole_number};
use self::arguments::{files_of, recipe_of, speed_test_of};
pub(crate) use self::importing::{Imported, import_all, import_labelled};
pub(crate) use self::model::Scriptable;
pub(crate) use self::values::{faults, method, probabilities, to_js, with_skipped};
use crate::backend::in_parallel;
use crate::js::object;
use crate::{Model, NamedBlob, Outcome, RunInput, assets, backend, run, studies, transport};

/// Reads and checks a recipe in the form that scripts give it.
pub fn read_recipe(value: &JsValue) -> Result<Recipe> {
    Ok(recipe_of(value)?.0)
}

pub fn install() {
    let interface = object([
        ("inspect", method(|file, options, _| inspect(file, options))),
        ("train", method(train)),
        ("load", method(|saved, _, _| load(saved))),
        ("provide", method(|file, _, _| provide(file))),
        ("distance", method(distance)),
        ("time", method(|test, options, _| time(test, options))),
    ]);
    for (name, method) in StudyId::ALL.iter().flat_map(|&study| (studies::hooks(study).script_methods)()) {
        Object::assign(&interface, &object([(name, method)]));
    }
    Reflect::set(&js_sys::global(), &"emberlens".into(), &interface).expect_throw("the window takes a property");
}

async fn inspect(file: JsValue, options: JsValue) -> Result<JsValue> {
    let reading = Options::new(&options)?.reading;
    let file = files_of("file", &Array::of1(&file))?.remove(0);
    Ok(match transport::ask(Inspect { file, reading }).await? {
        Inspection::Table(summary) => {
            Object::assign(&object([("kind", "table".into())]), to_js(&summary).unchecked_ref())
        }
        Inspection::Image { width, height } => {
            object([("kind", "image".into()), ("width", width.into()), ("height", height.into())])
        }
        Inspection::Video { width, height, frames } => object([
            ("kind", "video".into()),
            ("width", width.into()),
            ("height", height.into()),
            ("frames", frames.into()),
        ]),
    }
    .into())
}

async fn train(recipe: JsValue, files: JsValue, options: JsValue) -> Result<JsValue> {
    let (recipe, sampling) = recipe_of(&recipe)?;
    let _awake = crate::WakeLock::hold();
    let options = Options::new(&options)?;
    let (Imported { sources, tables, skipped, .. }, absent) =
        import_labelled(&files, recipe.study, sampling, &options).await?;
    let absent = (absent > 0).then_some(Note::AbsentFiles { rows: absent });
    let notes = skipped.iter().cloned().map(Note::SkippedFile).chain(absent).collect();
    let hooks = studies::hooks(recipe.study);
    let input = RunInput {
        goal: Goal::Train,
        recipe,
        sources,
        tables,
        notes,
        options: options.run.clone(),
        checkpoints: vec![],
    };
    let outcome = run(input, &options.control, |event| match event {
        Event::MainStep { step, steps } => options.progress("fit", step, steps),
        Event::QuickModel(_) => options.progress("quick-model", 1, 1),
        Event::Progress { stage, step, steps, .. } => {
            let stage = match stage {
                Stage::Prepare => "prepare",
                Stage::Generate => "generate",
                Stage::Select => "select",
                Stage::Fit => "validate",
            };
            options.progress(stage, step, steps);
        }
        event => {
            if let Some((stage, step, steps)) = (hooks.script_progress)(&event) {
                options.progress(stage, step, steps);
            }
        }
    });
    match outcome.await {
        Ok(Outcome::Model(model)) => Ok(model::to_script(model)),
        Ok(_) => Err(Error::WorkerFailed { detail: "a training run gave no model".into() }),
        Err(lack) if lack.is_lack_of_labels() => Err(skipped
            .into_iter()
            .find(|error| matches!(error, Error::MissingColumn { .. } | Error::Table(_)))
            .unwrap_or(lack)),
        Err(error) => Err(error),
    }
}

async fn provide(file: JsValue) -> Result<JsValue> {
    crate::provide(files_of("file", &Array::of1(&file))?.remove(0)).await.map(|()| JsValue::UNDEFINED)
}

/// Takes a model file, or the name of a study that has a ready-made model.
async fn load(saved: JsValue) -> Result<JsValue> {
    let named = StudyId::ALL.iter().find(|study| to_js(study) == saved);
    let file = match named.and_then(|&study| studies::hooks(study).ready_made) {
        Some(asset) => assets::blob(asset).await?,
        None => saved.dyn_into().map_err(|_| Error::NotAModel)?,
    };
    Ok(model::to_script(Model::load(file).await?))
}

async fn distance(first: JsValue, second: JsValue, options: JsValue) -> Result<JsValue> {
    let network = setting(&options, "features", "“mobilenet” | “inception”")?.unwrap_or_default();
    let sets = [files_of("a", &first)?, files_of("b", &second)?];
    if let Some(small) = sets.iter().find(|set| set.len() < 2) {
        return Err(Error::TooFewImages { images: small.len() as u32 });
    }
    let describe = |files: Vec<NamedBlob>| {
        in_parallel(files.into_iter().map(move |image| async move {
            transport::ask_with_weights(ExtractFeatures { image, network }, Some(network)).await.map(ByteBuf::into_vec)
        }))
        .try_concat()
    };
    let [first, second] = sets;
    let (first, second) = (ByteBuf::from(describe(first).await?), ByteBuf::from(describe(second).await?));
    let Distance { fid, kid } = transport::ask(MeasureDistance { network, first, second }).await?;
    Ok(object([("fid", fid.into()), ("kid", kid.into())]).into())
}

async fn time(test: JsValue, options: JsValue) -> Result<JsValue> {
    let (test, options) = (speed_test_of(&test)?, Options::new(&options)?);
    let timing = async { backend::time(test, options.run.choose_backend().await?, options.run.worker_count()?).await };
    Ok(to_js(&options.control.guard(timing).await?))
}
