//! The files and label rows that could not be used.

use std::collections::BTreeSet;

use emberlens_client::{sentence, tr};
use leptos::prelude::*;

use crate::project::Project;
use crate::text;
use crate::widgets::{button, maybe, sentences};

/// Those of the project's own data.
pub fn skipped(project: Project) -> AnyView {
    let problems = move || {
        let absent = project.pending.read().absent as usize;
        let absent = (absent > 0).then(|| {
            let rows = text::count(absent, tr!("row|rows"));
            tr!("No file here matches {rows} of the label table. Drop those files and they will be labelled.")
        });
        absent.into_iter().chain(project.skipped.read().iter().map(sentence)).collect()
    };
    not_used(problems, move || project.forget_skipped())
}

/// A sentence, and then the name of each file that an import never reached.
pub(super) fn unread(names: &BTreeSet<String>) -> Vec<String> {
    let files = text::count(names.len(), tr!("file|files"));
    let warning = (!names.is_empty()).then(|| tr!("The import was interrupted, with {files} not read. Drop again:"));
    warning.into_iter().chain(names.iter().cloned()).collect()
}

pub(super) fn not_used(
    problems: impl Fn() -> Vec<String> + Send + Sync + 'static,
    clear: impl Fn() + Copy + Send + 'static,
) -> AnyView {
    maybe(
        move || Some(problems()).filter(|all| !all.is_empty()),
        move |problems| {
            view! {
                <section class="callout warning" aria-label=tr!("Not used") aria-live="polite">
                    <div class="heading"><h2>{tr!("Not used")}</h2>{button("quiet", tr!("Clear"), clear)}</div>
                    {sentences(problems)}
                </section>
            }
            .into_any()
        },
    )
}
