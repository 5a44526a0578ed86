//! The card that opens the Results step and the report.

use emberlens_client::{finding, tr};
use leptos::prelude::*;

use crate::project::Project;
use crate::screens;
use crate::widgets::{callout, show};

pub fn stale_model_notice(project: Project) -> AnyView {
    let notice =
        || callout("warning", tr!("The data or labels have changed since this model was trained. Train again."));
    show(move || project.is_model_stale(), notice)
}

/// The plain sentence and the scores behind it, above `remarks`.
pub fn finding_card(project: Project, remarks: AnyView) -> AnyView {
    view! {
        {stale_model_notice(project)}
        <section class="card" aria-label=tr!("Finding")>
            <p class="finding">{move || project.report.read().as_deref().map(finding)}</p>
            {(screens::of_project(project).headline)(project)}
            {remarks}
        </section>
    }
    .into_any()
}
