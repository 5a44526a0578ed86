//! The Data step before there is any, and the examples that can stand in for it.

use emberlens_client::tr;
use leptos::prelude::*;

use super::skipped;
use crate::project::Project;
use crate::screens::{self, Example, Screens};
use crate::widgets::{choice, drop_zone, keyed, simulated_mark, waiting};

pub fn without_files(project: Project, title: &'static str, hint: &'static str) -> AnyView {
    let content = move |reading| match reading {
        true => waiting(tr!("The first files will appear here in a moment.")),
        false => view! {
            {drop_zone("large", title, hint, move |files| project.add_files(files))}
            <h2>{tr!("Or try an example")}</h2>
            <div class="examples">{example_cards(screens::of_project(project), move || project)}</div>
        }
        .into_any(),
    };
    view! {
        <div class="page narrow">
            <div class="heading"><h1>{tr!("Data")}</h1>{study_choice(project)}</div>
            {skipped(project)}
            {keyed(move || project.file_task.is_busy(), content)}
        </div>
    }
    .into_any()
}

/// `empty` gives the project that the chosen example fills.
pub fn example_cards(screens: &Screens, empty: impl Fn() -> Project + Copy + 'static) -> AnyView {
    let card = |Example { title, hint, simulated, illustration, open }| {
        let start = move |_| {
            let project = empty();
            project.name.set(title.into());
            open(project);
        };
        view! {
            <button class="card example" on:click=start>
                {illustration}
                <span class="title">{title}</span>
                <span class="hint">{hint}</span>
                {if simulated { simulated_mark() } else { view! { <span class="hint">{tr!("Real data")}</span> }.into_any() }}
            </button>
        }
    };
    (screens.examples)().into_iter().map(card).collect_view().into_any()
}

/// Dropped files only suggest a study, so the Data step lets the user change it.
pub fn study_choice(project: Project) -> AnyView {
    let options = screens::all().iter().map(|screens| (screens.study, (screens.title)().into())).collect();
    choice(tr!("Study"), options, move || project.recipe.read().study, move |study| project.change_study(study))
}
