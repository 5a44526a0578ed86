//! What every study's steps have in common.

mod data;
mod lesson;
mod results;
mod runs;
mod settings;
mod training;

use emberlens_client::{sentence, tr};
use leptos::prelude::*;

pub use data::{example_cards, without_files};
pub use lesson::formulas;
pub use results::{comparison, finding_card, results_screen};
pub use settings::{folded_settings, fractional, listed, run_fields, whole};
pub use training::{stage_cards, training_page};

use crate::project::{Project, Step};
use crate::text;
use crate::widgets::{button, empty_state, keyed, maybe, sentences};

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

/// The files and label rows that could not be used.
pub fn skipped(project: Project) -> AnyView {
    let problems = move || {
        let absent = project.pending.read().absent as usize;
        let absent = (absent > 0).then(|| {
            let rows = text::count(absent, tr!("row|rows"));
            tr!("No file here matches {rows} of the label table. Drop those files and they will be labelled.")
        });
        Some(absent.into_iter().chain(project.skipped.read().iter().map(sentence)).collect::<Vec<_>>())
            .filter(|all| !all.is_empty())
    };
    maybe(problems, move |problems| {
        view! {
            <section class="callout warning" aria-label=tr!("Not used") aria-live="polite">
                <div class="heading">
                    <h2>{tr!("Not used")}</h2>
                    {button("quiet", tr!("Clear"), move || project.forget_skipped())}
                </div>
                {sentences(problems)}
            </section>
        }
        .into_any()
    })
}
