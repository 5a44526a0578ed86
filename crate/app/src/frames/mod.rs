//! The parts of the Data step that every study of sampled frames shares.

pub mod crop;

use std::collections::BTreeSet;

use emberlens_client::tr;
use emberlens_protocol::{Error, Sampling, limits};
use leptos::prelude::*;

use crate::project::Project;
use crate::widgets::{Selection, button, button_when, choice, maybe, sentences};
use crate::{browser, text};

pub fn interval(project: Project) -> AnyView {
    let options = Sampling::INTERVALS.map(|seconds| (seconds, text::duration(seconds))).to_vec();
    let chosen = move || project.sampling.get().map_or(0.0, |sampling| sampling.interval);
    let choose = move |interval: f64| {
        let stats = project.stats.get_untracked();
        let frames = (stats.seconds / interval) as usize + stats.files;
        if frames > limits::FRAMES {
            project.show_error(&Error::TooManyFrames { frames: frames as u64 });
            // Puts the list back.
            project.sampling.notify();
        } else {
            project.resample(move |sampling| sampling.interval = interval);
        }
    };
    choice(tr!("Take a frame every"), options, chosen, choose)
}

pub fn removal(project: Project, selection: Selection) -> AnyView {
    let names = Memo::new(move |_| {
        let library = project.library.read();
        let files: BTreeSet<usize> = selection.chosen.read().iter().map(|at| at.file).collect();
        let sources = files.into_iter().filter_map(|file| library.sources().get(file));
        sources.map(|source| source.info.name.clone()).collect::<BTreeSet<_>>()
    });
    let what = move || {
        names.with(|names| match names.first() {
            None => tr!("Select a picture to remove its file").into(),
            Some(name) if names.len() == 1 => name.clone(),
            Some(_) => text::count(names.len(), tr!("file|files")),
        })
    };
    let remove = move || {
        if browser::confirm(&tr!("Remove {} from the project, with any labels?", untrack(what))) {
            project.remove_files(&names.get_untracked());
        }
    };
    view! {
        <span class="hint spread end">{what}</span>
        {button_when("", tr!("Remove"), move || !names.read().is_empty(), remove)}
    }
    .into_any()
}

/// The files that a change of crop or interval has not reached.
pub fn resampling_notice(project: Project) -> AnyView {
    let outdated = move || {
        (!project.file_task.is_busy())
            .then(|| project.needing_resampling())
            .filter(|outdated| *outdated != Default::default())
    };
    maybe(outdated, move |(readable, wanted)| {
        let waiting = (readable > 0).then(|| {
            view! {
                <p>{tr!("The crop and interval have not been applied to {}.", text::count(readable, tr!("file|files")))}</p>
                {button("", tr!("Apply them now"), move || project.resample(|_| {}))}
            }
        });
        let wanted = (!wanted.is_empty()).then(|| {
            view! {
                <p>{tr!("To apply the crop and interval, drop these files again: no copy is stored. Labels are kept.")}</p>
                {sentences(wanted)}
            }
        });
        view! { <div class="callout warning" role="status">{waiting} {wanted}</div> }.into_any()
    })
}
