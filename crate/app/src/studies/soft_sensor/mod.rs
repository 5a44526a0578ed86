//! The screens of the soft-sensor study, one module a step.

mod data;
mod ensemble;
mod label;
mod lessons;
mod results;
mod trace;
mod train;
mod using;

use std::sync::Arc;

use emberlens_client::soft_sensor::simulate;
use emberlens_client::{Destination, tr};
use emberlens_protocol::sensor::{self, Ensemble, Event, Method, Report, Split};
use emberlens_protocol::{Goal, StudyId};
use leptos::prelude::*;

use crate::project::{Project, RunObserver, Step};
use crate::screens::{Example, Screens};
use crate::steps::{given_model, results_screen};
use crate::tables::given_tables;

pub const SCREENS: Screens = Screens {
    study: StudyId::SoftSensor,
    title: || tr!("Soft sensor: a number"),
    screen: |project, step| match step {
        Step::Data => data::screen(project),
        Step::Label => given_tables(project, label::screen),
        Step::Train => given_tables(project, train::screen),
        Step::Results => given_model(project, results_screen),
        Step::Use => given_model(project, using::screen),
    },
    examples,
    is_labelled: |project| project.recipe.read().target.is_some() || project.report.read().is_some(),
    observer: RunObserver {
        clear: |project, goal| {
            if goal == Goal::Train {
                state(project).clear();
            }
        },
        receive: |project, goal, event| {
            if let (Goal::Train, emberlens_protocol::Event::Sensor(event)) = (goal, event) {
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
#[derive(Clone, Copy, Default)]
struct State {
    split: RwSignal<Option<Split>>,
    /// The final model's candidates so far, with their validation RMSE.
    validated: RwSignal<Vec<(Method, f64)>>,
    ensemble: RwSignal<Option<Ensemble>>,
}

fn state(project: Project) -> State {
    project.local_state()
}

impl State {
    fn clear(self) {
        self.split.set(None);
        self.validated.write().clear();
        self.ensemble.set(None);
    }

    fn receive(self, event: Event) {
        match event {
            Event::Prepared(split) => {
                self.clear();
                self.split.set(Some(split));
            }
            Event::Validated(method, rmse) => self.validated.write().push((method, rmse)),
            Event::Ensemble(ensemble) => self.ensemble.set(Some(ensemble)),
        }
    }
}

fn report(project: Project) -> Memo<Option<Arc<Report>>> {
    Memo::new(move |_| Some(Arc::new(project.report.read().as_ref()?.soft_sensor()?.clone())))
}

fn has_pictures(project: Project) -> bool {
    project.stats.read().files > 0
}

fn open_example(project: Project, example: sensor::Example) {
    project.add_example(async move |control, on| simulate(example, false, Destination::New, control, on).await);
}

fn examples() -> Vec<Example> {
    let flame = |(offset, colour): (&'static str, &'static str)| {
        view! { <path transform=offset fill=colour d="M0 17c-12-4-10-15-6-21 2-4 5-8 6-14 2 7 5 10 7 15 4 8 3 17-7 20z" /> }
    };
    let bands = [
        ("translate(29 26)", "#cc79a7"),
        ("translate(67 28) scale(.85)", "#a5dcfa"),
        ("translate(29 71) scale(.8)", "#3d9be0"),
        ("translate(67 74) scale(.6)", "#009e73"),
    ];
    let radicals = Example {
        title: tr!("Flame radicals example"),
        hint: tr!("Soft sensor: NOx from four bands, at seven fuel rates."),
        simulated: true,
        illustration: view! {
            <svg viewBox="0 0 96 96" aria-hidden="true"><path fill="#1c1411" d="M0 0h96v96H0z" />{bands.map(flame)}</svg>
        }
        .into_any(),
        open: |project| open_example(project, sensor::Example::Radicals),
    };
    const LINE: &str = "M10 66l11-16 10 9 12-27 11 22 10-9 11 8 11-23";
    let boiler = Example {
        title: tr!("Boiler log example"),
        hint: tr!("Soft sensor: NOx from a log with delay and drift."),
        simulated: true,
        illustration: view! {
            <svg viewBox="0 0 96 96" fill="none" stroke-linejoin="round" aria-hidden="true">
                <path fill="#1c1411" d="M0 0h96v96H0z" />
                <path stroke="#7c2d12" stroke-width="12" d=LINE />
                <path stroke="#fcd34d" stroke-width="2" d=LINE />
            </svg>
        }
        .into_any(),
        open: |project| open_example(project, sensor::Example::Boiler),
    };
    vec![radicals, boiler]
}
