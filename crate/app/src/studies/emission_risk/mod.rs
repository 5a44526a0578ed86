//! The screens of the emission-risk study, one module a step.

mod comparisons;
mod label;
mod lessons;
mod limits;
mod maps;
mod results;
mod review;
mod train;
mod using;

use std::sync::Arc;

use emberlens_client::emission_risk as client;
use emberlens_client::emission_risk::sentences::named;
use emberlens_client::tr;
use emberlens_protocol::risk::{Event, Holdout, Levels, Report};
use emberlens_protocol::{Goal, StudyId};
use leptos::prelude::*;

use crate::project::{Curve, Project, RunObserver, Step, Throttled};
use crate::screens::{Example, Screens};
use crate::steps::{given_model, results_screen};
use crate::tables::{data_screen, given_tables};

pub const SCREENS: Screens = Screens {
    study: StudyId::EmissionRisk,
    title: || tr!("Emission risk"),
    screen: |project, step| match step {
        Step::Data => data_screen(project),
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
            if let (Goal::Train, emberlens_protocol::Event::Risk(event)) = (goal, event) {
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
    prepared: RwSignal<Option<(Levels, Holdout)>>,
    /// The final GAN's MMD, and the step at which it became stable.
    mmd: Throttled<(Curve, Option<u32>)>,
    /// The rows of the form outlast a change of screen.
    reviewers: RwSignal<Vec<review::Draft>>,
    threshold: RwSignal<f64>,
}

fn state(project: Project) -> State {
    project.local_state()
}

impl Default for State {
    fn default() -> Self {
        Self {
            prepared: RwSignal::default(),
            mmd: Throttled::new(),
            reviewers: RwSignal::new(vec![review::Draft::default()]),
            threshold: RwSignal::new(review::DEFAULT_THRESHOLD),
        }
    }
}

impl State {
    fn clear(self) {
        self.prepared.set(None);
        self.mmd.signal.set(Default::default());
        review::clear_scores(self);
    }

    fn receive(self, event: Event) {
        match event {
            Event::Prepared { levels, holdout } => {
                self.clear();
                self.prepared.set(Some((named(&levels), holdout)));
            }
            Event::Mmd { step, mmd, stable } => self.mmd.update(|(curve, stable_at)| {
                curve.push((step.into(), mmd));
                *stable_at = stable_at.or(stable.then_some(step));
            }),
            Event::Trees { .. } => {}
        }
    }
}

fn report(project: Project) -> Memo<Option<Arc<Report>>> {
    Memo::new(move |_| {
        let report = project.report.read().as_ref()?.emission_risk()?.clone();
        Some(Arc::new(Report { levels: named(&report.levels), ..report }))
    })
}

fn examples() -> Vec<Example> {
    let incinerator = Example {
        title: tr!("Incinerator dioxin example"),
        hint: tr!("Emission risk: five levels from 70 results and 100 tags."),
        simulated: true,
        illustration: view! {
            <svg viewBox="0 0 96 96" aria-hidden="true">
                <path fill="#1c1411" d="M0 0h96v96H0z" />
                <path fill="#3d9be0" d="M12 82V40h12v42z" />
                <path fill="#a5dcfa" d="M27 82V20h12v62z" />
                <path fill="#009e73" d="M42 82V46h12v36z" />
                <path fill="#e69f00" d="M57 82V60h12v22z" />
                <path fill="#d55e00" d="M72 82V70h12v12z" />
            </svg>
        }
        .into_any(),
        open: |project| {
            project.recipe.write().risk.limits = Some(vec![0.02, 0.05, 0.1, 0.15]);
            project.add_example_table(client::simulate(0, 70));
        },
    };
    let dots = |colour: &'static str, path: &'static str| {
        view! { <path stroke=colour stroke-width="7" stroke-linecap="round" d=path /> }
    };
    let iris = Example {
        title: tr!("Iris benchmark"),
        hint: tr!("Emission risk's method on Fisher's 150 flowers."),
        simulated: false,
        illustration: view! {
            <svg viewBox="0 0 96 96" aria-hidden="true">
                <path fill="#1c1411" d="M0 0h96v96H0z" />
                {dots("#3d9be0", "M15 78h0m9 3h0m-3-12h0m10 4h0")}
                {dots("#e69f00", "M44 54h0m10-1h0m-5-9h0m12 0h0")}
                {dots("#d55e00", "M63 31h0m11 2h0m-4-12h0m12-3h0")}
            </svg>
        }
        .into_any(),
        open: |project| project.add_example_table(client::benchmark()),
    };
    vec![incinerator, iris]
}
