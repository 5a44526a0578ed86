//! What every study's steps have in common.

mod data;
mod finding;
mod lesson;
mod predicting;
mod report;
mod results;
mod runs;
mod settings;
mod training;
mod unused;
mod using;

use emberlens_client::tr;
use leptos::prelude::*;

pub use data::{example_cards, study_choice, without_files};
pub use predicting::{Inputs, PerFile, predict_each, predict_together};
pub use results::{comparison, results_screen};
pub use settings::{folded_settings, fractional, listed, run_fields, whole};
pub use training::{stage_cards, training_page};
pub use unused::skipped;
pub use using::{new_file_list, use_notices};

use crate::project::{Project, Step};
use crate::widgets::{empty_state, keyed};

pub fn given_model(project: Project, screen: fn(Project) -> AnyView) -> AnyView {
    let lack = move || match (project.report.read().is_some(), project.run.is_training()) {
        (true, _) => None,
        (false, true) => Some((tr!("Training has begun"), tr!("This step opens as soon as a model is ready."))),
        (false, false) => Some((tr!("No model yet"), tr!("Train one first."))),
    };
    keyed(lack, move |lack| match lack {
        None => screen(project),
        Some((title, advice)) => empty_state(title, advice, tr!("Go to Train"), project.address(Step::Train)),
    })
}

/// `screen` once `is_there`; until then, what is lacking and the way to the Data step.
pub fn given_data(
    project: Project,
    is_there: fn(Project) -> bool,
    (title, advice): (&'static str, &'static str),
    screen: fn(Project) -> AnyView,
) -> AnyView {
    let lack = move || empty_state(title, advice, tr!("Go to Data"), project.address(Step::Data));
    keyed(move || is_there(project), move |is_there| if is_there { screen(project) } else { lack() })
}
