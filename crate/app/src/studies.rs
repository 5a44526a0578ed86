//! The studies that the page offers. Each has a folder of screens, which is reached only from here.

use emberlens_client::tr;
use emberlens_protocol::Study;
use leptos::prelude::*;

use crate::app::App;
use crate::project::{Project, Step};
use crate::widgets::choice;
use crate::{emission_risk, flame_state, hot_spot, soft_sensor};

pub struct Screens {
    pub study: Study,
    /// Its name, and what it predicts.
    pub title: fn() -> &'static str,
    pub screen: fn(Project, Step) -> AnyView,
    /// Its cards on the first screen.
    pub examples: fn(App) -> AnyView,
    /// For the marks on the rail.
    pub is_labelled: fn(Project) -> bool,
    pub is_used: fn(Project) -> bool,
}

pub const ALL: [&Screens; 4] =
    [&flame_state::SCREENS, &hot_spot::SCREENS, &emission_risk::SCREENS, &soft_sensor::SCREENS];

pub fn of(study: Study) -> &'static Screens {
    ALL.into_iter().find(|screens| screens.study == study).unwrap_or(ALL[0])
}

/// Dropped files only suggest a study, so the Data step lets the user change it.
pub fn study_choice(project: Project) -> AnyView {
    let options = ALL.map(|screens| (screens.study, (screens.title)().into())).to_vec();
    choice(
        tr!("Study"),
        options,
        move || project.recipe.read().study,
        move |study| project.recipe.write().study = study,
    )
}
