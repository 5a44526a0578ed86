//! The screens of the flame-state study, one module a step.

mod data;
mod label;
mod lessons;
mod names;
mod occlusion;
mod results;
mod run_trace;
mod train;
mod using;

use std::sync::Arc;

use emberlens_client::{ImportEvent, tr};
use emberlens_protocol::{Crop, Goal, StudyId, example, flame};
use leptos::prelude::*;

use self::run_trace::RunTrace;
use self::using::Predictions;
use crate::frames::crop::inset;
use crate::project::{Direction, Guides, Library, Local, Project, RunObserver, Step};
use crate::screens::{Example, Screens};
use crate::steps::{given_data, given_model, results_screen};
use crate::widgets::share;

/// The published study's states of the combustion line, as the simulator names them and as the reader does.
fn states() -> [(&'static str, &'static str); 3] {
    [("forward", tr!("forward")), ("normal", tr!("normal")), ("back", tr!("back"))]
}

pub const SCREENS: Screens = Screens {
    study: StudyId::FlameState,
    title: || tr!("Flame state"),
    screen,
    examples,
    is_labelled: |project| project.stats.read().classes.iter().filter(|&&frames| frames > 0).count() > 1,
    observer: RunObserver {
        clear: |project, goal| run_trace(project, goal).clear(flame::feature_network(&project.recipe.read_untracked())),
        receive: |project, goal, event| {
            if let emberlens_protocol::Event::Flame(event) = event {
                run_trace(project, goal).receive(event);
            }
        },
    },
    paper: lessons::PAPER,
    lessons: lessons::lessons,
    headline: results::headline,
    details: results::details,
    facts: results::facts,
};

#[derive(Clone, Copy)]
struct State {
    training: RunTrace,
    comparing: RunTrace,
    predictions: Local<Option<Predictions>>,
    /// Files sampled again as the model in use saw them, to show its wrong frames.
    tested: Local<Library>,
}

impl Default for State {
    fn default() -> Self {
        Self {
            training: RunTrace::default(),
            comparing: RunTrace::default(),
            predictions: RwSignal::new_local(None),
            tested: RwSignal::new_local(Library::default()),
        }
    }
}

fn state(project: Project) -> State {
    project.local_state()
}

fn run_trace(project: Project, goal: Goal) -> RunTrace {
    if goal == Goal::Train { state(project).training } else { state(project).comparing }
}

fn report(project: Project) -> Option<Arc<flame::Report>> {
    Some(Arc::new(project.report.read().as_ref()?.flame_state()?.clone()))
}

fn screen(project: Project, step: Step) -> AnyView {
    let screen = match step {
        Step::Data => data::screen(project),
        Step::Label => given_frames(project, label::screen),
        Step::Train => given_frames(project, train::screen),
        Step::Results => given_model(project, results_screen),
        Step::Use => given_model(project, using::screen),
    };
    // Every picture draws the crop and the guides from these, so that dragging one changes a single element.
    let crop = move || match step {
        Step::Results | Step::Use => Some(project.report.read().as_ref()?.flame_state()?.sampling.crop),
        _ => project.sampling.get().map(|sampling| sampling.crop),
    };
    let guide = move |number: usize| move || share(project.guides.get().positions[number]);
    view! {
        <div
            class="study"
            data-guides=move || project.guides.get().direction.key()
            style=("--first-guide", guide(0))
            style=("--second-guide", guide(1))
            style=("--crop", move || inset(crop().unwrap_or(Crop::WHOLE)))
        >
            {screen}
        </div>
    }
    .into_any()
}

fn given_frames(project: Project, screen: fn(Project) -> AnyView) -> AnyView {
    let lack = (tr!("No frames yet"), tr!("Add video or images first."));
    given_data(project, |project| project.stats.read().files > 0, lack, screen)
}

fn examples() -> Vec<Example> {
    let (title, hint) =
        (tr!("Grate furnace example"), tr!("Flame state: is the combustion line forward, normal or back?"));
    vec![Example { title, hint, simulated: true, illustration: illustration(), open: open_example }]
}

/// Fills a new project with the simulated furnace, and shows the guide lines that its labels were judged against.
fn open_example(project: Project) {
    let states = states();
    project.classes.set(states.map(|(_, name)| name.into()).into());
    project.guides.set(Guides { direction: Direction::Horizontal, positions: example::GUIDES.map(f64::from) });
    let translated = move |mut event| {
        if let ImportEvent::Source(source) = &mut event {
            for span in &mut source.info.labels.spans {
                if let Some((_, name)) = states.into_iter().find(|(own, _)| *own == span.label) {
                    span.label = name.into();
                }
            }
        }
        event
    };
    project.add_example(async move |control, receive| {
        emberlens_client::flame_state::example(0, control, |event| receive(translated(event))).await
    });
}

/// A drawing of a grate furnace, for the example's card.
fn illustration() -> AnyView {
    const FLAMES: [(&str, &str); 3] = [
        (
            "#7c2d12",
            "M40 102c2-24 20-26 24-52 12 10 14 20 16 28 8-20 24-30 22-62 18 14 26 36 26 52 10-12 26-30 30-58 14 20 20 \
             40 18 56 10-10 24-22 28-44 12 18 14 36 12 50 8-6 18-16 22-34 10 22 38 36 42 64z",
        ),
        (
            "#ea580c",
            "M56 102c2-12 10-16 12-28 8 6 10 12 14 20 8-14 22-26 26-48 12 14 16 28 18 42 12-12 26-26 32-48 10 16 14 32 \
             14 46 12-8 24-18 30-34 8 14 10 26 10 36 10-4 20-10 26-22 6 14 22 20 26 36z",
        ),
        (
            "#fcd34d",
            "M88 102c8-6 16-14 20-26 6 8 10 16 16 22 14-6 26-16 34-32 6 12 8 22 12 31 12-3 22-9 30-20 4 10 8 16 14 20 \
             8-1 14-4 20-9l8 14z",
        ),
    ];
    view! {
        <svg class="furnace" viewBox="0 0 320 150" preserveAspectRatio="xMidYMid slice" aria-hidden="true">
            <path fill="#1c1411" d="M0 0h320v150H0z" />
            <path fill="#33231b" d="M78 40h164l78 110H0z" />
            {FLAMES.map(|(colour, outline)| view! { <path fill=colour d=outline /> })}
            <path stroke="#fff" stroke-opacity=".7" stroke-dasharray="6 5" d="M0 86h320M0 120h320" />
        </svg>
    }
    .into_any()
}
