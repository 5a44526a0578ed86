//! The Use step: the model's verdict along new recordings.

use emberlens_client::{self as client, Control, Destination, Model, Source, finding, tr};
use emberlens_protocol::Error;
use emberlens_protocol::flame::Prediction;
use leptos::prelude::*;
use web_sys::{KeyboardEvent, PointerEvent};

use super::occlusion::{ClassifiedFrame, heat_map};
use super::state;
use crate::project::{FrameIndex, Project};
use crate::steps::{PerFile, new_file_list, predict_each, use_notices};
use crate::widgets::{
    Bar, DisplayFrame, Rows, Stretch, band, bars, button_when, class_chip, class_colour, drop_zone, exact,
    frame_location, keyed, redraw, savable, share, sharp_frame, show, simulated_mark, time_axis,
};
use crate::{browser, text};

/// For each frame of each file.
pub type Predictions = PerFile<Vec<Prediction>>;

impl Predictions {
    fn classes(&self) -> &[String] {
        self.model.report.flame_state().map_or(&[], |report| &report.classes)
    }

    fn table(&self) -> String {
        let results = Vec::from_iter(self.library.sources().iter().cloned().zip(self.results.iter().cloned()));
        client::flame_state::prediction_table(self.classes(), &results)
    }
}

fn simulate(project: Project) {
    // Far from the seed of the example that the model learned from.
    let seed = 1000 + (js_sys::Math::random() * 1e6) as u32;
    project.add_new(tr!("Simulating the furnace"), async move |destination, control, receive| match destination {
        Destination::Model(sampling) => client::flame_state::example_at(seed, sampling, control, receive).await,
        _ => Err(Error::NotAModel),
    });
}

/// One timeline: a recording, or all the still images in the order of their names.
struct Timeline {
    name: String,
    duration: Option<f64>,
    simulated: bool,
    entries: Vec<TimelineFrame>,
}

#[derive(Clone, Copy)]
struct TimelineFrame {
    at: FrameIndex,
    /// Along the lane, from 0 to 1.
    start: f64,
    end: f64,
    class: usize,
}

fn build_timelines(predictions: &Predictions) -> Vec<Timeline> {
    let entry = |at: FrameIndex, start, end| TimelineFrame {
        at,
        start,
        end,
        class: predictions.results[at.file][at.frame].class as usize,
    };
    let (mut timelines, mut images) = (Vec::new(), Vec::new());
    for (file, info) in predictions.library.infos().enumerate() {
        let Some(duration) = info.duration.map(|seconds| seconds.max(1e-3)) else {
            images.push(FrameIndex { file, frame: 0 });
            continue;
        };
        let along = |frame: usize| info.frames.get(frame).map_or(1.0, |frame| frame.time / duration);
        let entries =
            (0..info.frames.len()).map(|frame| entry(FrameIndex { file, frame }, along(frame), along(frame + 1)));
        timelines.push(Timeline {
            name: info.name.clone(),
            duration: Some(duration),
            simulated: info.simulated,
            entries: entries.collect(),
        });
    }
    if !images.is_empty() {
        let along = |index: usize| index as f64 / images.len() as f64;
        let entries = images.iter().enumerate().map(|(index, &at)| entry(at, along(index), along(index + 1))).collect();
        timelines.push(Timeline {
            name: tr!("{}, by name", text::count(images.len(), tr!("image|images"))),
            duration: None,
            simulated: false,
            entries,
        });
    }
    timelines
}

pub fn screen(project: Project) -> AnyView {
    let classify = async move |model: &Model, _, sources: Vec<Source>, control: &Control| {
        client::flame_state::predict(model, &sources, &project.options.get_untracked(), control).await
    };
    let wanted = |project: Project| project.new_sources().0.into_iter().collect();
    let model = move || {
        let report = project.report.get()?;
        Some(format!(
            "{}{}",
            if report.is_provisional() { tr!("This is the quick model. ") } else { "" },
            finding(&report)
        ))
    };
    let simulated = move || project.report.read().as_ref().is_some_and(|report| report.is_simulated());
    let try_out = move || {
        button_when(
            "",
            tr!("Try a new simulated recording"),
            move || !project.model_task.is_busy(),
            move || simulate(project),
        )
    };
    let export = move || {
        if let Some(table) = state(project).predictions.read_untracked().as_ref().map(Predictions::table) {
            browser::download_table(&table, &tr!("{} predictions.csv", project.name.get_untracked()));
        }
    };
    let zone = move |used: bool| {
        let hint = tr!("They are read with the crop and interval that the model was trained on.");
        drop_zone(if used { "wide" } else { "large" }, tr!("Drop new video or images"), hint, move |files| {
            project.add_new_files(files)
        })
    };
    // A counter that forces a new view for each new set of predictions.
    let edition = Memo::new(move |last: Option<&u32>| {
        state(project).predictions.track();
        last.map_or(0, |last| last + 1)
    });
    let used = move || state(project).predictions.read().is_some();
    view! {
        <div class="page">
            <div class="heading">
                <h1>{tr!("Use")}</h1>
                <p class="hint spread">{model}</p>
                {show(simulated, try_out)}
                {show(used, move || button_when("primary", tr!("Download CSV"), move || !project.model_task.is_busy(), export))}
            </div>
            {use_notices(project)}
            {keyed(used, zone)}
            {predict_each(project, tr!("Classifying frames"), state(project).predictions, wanted, |_| (), classify)}
            {keyed(move || edition.get(), move |_| verdicts(project))}
            {new_file_list(project)}
        </div>
    }
    .into_any()
}

fn verdicts(project: Project) -> AnyView {
    let held = state(project).predictions.read_untracked();
    let Some(predictions) = held.as_ref() else { return ().into_any() };
    let current = RwSignal::new(FrameIndex::default());
    let display_frame = Memo::new(move |_| {
        // The project's own entry has the stored copy of the file, which outlasts the drive that it was dropped from.
        let (held, library, at) = (state(project).predictions.read(), project.new_files.library.read(), current.get());
        let file = library.index_of(&held.as_ref()?.library.source_of(at)?.info.name)?;
        DisplayFrame::of(&library, FrameIndex { file, ..at })
    });
    let probabilities = move || {
        let (held, at) = (state(project).predictions.read(), current.get());
        let predictions = held.as_ref()?;
        let (source, prediction) =
            (predictions.library.source_of(at)?, predictions.results.get(at.file)?.get(at.frame)?);
        let classes = predictions.classes();
        let bar = |(class, &value): (&String, &f32)| Bar {
            colour: Some(class_colour(project, class)),
            ..Bar::new(class, f64::from(value))
        };
        Some(view! {
            <div class="heading">
                <span class="state-now">{class_chip(project, &classes[prediction.class as usize])}</span>
                <span class="hint spread end">{frame_location(source, at.frame)}</span>
            </div>
            {bars(tr!("Probability"), classes.iter().zip(&prediction.probabilities).map(bar).collect())}
        })
    };
    let heat = heat_map(tr!("Covering the marked patches would sway this verdict most."), move || {
        let (held, at) = (state(project).predictions.read(), current.get());
        let Predictions { model, library, results, .. } = held.as_ref()?;
        let (source, class) = (library.source_of(at)?.clone(), results.get(at.file)?.get(at.frame)?.class);
        Some(ClassifiedFrame { model: model.clone(), source, frame: at.frame, class })
    });
    let classes = predictions.classes();
    let timelines = build_timelines(predictions).into_iter().map(|data| {
        let (name, frames) = (data.name.clone(), Vec::from_iter(data.entries.iter().map(|entry| entry.at)));
        savable(&name, timeline(project, classes, data, current), move || states(project, &frames))
    });
    view! {
        <div class="verdicts">
            <section class="card" aria-label=tr!("Frame under the cursor")>
                <div class="viewer">{sharp_frame(display_frame, heat.overlay)}</div>
                {redraw(move || probabilities().into_any())}
                {heat.control}
            </section>
            <section class="card" aria-label=tr!("State timelines")>{timelines.collect_view()}</section>
        </div>
    }
    .into_any()
}

fn states(project: Project, frames: &[FrameIndex]) -> Rows {
    let held = state(project).predictions.read_untracked();
    let row = |at: &FrameIndex| {
        let predictions @ Predictions { library, results, .. } = held.as_ref()?;
        let (info, class) = (&library.source_of(*at)?.info, results[at.file][at.frame].class as usize);
        Some(vec![info.name.clone(), exact(info.frames[at.frame].time), predictions.classes()[class].clone()])
    };
    let header = [tr!("Name"), tr!("Time (s)"), tr!("Class")].map(String::from).into();
    [header].into_iter().chain(frames.iter().filter_map(row)).collect()
}

fn timeline(project: Project, classes: &[String], data: Timeline, current: RwSignal<FrameIndex>) -> AnyView {
    let Timeline { name, duration, simulated, entries } = data;
    let stretch =
        |&TimelineFrame { start, end, class, .. }: &TimelineFrame| Stretch { start, end, class: &classes[class] };
    let band = band(project, &entries.iter().map(stretch).collect::<Vec<_>>());
    let shares = classes.iter().enumerate().filter_map(|(number, class)| {
        let frames = entries.iter().filter(|entry| entry.class == number).count();
        let part = text::percent(frames as f64 / entries.len() as f64);
        (frames > 0)
            .then(|| view! { <span class="row">{class_chip(project, class)} <span class="hint">{part}</span></span> })
    });
    let heading = view! {
        <div class="heading">
            <h3>{name.clone()}</h3>
            {simulated.then(simulated_mark)}
            <span class="spread"></span>
            {shares.collect_view()}
        </div>
    };

    let (classes, last, entries) = (classes.to_vec(), entries.len() - 1, StoredValue::new(entries));
    let index = Memo::new(move |_| entries.read_value().binary_search_by_key(&current.get(), |entry| entry.at).ok());
    let entry = move || entries.read_value()[index.get().unwrap_or(0)];
    let go = move |index: usize| {
        let at = entries.read_value()[index.min(last)].at;
        if current.get_untracked() != at {
            current.set(at);
        }
    };
    let point = move |event: PointerEvent| {
        let along = browser::pointer_in(&event_target(&event), &event).0;
        go(entries.with_value(|entries| entries.partition_point(|entry| entry.end < along)));
    };
    let handle_key = move |event: KeyboardEvent| {
        match (event.key().as_str(), browser::arrow(&event)) {
            ("Home", _) => go(0),
            ("End", _) => go(last),
            (_, Some((right, 0))) => go(index.get_untracked().unwrap_or(0).saturating_add_signed(right)),
            _ => return,
        }
        event.prevent_default();
    };
    let middle = move || share(entry().start.midpoint(entry().end));
    view! {
        <div class="lane">
            {heading.into_any()}
            <div
                class="surface"
                role="slider"
                tabindex="0"
                aria-label=name
                aria-valuemax=last
                aria-valuenow=move || index.get().unwrap_or(0)
                aria-valuetext=move || classes[entry().class].clone()
                on:pointermove=point
                on:pointerdown=point
                on:focus=move |_| go(index.get_untracked().unwrap_or(0))
                on:keydown=handle_key
            >
                {band}
                <div class="playhead" hidden=move || index.get().is_none() style:left=middle></div>
            </div>
            {duration.map(|duration| time_axis(duration, 8.0))}
        </div>
    }
    .into_any()
}
