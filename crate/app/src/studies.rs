//! The studies that the page offers. Each has a folder of screens, which is reached only from here.

use emberlens_client::tr;
use emberlens_protocol::{Event, Goal, Report, Stage, Study};
use leptos::prelude::*;

use crate::project::{Project, Step};
use crate::widgets::choice;
use crate::{emission_risk, flame_state, hot_spot, soft_sensor};

pub struct Screens {
    pub study: Study,
    /// Its name, and what it predicts.
    pub title: fn() -> &'static str,
    pub screen: fn(Project, Step) -> AnyView,
    pub examples: fn() -> Vec<Example>,
    /// For the mark on the rail.
    pub is_labelled: fn(Project) -> bool,
    /// At the start of a run.
    pub clear: fn(Project, Goal),
    /// Takes the events that are the study's own.
    pub receive: fn(Project, Goal, Event),
    pub paper: &'static str,
    /// One for each stage of a run.
    pub lessons: fn() -> Vec<Lesson>,
    /// These make up both the Results step and the report. The headline stands under the finding.
    pub headline: fn(Project) -> AnyView,
    pub details: fn(Project) -> AnyView,
    /// What the model learned from and how it was split, as names and values.
    pub facts: fn(&Report) -> Option<Facts>,
}

pub type Facts = Vec<(&'static str, String)>;

pub struct Example {
    /// Also the name of its project.
    pub title: &'static str,
    pub hint: &'static str,
    pub simulated: bool,
    /// An SVG, drawn for a square.
    pub illustration: AnyView,
    /// Fills an empty project.
    pub open: fn(Project),
}

pub struct Lesson {
    pub stage: Stage,
    pub title: &'static str,
    pub purpose: &'static str,
    pub explanation: &'static str,
    /// A line each. `_[…]` is set low and `^[…]` high.
    pub formulas: &'static [&'static str],
}

pub const ALL: [&Screens; 4] =
    [&flame_state::SCREENS, &hot_spot::SCREENS, &emission_risk::SCREENS, &soft_sensor::SCREENS];

pub fn of(study: Study) -> &'static Screens {
    ALL.into_iter().find(|screens| screens.study == study).unwrap_or(ALL[0])
}

pub fn of_project(project: Project) -> &'static Screens {
    of(project.recipe.read_untracked().study)
}

/// Dropped files only suggest a study, so the Data step lets the user change it.
pub fn study_choice(project: Project) -> AnyView {
    let options = ALL.map(|screens| (screens.study, (screens.title)().into())).to_vec();
    choice(tr!("Study"), options, move || project.recipe.read().study, move |study| project.change_study(study))
}
