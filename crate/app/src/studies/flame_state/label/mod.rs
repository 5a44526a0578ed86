//! The Label step: classes, and two ways to apply them.

mod classes;
mod frames;
mod guides;
mod player;
mod proposals;
mod timeline;

use emberlens_client::flame_state::label_table;
use emberlens_client::tr;
use leptos::prelude::*;

use crate::project::{Project, Step};
use crate::widgets::{DisplayFrame, button, button_when, keyed, segments, sharp_frame, show};
use crate::{browser, text};
use frames::Frames;
use player::Player;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Frames,
    Timeline,
}

pub fn screen(project: Project) -> AnyView {
    // One recording is labelled as it plays; many clips or images are quicker in the grid.
    let one_recording = project.stats.with_untracked(|stats| (stats.files, stats.videos) == (1, 1));
    let mode = RwSignal::new(if one_recording { Mode::Timeline } else { Mode::Frames });
    let (frames, player) = (Frames::new(project), Player::new(project));
    let (selection, renaming) = (frames.selection, RwSignal::new(false));
    let assign = Callback::new(move |label: Option<String>| match mode.get_untracked() {
        Mode::Timeline => player.assign(label),
        Mode::Frames => frames.assign(label.as_deref()),
    });
    let undo = move |redo: bool| {
        player.put_brush_down();
        if redo { project.redo() } else { project.undo() }
    };
    browser::hot_keys(move |event| {
        match (event.key().to_lowercase().as_str(), browser::command(event)) {
            ("z", true) => undo(event.shift_key()),
            ("y", true) => undo(true),
            ("a", true) if mode.get_untracked() == Mode::Frames => selection.select_all(),
            // Elsewhere, Enter presses whatever has the focus.
            ("enter", false) if browser::targets(event, ".grid") => frames.accept_selected(),
            // A digit that is meant for a name must never relabel the selection.
            (_, false) if !event.repeat() && !renaming.get_untracked() => {
                return classes::for_key(project, event).map(|label| assign.run(label)).is_some();
            }
            _ => return false,
        }
        true
    });
    let switch = move |new| {
        player.put_brush_down();
        player.pause();
        if let Some(at) = selection.chosen.read_untracked().first().filter(|_| new == Mode::Timeline) {
            player.open_at(*at);
        }
        mode.set(new);
    };
    let modes = move || {
        segments(
            tr!("View"),
            vec![(Mode::Frames, tr!("Frames")), (Mode::Timeline, tr!("Timeline"))],
            mode.into(),
            switch,
        )
    };
    let can_assign = Signal::derive(move || mode.get() == Mode::Timeline || selection.count() > 0);
    let export = move || {
        let table = label_table(project.library.read_untracked().infos());
        browser::download_table(&table, &tr!("{} labels.csv", project.name.get_untracked()));
    };
    let preview = move || {
        let display_frame = Memo::new(move |_| {
            DisplayFrame::of(&project.library.read(), selection.at(selection.cursor.get()).unwrap_or_default())
        });
        view! { <div class="viewer preview">{sharp_frame(display_frame, guides::handles(project))}</div> }.into_any()
    };
    let summary = move || {
        let stats = project.stats.read();
        tr!(
            "{} of {} labelled",
            text::number(stats.frames - stats.unlabelled),
            text::count(stats.frames, tr!("frame|frames"))
        )
    };
    let tools = move |mode| match mode {
        Mode::Frames => frames.tools(),
        Mode::Timeline => timeline::recordings(project, player),
    };
    let content = move |mode| match mode {
        Mode::Frames => frames.view(),
        Mode::Timeline => timeline::view(project, player),
    };
    view! {
        <div class="bench">
            <aside>
                <div>
                    <h1>{tr!("Label")}</h1>
                    <p class="hint summary">{summary}</p>
                </div>
                {classes::panel(project, renaming, assign, can_assign)}
                <section>
                    <h2>{tr!("Guide lines")}</h2>
                    {guides::direction(project)}
                    {show(move || mode.get() == Mode::Frames, preview)}
                </section>
                <div class="row onward">
                    {button("", tr!("Export labels"), export)}
                    <a class="button primary" href=project.address(Step::Train)>{tr!("Next: train")}</a>
                </div>
            </aside>
            <section class="stage">
                <div class="toolbar">
                    {show(move || project.stats.read().videos > 0, modes)}
                    {keyed(move || mode.get(), tools)}
                    {button_when("", tr!("Undo"), move || !project.history.read().undo.is_empty(), move || undo(false))}
                    {button_when("", tr!("Redo"), move || !project.history.read().redo.is_empty(), move || undo(true))}
                </div>
                {keyed(move || mode.get(), content)}
            </section>
        </div>
    }
    .into_any()
}
