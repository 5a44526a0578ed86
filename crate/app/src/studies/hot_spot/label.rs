//! The Label step: a box on each spot's first and last frame.

use emberlens_client::hot_spot::box_table;
use emberlens_client::tr;
use emberlens_protocol::spot::{KeyFrame, Rectangle, boxes_at};
use leptos::prelude::*;

use super::pane::{Picture, area, mask, pane};
use super::player::Player;
use super::{timeline, videos};
use crate::project::{Project, Step};
use crate::steps::skipped;
use crate::widgets::{boxes, button, button_when, choice, drop_zone, keyed, maybe, outline, redraw};
use crate::{browser, text};

#[derive(Clone, Copy)]
struct BoxEditor {
    project: Project,
    frame: RwSignal<u32>,
    /// The key frames of the video on show, in order.
    keys: Memo<Vec<KeyFrame>>,
    /// The spot that a new box belongs to.
    spot: RwSignal<String>,
}

impl BoxEditor {
    fn is_here(self, key: &KeyFrame) -> bool {
        key.frame == self.frame.get() && key.spot == *self.spot.read()
    }

    /// Puts this spot's box on this frame, or with `None` takes it off.
    fn set(self, bounds: Option<Rectangle>) {
        untrack(|| {
            self.project.edit_labels(&videos::shown_name(self.project), |labels| {
                labels.keys.retain(|key| !self.is_here(key));
                labels.keys.extend(bounds.map(|bounds| KeyFrame {
                    spot: self.spot.get(),
                    frame: self.frame.get(),
                    bounds,
                }));
            });
        });
    }

    /// The spots that have boxes, then an unused name for a new one.
    fn spots(self) -> Vec<(String, String)> {
        let mut names: Vec<String> = self.keys.read().iter().map(|key| key.spot.clone()).collect();
        names.dedup();
        let free = (1..).map(|number: u32| number.to_string()).find(|name| !names.contains(name));
        let known = names.iter().map(|name| (name.clone(), tr!("Spot {name}")));
        known.chain(free.map(|name| (name, tr!("A new spot").into()))).collect()
    }
}

pub fn screen(project: Project) -> AnyView {
    let keys = Memo::new(move |_| {
        let mut keys = videos::shown(project).map(|source| source.info.labels.keys).unwrap_or_default();
        keys.sort_by(|first, second| (&first.spot, first.frame).cmp(&(&second.spot, second.frame)));
        keys
    });
    let editor = BoxEditor { project, frame: RwSignal::new(0), keys, spot: RwSignal::default() };
    Effect::new(move || {
        let spots = editor.spots();
        if spots.iter().all(|spot| spot.0 != *editor.spot.read_untracked()) {
            editor.spot.set(spots[0].0.clone());
        }
    });
    browser::hot_keys(move |event| {
        match (event.key().to_lowercase().as_str(), browser::command(event)) {
            ("z", true) if !event.shift_key() => project.undo(),
            ("z" | "y", true) => project.redo(),
            ("delete", false) => editor.set(None),
            _ => return false,
        }
        true
    });
    let spots =
        move |spots| choice(tr!("Draw for"), spots, move || editor.spot.get(), move |spot| editor.spot.set(spot));
    let export = move || browser::download_table(&box_table(project.library.read_untracked().infos()), "labels.csv");
    let size =
        move || videos::shown(project).map(|source| [source.info.width, source.info.height].map(|side| side as f32));
    view! {
        <div class="bench shell">
            <aside>
                <div><h1>{tr!("Label")}</h1><p class="hint summary">{move || videos::summary(project)}</p></div>
                <p class="hint">
                    {tr!("Drag a rough box around a spot on the first frame where it glows, and another on the last. ")}
                    {tr!("The frames between are filled in. A video with no box counts as healthy.")}
                </p>
                {skipped(project)}
                <section><h2>{tr!("Key frames")}</h2>{keyed(move || keys.get(), move |keys| key_list(editor, keys))}</section>
                {maybe(size, move |[width, height]| box_here(editor, Rectangle { x: 0.0, y: 0.0, width, height }))}
                {drop_zone("small", tr!("Drop a table of boxes"), "file, spot, frame, x, y, width, height", move |files| project.add_files(files))}
                <div class="row onward">
                    {button("", tr!("Export labels"), export)}
                    <a class="button primary" href=project.address(Step::Train)>{tr!("Next: train")}</a>
                </div>
            </aside>
            <section class="stage">
                <div class="toolbar">
                    {videos::chooser(project)}
                    {keyed(move || editor.spots(), spots)}
                    <span class="spread"></span>
                    {button_when("", tr!("Undo"), move || !project.history.read().undo.is_empty(), move || project.undo())}
                    {button_when("", tr!("Redo"), move || !project.history.read().redo.is_empty(), move || project.redo())}
                </div>
                {videos::with_player(project, editor.frame, move |player| stage(editor, player))}
            </section>
        </div>
    }
    .into_any()
}

fn key_list(editor: BoxEditor, keys: Vec<KeyFrame>) -> AnyView {
    if keys.is_empty() {
        return view! { <p class="hint">{tr!("None in this video.")}</p> }.into_any();
    }
    let link = move |KeyFrame { spot, frame, .. }: KeyFrame| {
        button("quiet", text::number(frame as usize), move || {
            editor.spot.set(spot.clone());
            editor.frame.set(frame);
        })
    };
    let row = |keys: &[KeyFrame]| {
        let lack = (keys.len() == 1).then_some(tr!("needs its last frame"));
        view! { <li>{tr!("Spot {}", keys[0].spot)} ": " {keys.iter().cloned().map(link).collect_view()} <span class="hint">{lack}</span></li> }
    };
    view! { <ul class="key-frames">{keys.chunk_by(|first, next| first.spot == next.spot).map(row).collect_view()}</ul> }
        .into_any()
}

/// The way to make and change a box by keyboard.
fn box_here(editor: BoxEditor, video: Rectangle) -> AnyView {
    let here = Memo::new(move |_| editor.keys.read().iter().find(|key| editor.is_here(key)).map(|key| key.bounds));
    let add = move || {
        let (keys, spot, frame) = untrack(|| (editor.keys.get(), editor.spot.get(), editor.frame.get()));
        let nearest = keys.iter().filter(|key| key.spot == spot).min_by_key(|key| key.frame.abs_diff(frame));
        editor.set(Some(nearest.map_or(video.grown(-0.45 * video.width.min(video.height)), |key| key.bounds)));
    };
    let content = move |is_key| match is_key {
        false => button("", tr!("Add a box on this frame"), add),
        true => {
            let fields = boxes::fields(video, Signal::derive(move || here.get().unwrap_or_default()), move |bounds| {
                editor.set(Some(bounds))
            });
            (fields, button("", tr!("Remove this box"), move || editor.set(None))).into_any()
        }
    };
    view! { <section><h2>{tr!("This frame's box, in pixels")}</h2>{keyed(move || here.read().is_some(), content)}</section> }
        .into_any()
}

fn stage(editor: BoxEditor, player: Player) -> AnyView {
    let labelled = move |picture| {
        let outlines = redraw(move || {
            let (keys, frame) = (editor.keys.read(), editor.frame.get());
            let is_key = |spot: &str| keys.iter().any(|key| key.frame == frame && key.spot == spot);
            let shape = |(spot, bounds)| outline(if is_key(spot) { "drawn" } else { "marked" }, bounds);
            boxes_at(&keys, frame).into_iter().map(shape).collect::<Vec<_>>().into_any()
        });
        let surface = boxes::surface(area(player, picture), move |bounds| editor.set(Some(bounds)));
        pane(player, picture, ((picture == Picture::Raw).then(|| mask(player)), outlines, surface).into_any())
    };
    let spans = redraw(move || {
        let keys = editor.keys.read();
        let span = |keys: &[KeyFrame]| format!("M{} 0H{}V1H{0}z", keys[0].frame, keys[keys.len() - 1].frame + 1);
        let spans: String = keys.chunk_by(|first, next| first.spot == next.spot).map(span).collect();
        let ticks: String = keys.iter().map(|key| format!("M{}.5 0V1", key.frame)).collect();
        timeline::track(
            "spans",
            player.frames(),
            view! { <path class="labelled" d=spans /><path class="line" d=ticks /> }.into_any(),
        )
    });
    view! {
        <div class="panes">{labelled(Picture::Raw)} {labelled(Picture::Residual)}</div>
        {timeline::slice(player, spans)}
    }
    .into_any()
}
