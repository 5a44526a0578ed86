//! The screens of the hot-spot study, one module a step.

mod data;
mod label;
mod lessons;
mod pane;
mod player;
mod results;
mod spot_tracks;
mod timeline;
mod train;
mod using;
mod videos;

use std::sync::Arc;

use emberlens_client::hot_spot::{self as client, MonitoredVideo};
use emberlens_client::tr;
use emberlens_protocol::spot::{Event, Report, Settings, Survey};
use emberlens_protocol::{Error, Goal, Png, StudyId};
use leptos::prelude::*;

use crate::project::{Curve, Local, Project, RunObserver, Step};
use crate::screens::{Example, Screens};
use crate::steps::{PerFile, given_data, given_model, results_screen};

pub const SCREENS: Screens = Screens {
    study: StudyId::HotSpot,
    title: || tr!("Hot spot: an alarm from video"),
    screen: |project, step| match step {
        Step::Data => data::screen(project),
        Step::Label => given_videos(project, label::screen),
        Step::Train => given_videos(project, train::screen),
        Step::Results => given_model(project, results_screen),
        Step::Use => using::screen(project),
    },
    examples,
    is_labelled: |project| videos::key_frames(project) > 0,
    observer: RunObserver {
        clear: |project, goal| {
            if goal == Goal::Train {
                state(project).clear();
            }
        },
        receive: |project, goal, event| {
            if let (Goal::Train, emberlens_protocol::Event::Spot(event)) = (goal, event) {
                state(project).receive(event);
            }
        },
    },
    paper: lessons::PAPER,
    lessons: lessons::lessons,
    headline: results::headline,
    details: results::details,
    facts: results::facts,
};

/// What the study shows but does not store.
#[derive(Clone, Copy)]
struct State {
    /// The video on show in the Data and Label steps, and its last survey with a description of what that was of.
    chosen: RwSignal<String>,
    surveyed: StoredValue<Option<(String, Survey)>>,
    /// Videos, frames and abnormal frames.
    prepared: RwSignal<Option<[u32; 3]>>,
    loss: RwSignal<Curve>,
    kernels: RwSignal<Option<Png>>,
    watching: Local<Option<Watching>>,
}

/// What the Use step shows.
type Watching = PerFile<Result<Arc<MonitoredVideo>, Error>, Settings>;

impl Default for State {
    fn default() -> Self {
        let (chosen, surveyed, prepared, loss, kernels) = Default::default();
        Self { chosen, surveyed, prepared, loss, kernels, watching: RwSignal::new_local(None) }
    }
}

fn state(project: Project) -> State {
    project.local_state()
}

impl State {
    fn clear(self) {
        self.prepared.set(None);
        self.loss.write().clear();
        self.kernels.set(None);
    }

    fn receive(self, event: Event) {
        match event {
            Event::Prepared { videos, frames, abnormal } => self.prepared.set(Some([videos, frames, abnormal])),
            Event::Loss { step, loss } => self.loss.update(|curve| {
                curve.retain(|point| point.0 < step.into());
                curve.push((step.into(), loss.into()));
            }),
            Event::Kernels(picture) => self.kernels.set(Some(picture)),
            Event::Verdicts { .. } => {}
        }
    }
}

fn report(project: Project) -> Memo<Option<Arc<Report>>> {
    Memo::new(move |_| Some(Arc::new(project.report.read().as_ref()?.hot_spot()?.clone())))
}

fn given_videos(project: Project, screen: fn(Project) -> AnyView) -> AnyView {
    let lack = (tr!("No video yet"), tr!("Add a recording of the shell first."));
    given_data(project, |project| project.stats.read().videos > 0, lack, screen)
}

fn examples() -> Vec<Example> {
    let illustration = view! {
        <svg viewBox="0 0 96 96" aria-hidden="true">
            <path fill="#33231b" d="M0 0h96v96H0z" />
            <path stroke="#1c1411" stroke-width="3" d="M12 0v96M30 0v96M55 0v96M66 0v96M86 0v96" />
            <ellipse cx="30" cy="28" rx="22" ry="15" fill="#fff" fill-opacity=".22" />
            <ellipse cx="59" cy="63" rx="15" ry="10" fill="#ea580c" />
            <ellipse cx="59" cy="63" rx="7" ry="4" fill="#fcd34d" />
            <path fill="none" stroke="#7dd3fc" stroke-width="1.5" d="M39 48h40v30H39z" />
        </svg>
    };
    let example = Example {
        title: tr!("Furnace shell example"),
        hint: tr!("Hot spot: find a glowing patch through the mist."),
        simulated: true,
        illustration: illustration.into_any(),
        open: |project| project.add_example(async |control, receive| client::simulate(0..4, control, receive).await),
    };
    vec![example]
}
