//! The project's runs side by side.

use emberlens_client::tr;
use leptos::prelude::*;

use crate::project::Project;
use crate::storage::records::RunRecord;
use crate::widgets::{button, button_when, card, keyed, sheet, show};
use crate::{browser, recipes};

pub fn runs(project: Project) -> AnyView {
    let table = move || {
        let listed =
            move || Vec::from_iter(project.runs.read().iter().rev().map(|run| (run.number, run.score.clone())));
        let headings =
            [tr!("Run"), tr!("Ended"), tr!("Held-out score"), tr!("Settings"), tr!("Data and labels"), tr!("Model")];
        let table = keyed(listed, move |listed| {
            sheet(tr!("Runs"), &headings, listed.into_iter().filter_map(|(number, _)| row(project, number)).collect())
        });
        card(tr!("Runs"), tr!("The best of many scores on the same held-out data is somewhat optimistic."), table)
    };
    show(move || project.runs.read().iter().any(|run| !project.uses_run(run.number)), table)
}

fn row(project: Project, number: u32) -> Option<Vec<AnyView>> {
    let find = move || project.runs.read_untracked().iter().find(|run| run.number == number).cloned();
    let RunRecord { ended, recipe, score, fingerprint, .. } = find()?;
    let settings =
        Vec::from_iter(recipes::in_words(&recipe).into_iter().map(|(name, value)| format!("{name} {value}")));
    let data = move || if project.is_current(&fingerprint) { tr!("As now") } else { tr!("Changed since") };
    let is_used = move || project.uses_run(number);
    let may_use = move || !project.run.is_training() && project.recipe.read().study == recipe.study;
    let delete = move || {
        if browser::confirm(&tr!("Delete run {number} and its model?")) {
            project.delete_run(number);
        }
    };
    let actions = move |is_used| match is_used {
        true => view! { <strong>{tr!("In use")}</strong> }.into_any(),
        false => {
            let take = move || find().into_iter().for_each(|run| project.restore_run(run));
            (button_when("quiet", tr!("Use this"), may_use, take), button("quiet", tr!("Delete"), delete)).into_any()
        }
    };
    let settings = if settings.is_empty() { tr!("The defaults").into() } else { settings.join(", ") };
    let cells = [number.to_string(), browser::date(ended), score, settings].map(IntoAny::into_any);
    Some(cells.into_iter().chain([data.into_any(), keyed(is_used, actions)]).collect())
}
