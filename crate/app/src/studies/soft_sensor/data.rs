//! The Data step: pictures, tables or both.

use emberlens_client::tr;
use emberlens_protocol::Crop;
use leptos::prelude::*;

use super::has_pictures;
use crate::frames::crop::{self, inset};
use crate::frames::{interval, removal, resampling_notice};
use crate::project::{Project, Step};
use crate::steps::{skipped, study_choice, without_files};
use crate::tables::{file_list, preview};
use crate::text;
use crate::widgets::{Caption, Selection, drop_zone, grid, keyed, segments, show};

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Pictures,
    Crop,
    Tables,
}

pub fn screen(project: Project) -> AnyView {
    let hint = tr!("Pictures need a table with a file column and their readings, or a log with times.");
    keyed(
        move || (has_pictures(project), !project.tables.read().is_empty()),
        move |(pictures, tables)| {
            if pictures || tables {
                with_files(project, pictures, tables)
            } else {
                without_files(project, tr!("Drop a process log, flame pictures, or both"), hint)
            }
        },
    )
}

fn with_files(project: Project, pictures: bool, tables: bool) -> AnyView {
    let (mode, table) = (RwSignal::new(if pictures { Mode::Pictures } else { Mode::Tables }), RwSignal::new(0));
    let selection = Selection::new(project, move || project.library.read().frames().collect());
    let content = move |shown| match shown {
        Mode::Pictures => grid(project, selection, Caption::Frame),
        Mode::Crop => crop::editor(project, selection),
        Mode::Tables => preview(project, table),
    };
    let summary = move || {
        let (stats, tables) = (project.stats.read(), text::count(project.tables.read().len(), tr!("table|tables")));
        tr!(
            "{} from {}, and {tables}",
            text::count(stats.frames, tr!("frame|frames")),
            text::count(stats.files, tr!("file|files"))
        )
    };
    let toolbar = pictures.then(|| {
        let mut modes = vec![(Mode::Pictures, tr!("Frames")), (Mode::Crop, tr!("Crop region"))];
        modes.extend(tables.then_some((Mode::Tables, tr!("Tables"))));
        view! {
            <div class="toolbar">
                {segments(tr!("View"), modes, mode.into(), move |new| mode.set(new))}
                {show(move || mode.get() == Mode::Pictures, move || removal(project, selection))}
            </div>
        }
    });
    // Every picture draws the crop from this.
    let margins = move || inset(project.sampling.get().map_or(Crop::WHOLE, |sampling| sampling.crop));
    let hint = if tables {
        tr!("More days, or pictures to join to a log")
    } else {
        tr!("A table of readings, or a log with times")
    };
    view! {
        <div class="bench" style=("--crop", margins)>
            <aside>
                <div><h1>{tr!("Data")}</h1>{pictures.then(|| view! { <p class="hint summary">{summary}</p> })}</div>
                {study_choice(project)}
                {resampling_notice(project)}
                {skipped(project)}
                {drop_zone("small", tr!("Drop more files"), hint, move |files| project.add_files(files))}
                {show(move || project.stats.read().videos > 0, move || interval(project))}
                {show(move || mode.get() == Mode::Tables, move || file_list(project, table))}
                <a class="button primary onward" href=project.address(Step::Label)>{tr!("Next: choose the target")}</a>
            </aside>
            <section class="stage">{toolbar} {keyed(move || mode.get(), content)}</section>
        </div>
    }
    .into_any()
}
