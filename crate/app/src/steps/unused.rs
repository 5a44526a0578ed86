//! The files and label rows that could not be used.

use std::collections::BTreeSet;

use emberlens_client::{sentence, tr};
use leptos::prelude::*;

use crate::project::Project;
use crate::text;
use crate::widgets::{button, callout, maybe, sentences};

/// Lists what the project's own imports left unused.
pub fn skipped(project: Project) -> AnyView {
    let problems = move || {
        let unread = if project.file_task.is_busy() { Vec::new() } else { unread(&project.unread.read()) };
        unread.into_iter().chain(project.absent_rows()).chain(project.skipped.read().iter().map(sentence)).collect()
    };
    let unsuited = maybe(move || project.unsuited(), |sentence| callout("warning", sentence));
    (unsuited, not_used(problems, move || project.forget_skipped())).into_any()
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
