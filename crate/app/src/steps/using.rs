//! What every study's Use step shows of its model and its files.

use std::collections::BTreeSet;

use emberlens_client::{Source, sentence, tr};
use leptos::prelude::*;

use super::finding::stale_model_notice;
use super::unused::{not_used, unread};
use crate::project::Project;
use crate::text;
use crate::widgets::{button, keyed, maybe, sentences, show, task_bar};

/// What stands above the predictions: whether the model is out of date, the work in progress, and the files left out.
pub fn use_notices(project: Project) -> AnyView {
    let files = project.new_files;
    let problems = move || {
        let unread = if project.model_task.is_busy() { Vec::new() } else { unread(&files.unread.read()) };
        files.skipped.read().iter().map(sentence).chain(unread).collect()
    };
    let not_used = not_used(problems, move || project.forget_new_skipped());
    (stale_model_notice(project), task_bar(project.model_task), not_used, resampling_notice(project)).into_any()
}

/// Samples again the files that were sampled for another model, and names those for which that failed.
fn resampling_notice(project: Project) -> AnyView {
    let outdated = Memo::new(move |_| {
        let describe = |source: &Source| (source.info.name.clone(), source.info.sampling, source.can_be_read_again());
        Vec::from_iter(project.new_sources().1.iter().map(describe))
    });
    Effect::new(move || {
        if outdated.read().iter().any(|&(.., is_at_hand)| is_at_hand) {
            untrack(|| project.resample_new());
        }
    });
    let names = move || Vec::from_iter(outdated.get().into_iter().map(|(name, ..)| name));
    maybe(
        move || Some(names()).filter(|names| !names.is_empty() && !project.model_task.is_busy()),
        |names| {
            let advice =
                tr!("These files were read with another crop or interval than this model needs. Drop them again:");
            view! { <div class="callout warning" role="status"><p>{advice}</p>{sentences(names)}</div> }.into_any()
        },
    )
}

/// The files that have been added, each with a way to take it out. The images count as one entry.
pub fn new_file_list(project: Project) -> AnyView {
    let files = project.new_files;
    let entries = move || {
        let (library, tables) = (files.library.read(), files.tables.read());
        let (videos, images): (Vec<_>, Vec<_>) = library.infos().partition(|info| info.duration.is_some());
        let names = videos.into_iter().map(|info| &info.name).chain(tables.iter().map(|table| &table.info.name));
        let images = BTreeSet::from_iter(images.into_iter().map(|info| info.name.clone()));
        let images = (!images.is_empty()).then(|| (text::count(images.len(), tr!("image|images")), images));
        Vec::from_iter(names.map(|name| (name.clone(), BTreeSet::from([name.clone()]))).chain(images))
    };
    let list = move |entries: Vec<(String, BTreeSet<String>)>| {
        let row = |(title, names): (String, BTreeSet<String>)| {
            entry(title, move || project.remove_new_files(|name| names.contains(name)))
        };
        entries.into_iter().map(row).collect_view().into_any()
    };
    let own = move || entry(tr!("The project's own videos").into(), move || project.watch_own_videos(false));
    let remove_all = move || {
        project.remove_new_files(|_| true);
        project.watch_own_videos(false);
    };
    let card = move || {
        view! {
            <section class="card new-files" aria-label=tr!("Files on this step")>
                <div class="heading">
                    <h2>{tr!("Files on this step")}</h2>
                    <p class="hint spread">{tr!("They are kept with the project, and no model learns from them.")}</p>
                    {button("quiet", tr!("Remove all"), remove_all)}
                </div>
                <ul>{show(move || files.own_videos.get(), own)} {keyed(entries, list)}</ul>
            </section>
        }
        .into_any()
    };
    show(move || !files.is_empty(), card)
}

fn entry(title: String, remove: impl Fn() + 'static) -> AnyView {
    let label = tr!("Remove “{title}”");
    view! {
        <li>
            <span>{title}</span>
            <button type="button" class="quiet" aria-label=label on:click=move |_| remove()>{tr!("Remove")}</button>
        </li>
    }
    .into_any()
}
