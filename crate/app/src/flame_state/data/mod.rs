//! The Data step: what has been dropped, and how it becomes frames.

pub mod crop;

use std::collections::BTreeSet;

use emberlens_client::tr;
use emberlens_protocol::{Error, Sampling, limits};
use leptos::prelude::*;

use crate::project::{Project, Step};
use crate::steps::{skipped, without_files};
use crate::studies::study_choice;
use crate::widgets::{
    Caption, Selection, button, button_when, choice, class_chip, class_colour, drop_zone, grid, keyed, maybe, redraw,
    segments, sentences, share, show,
};
use crate::{browser, text};

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Frames,
    Files,
    Crop,
}

pub fn screen(project: Project) -> AnyView {
    let (title, hint) = (
        tr!("Drop video, images, folders or a ZIP"),
        tr!("Folder names, or a table with file and label columns, become labels."),
    );
    keyed(
        move || project.tally.read().files > 0,
        move |any| if any { with_files(project) } else { without_files(project, title, hint) },
    )
}

fn with_files(project: Project) -> AnyView {
    let mode = RwSignal::new(Mode::Frames);
    let selection = Selection::new(project, move || {
        let by_file = mode.get() == Mode::Files;
        project.library.read().frames().filter(|at| !by_file || at.frame == 0).collect()
    });
    let modes = vec![(Mode::Frames, tr!("Frames")), (Mode::Files, tr!("Files")), (Mode::Crop, tr!("Crop region"))];
    let switch = move |new| {
        if [new, mode.get_untracked()].contains(&Mode::Files) {
            selection.cursor.set(0);
        }
        mode.set(new);
    };
    let content = move |shown| match shown {
        Mode::Frames => grid(project, selection, Caption::Frame),
        Mode::Files => grid(project, selection, Caption::File),
        Mode::Crop => crop::editor(project, selection),
    };
    let summary = move || {
        let tally = project.tally.read();
        let video = (tally.videos > 0).then(|| tr!(", {} of video", text::duration(tally.seconds)));
        tr!(
            "{} from {}{}",
            text::count(tally.frames, tr!("frame|frames")),
            text::count(tally.files, tr!("file|files")),
            video.unwrap_or_default()
        )
    };
    let add = move |files| project.add_files(files);
    view! {
        <div class="bench">
            <aside>
                <div>
                    <h1>{tr!("Data")}</h1>
                    <p class="hint summary">{summary}</p>
                </div>
                {study_choice(project)}
                {behind(project)}
                {skipped(project)}
                {drop_zone("small", tr!("Drop more files"), tr!("Video, images, a ZIP or a label table"), add)}
                {show(move || project.tally.read().videos > 0, move || interval(project))}
                <section>
                    <h2>{tr!("Frames in each class")}</h2>
                    {redraw(move || class_counts(project))}
                </section>
                <a class="button primary onward" href=project.address(Step::Label)>{tr!("Next: label")}</a>
            </aside>
            <section class="stage">
                <div class="toolbar">
                    {segments(tr!("View"), modes, mode.into(), switch)}
                    {show(move || mode.get() != Mode::Crop, move || removal(project, selection))}
                </div>
                {keyed(move || mode.get(), content)}
            </section>
        </div>
    }
    .into_any()
}

pub fn interval(project: Project) -> AnyView {
    let options = Sampling::INTERVALS.map(|seconds| (seconds, text::duration(seconds))).to_vec();
    let chosen = move || project.sampling.get().map_or(0.0, |sampling| sampling.interval);
    let choose = move |interval: f64| {
        let tally = project.tally.get_untracked();
        let frames = (tally.seconds / interval) as usize + tally.files;
        if frames > limits::FRAMES {
            project.complain(&Error::TooManyFrames { frames: frames as u64 });
            // Puts the list back.
            project.sampling.notify();
        } else {
            project.resample(move |sampling| sampling.interval = interval);
        }
    };
    choice(tr!("Take a frame every"), options, chosen, choose)
}

fn class_counts(project: Project) -> AnyView {
    let tally = project.tally.read();
    let row = |name: AnyView, colour: String, frames: usize| {
        view! {
            <li>
                {name}
                <span class="figure">{text::number(frames)}</span>
                <i style:width=share(frames as f64 / tally.frames.max(1) as f64) style:background=colour></i>
            </li>
        }
    };
    let classes = project.classes.read();
    let named = classes.iter().zip(&tally.classes).take(limits::CLASSES);
    let rows = named.map(|(class, &frames)| row(class_chip(project, class), class_colour(project, class), frames));
    let unlabelled = view! { <span class="hint">{tr!("Unlabelled")}</span> }.into_any();
    let rest = (tally.unlabelled > 0).then(|| row(unlabelled, "var(--faint)".into(), tally.unlabelled));
    view! { <ul class="counts" aria-label=tr!("Frames in each class")>{rows.chain(rest).collect_view()}</ul> }
        .into_any()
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
pub fn behind(project: Project) -> AnyView {
    let behind =
        move || (!project.reading.is_busy()).then(|| project.behind()).filter(|behind| *behind != Default::default());
    maybe(behind, move |(readable, wanted)| {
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
