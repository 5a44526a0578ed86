//! What a study gives the page, and how shared code finds it.

use std::sync::OnceLock;

use emberlens_protocol::{Goal, Report, Stage, StudyId};
use leptos::prelude::*;

use crate::project::{Project, RunObserver, Step};

pub struct Screens {
    pub study: StudyId,
    /// Its name, and what it predicts.
    pub title: fn() -> &'static str,
    pub screen: fn(Project, Step) -> AnyView,
    pub examples: fn() -> Vec<Example>,
    /// Whether the Label step is shown as done.
    pub is_labelled: fn(Project) -> bool,
    pub observer: RunObserver,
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

static REGISTRY: OnceLock<&[&Screens]> = OnceLock::new();

/// `main` hands over the studies, so that the code which they are built on need not import them.
pub fn register(studies: &'static [&'static Screens]) {
    REGISTRY.get_or_init(|| studies);
}

pub fn all() -> &'static [&'static Screens] {
    REGISTRY.get().expect("the studies are registered before the page is shown")
}

pub fn of(study: StudyId) -> &'static Screens {
    all().iter().find(|screens| screens.study == study).expect("every study is registered")
}

pub fn of_project(project: Project) -> &'static Screens {
    of(project.recipe.read_untracked().study)
}

/// Starts a run, whose events go to the project's study.
pub fn start_run(project: Project, goal: Goal) {
    project.start(goal, of_project(project).observer);
}
