//! `window.emberlens`. `docs/scripting.md` is its contract.

mod arguments;
mod model;
mod proposals;

use std::cell::RefCell;

use emberlens_protocol::request::files::Inspect;
use emberlens_protocol::request::models::{Distance, ExtractFeatures, MeasureDistance};
use emberlens_protocol::{
    Error, Event, Goal, Inspection, LabelRow, Note, Recipe, Result, Sampling, Stage, Study, risk, spot,
};
use futures::TryStreamExt;
use js_sys::{Array, Object, Reflect};
use serde::Serialize;
use serde_bytes::ByteBuf;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::future_to_promise;

pub(crate) use self::arguments::Options;
use self::arguments::{files_of, recipe_of, setting, speed_test_of};
pub use self::model::score_line;
pub(crate) use self::model::{probabilities, with_skipped};
use crate::import::across_workers;
use crate::js::{field, object};
use crate::{
    Destination, Dropped, ImportEvent, Model, Outcome, RunInput, Source, TableSource, apply_rows, backend, import, run,
    sentence, transport,
};

/// Reads and checks a recipe in the form that scripts give it.
pub fn read_recipe(value: &JsValue) -> Result<Recipe> {
    Ok(recipe_of(value)?.0)
}

pub fn install() {
    let interface = object([
        ("inspect", method(|file, options, _| inspect(file, options))),
        ("train", method(train)),
        ("propose", method(|files, options, _| proposals::propose(files, options))),
        ("load", method(|saved, _, _| load(saved))),
        ("provide", method(|file, _, _| provide(file))),
        ("distance", method(distance)),
        ("time", method(|test, options, _| time(test, options))),
    ]);
    Reflect::set(&js_sys::global(), &"emberlens".into(), &interface).expect_throw("the window takes a property");
}

/// An asynchronous JavaScript function that rejects with the page's sentence and a stable code.
fn method<F>(body: impl Fn(JsValue, JsValue, JsValue) -> F + 'static) -> JsValue
where
    F: Future<Output = Result<JsValue>> + 'static,
{
    Closure::<dyn Fn(JsValue, JsValue, JsValue) -> js_sys::Promise>::new(move |first, second, third| {
        let work = body(first, second, third);
        future_to_promise(async { work.await.map_err(|error| rejection(&error)) })
    })
    .into_js_value()
}

pub(crate) fn to_js(value: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(value).expect_throw("protocol types convert")
}

fn rejection(error: &Error) -> JsValue {
    // A variant without values converts to its name, and one with values to an object under its name.
    let variant = match error {
        Error::Table(error) => to_js(error),
        Error::Risk(error) => to_js(error),
        Error::Sensor(error) => to_js(error),
        Error::Spot(error) => to_js(error),
        _ => to_js(error),
    };
    let code =
        if variant.is_string() { variant.clone() } else { Object::keys(variant.unchecked_ref::<Object>()).get(0) };
    let values = Reflect::get(&variant, &code).unwrap_or_default();
    Object::assign(js_sys::Error::new(&sentence(error)).as_ref(), &object([("code", code), ("values", values)])).into()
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

pub(crate) struct Imported {
    pub sources: Vec<Source>,
    pub tables: Vec<TableSource>,
    pub rows: Vec<LabelRow>,
    pub skipped: Vec<Error>,
}

/// What can be read is used. If that is nothing, the first file's cause is the error.
pub(crate) async fn import_all(
    files: Vec<Dropped>,
    study: Study,
    destination: Destination,
    options: &Options,
) -> Result<Imported> {
    let (sources, tables, skipped) = (RefCell::new(Vec::new()), RefCell::new(Vec::new()), RefCell::new(Vec::new()));
    let rows = import(files, study, destination, &options.control, |event| match event {
        ImportEvent::Source(source) => sources.borrow_mut().push(source),
        ImportEvent::Table(mut table) => {
            table.info.reading = options.reading.clone();
            tables.borrow_mut().push(table);
        }
        ImportEvent::Skipped(error) => skipped.borrow_mut().push(error),
        ImportEvent::Progress { fraction } => options.progress("import", (100.0 * fraction) as u32, 100),
        ImportEvent::Planned { .. } | ImportEvent::SetAside(_) => {}
    })
    .await?;
    let (sources, tables, skipped) = (sources.into_inner(), tables.into_inner(), skipped.into_inner());
    match skipped.first() {
        Some(cause) if sources.is_empty() && tables.is_empty() => Err(cause.clone()),
        _ => Ok(Imported { sources, tables, rows, skipped }),
    }
}

/// With the label tables applied, and the number of their rows whose files are absent.
async fn import_labelled(
    files: &JsValue,
    study: Study,
    sampling: Option<Sampling>,
    options: &Options,
) -> Result<(Imported, u32)> {
    let destination =
        sampling.map_or(Destination::New, |sampling| Destination::Set { sampling, has_video: true, frames: 0 });
    let Imported { mut sources, tables, rows, skipped } =
        import_all(files_of("files", files)?, study, destination, options).await?;
    let matched = apply_rows(&rows, sources.iter_mut().map(|source| &mut source.info));
    // Training on part of a table that was misread would give a wrong model, not a smaller one.
    if let Some(fault) = skipped
        .iter()
        .find(|error| matches!(error, Error::BadCell { .. } | Error::ExtraCells { .. } | Error::Spot(_)))
        .or(matched.problems.first())
    {
        return Err(fault.clone());
    }
    Ok((Imported { sources, tables, rows, skipped }, matched.absent))
}

async fn train(recipe: JsValue, files: JsValue, options: JsValue) -> Result<JsValue> {
    let (recipe, sampling) = recipe_of(&recipe)?;
    let _awake = crate::WakeLock::hold();
    let options = Options::new(&options)?;
    let (Imported { sources, tables, skipped, .. }, absent) =
        import_labelled(&files, recipe.study, sampling, &options).await?;
    let absent = (absent > 0).then_some(Note::AbsentFiles { rows: absent });
    let notes = skipped.iter().cloned().map(Note::SkippedFile).chain(absent).collect();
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
        Event::Risk(risk::Event::Trees { grown, trees }) => options.progress("forest", grown, trees),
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
        _ => {}
    });
    match outcome.await {
        Ok(Outcome::Model(model)) => Ok(model::to_script(model)),
        Ok(_) => Err(Error::WorkerFailed { detail: "a training run gave no model".into() }),
        Err(lack @ (Error::NoLabels | Error::Spot(spot::Error::NoAbnormalFrame))) => Err(skipped
            .into_iter()
            .find(|error| matches!(error, Error::MissingColumn { .. } | Error::Table(_)))
            .unwrap_or(lack)),
        Err(error) => Err(error),
    }
}

async fn provide(file: JsValue) -> Result<JsValue> {
    crate::provide(files_of("file", &Array::of1(&file))?.remove(0)).await.map(|()| JsValue::UNDEFINED)
}

async fn load(saved: JsValue) -> Result<JsValue> {
    if saved == "hot-spot" {
        return Ok(model::to_script(crate::hot_spot::ready_made().await?));
    }
    Ok(model::to_script(Model::load(saved.dyn_into().map_err(|_| Error::NotAModel)?).await?))
}

async fn distance(first: JsValue, second: JsValue, options: JsValue) -> Result<JsValue> {
    let network = setting(&options, "features", "“mobilenet” | “inception”")?.unwrap_or_default();
    let sets = [files_of("a", &first)?, files_of("b", &second)?];
    if let Some(small) = sets.iter().find(|set| set.len() < 2) {
        return Err(Error::TooFewImages { images: small.len() as u32 });
    }
    let describe = |files: Vec<Dropped>| {
        across_workers(files.into_iter().map(move |image| async move {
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

fn is_given(value: &JsValue) -> bool {
    !value.is_undefined() && !value.is_null()
}

fn given_field(object: &JsValue, name: &str) -> Option<JsValue> {
    Some(field(object, name)).filter(is_given)
}
