//! The Data step: what has been dropped, and how it becomes frames.

use emberlens_client::tr;
use emberlens_protocol::limits;
use leptos::prelude::*;

use crate::frames::{crop, interval, removal, resampling_notice};
use crate::project::{Project, Step};
use crate::steps::{skipped, study_choice, without_files};
use crate::text;
use crate::widgets::{
    Caption, Selection, class_chip, class_colour, drop_zone, grid, keyed, redraw, segments, share, show,
};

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
        move || project.stats.read().files > 0,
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
        let stats = project.stats.read();
        let video = (stats.videos > 0).then(|| tr!(", {} of video", text::duration(stats.seconds)));
        tr!(
            "{} from {}{}",
            text::count(stats.frames, tr!("frame|frames")),
            text::count(stats.files, tr!("file|files")),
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
                {resampling_notice(project)}
                {skipped(project)}
                {drop_zone("small", tr!("Drop more files"), tr!("Video, images, a ZIP or a label table"), add)}
                {show(move || project.stats.read().videos > 0, move || interval(project))}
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

fn class_counts(project: Project) -> AnyView {
    let stats = project.stats.read();
    let row = |name: AnyView, colour: String, frames: usize| {
        view! {
            <li>
                {name}
                <span class="figure">{text::number(frames)}</span>
                <i style:width=share(frames as f64 / stats.frames.max(1) as f64) style:background=colour></i>
            </li>
        }
    };
    let classes = project.classes.read();
    let named = classes.iter().zip(&stats.classes).take(limits::CLASSES);
    let rows = named.map(|(class, &frames)| row(class_chip(project, class), class_colour(project, class), frames));
    let unlabelled = view! { <span class="hint">{tr!("Unlabelled")}</span> }.into_any();
    let rest = (stats.unlabelled > 0).then(|| row(unlabelled, "var(--faint)".into(), stats.unlabelled));
    view! { <ul class="counts" aria-label=tr!("Frames in each class")>{rows.chain(rest).collect_view()}</ul> }
        .into_any()
}
