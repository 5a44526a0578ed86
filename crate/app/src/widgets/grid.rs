//! A grid of thumbnails that holds elements only for the rows in view.

use std::collections::BTreeMap;

use emberlens_client::{Source, tr};
use emberlens_protocol::flame::Proposal;

use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::prelude::*;
use web_sys::{KeyboardEvent, MouseEvent, ResizeObserver};

use super::{DisplayFrame, Selection, class_chip, class_colour, frame, frame_location, redraw, share};
use crate::project::{FrameIndex, Project};
use crate::{browser, text};

const MIN_CELL_WIDTH: f64 = 180.0;
const CAPTION_HEIGHT: f64 = 34.0;

pub type Proposed = RwSignal<BTreeMap<FrameIndex, Proposal>>;

/// What a cell stands for.
#[derive(Clone, Copy, PartialEq)]
pub enum Caption {
    Frame,
    /// A frame, which shows its proposal while it has no label.
    FrameOr(Proposed),
    File,
}

#[derive(Clone, Copy, PartialEq)]
struct Layout {
    columns: usize,
    row_height: f64,
    rows_in_view: usize,
}

impl Layout {
    fn new((width, height): (f64, f64), aspect: f64) -> Self {
        let columns = (width / MIN_CELL_WIDTH).floor().max(1.0);
        let row_height = (width / columns / aspect.clamp(0.8, 2.5)).round() + CAPTION_HEIGHT;
        Self { columns: columns as usize, row_height, rows_in_view: (height / row_height).ceil() as usize }
    }

    fn top(self, index: usize) -> f64 {
        (index / self.columns) as f64 * self.row_height
    }

    fn across(self, columns: usize) -> String {
        share(columns as f64 / self.columns as f64)
    }
}

pub fn grid(project: Project, selection: Selection, caption: Caption) -> AnyView {
    let element = NodeRef::<Div>::new();
    let (size, scroll) = (measure(element), RwSignal::new(0.0));
    let layout = Memo::new(move |_| {
        let first = project.library.read().infos().next().map(|info| f64::from(info.width) / f64::from(info.height));
        Layout::new(size.get(), first.unwrap_or(1.5))
    });
    let in_view = Memo::new(move |_| {
        let Layout { columns, row_height, rows_in_view } = layout.get();
        let row = (scroll.get() / row_height) as usize;
        row.saturating_sub(1) * columns..((row + rows_in_view + 2) * columns).min(selection.listed.read().len())
    });
    let height = move || {
        let layout = layout.get();
        format!("{}px", layout.top(selection.listed.read().len() + layout.columns - 1))
    };
    // Keeps the cursor in view.
    let cursor_top = Memo::new(move |_| layout.get().top(selection.cursor.get()));
    Effect::new(move || {
        selection.cursor.track();
        let (top, Some(element)) = (cursor_top.get(), element.get()) else { return };
        let lowest = top + layout.get_untracked().row_height - f64::from(element.client_height());
        element.set_scroll_top(f64::from(element.scroll_top()).max(lowest).min(top) as i32);
    });
    let press = move |event: KeyboardEvent| {
        if untrack(|| handle_key(selection, layout.get(), &event)) {
            event.prevent_default();
        }
    };
    let active = move || Some(selection.cursor.get()).filter(|index| in_view.read().contains(index)).map(cell_id);
    let cell = move |index| cell(project, selection, layout, caption, index);
    view! {
        <div
            node_ref=element
            class="grid"
            role="listbox"
            tabindex="0"
            aria-label=if caption == Caption::File { tr!("Files") } else { tr!("Frames") }
            aria-multiselectable="true"
            aria-activedescendant=active
            on:scroll=move |event| _ = scroll.try_set(event_target::<web_sys::Element>(&event).scroll_top().into())
            on:keydown=press
        >
            <div style:height=height>
                <For each=move || in_view.get() key=|index| *index children=cell />
            </div>
        </div>
    }
    .into_any()
}

fn cell_id(index: usize) -> String {
    format!("cell-{index}")
}

/// The inner width and height of an element.
fn measure(element: NodeRef<Div>) -> Memo<(f64, f64)> {
    let resized = Trigger::new();
    Effect::new(move |_| {
        // A frame later, since a resize that changed the layout at once would be reported as a loop.
        let notify = Closure::<dyn Fn()>::new(move || request_animation_frame(move || resized.notify()));
        let observer = ResizeObserver::new(notify.into_js_value().unchecked_ref()).ok()?;
        observer.observe(&element.get()?.into());
        on_cleanup(move || observer.disconnect());
        Some(())
    });
    Memo::new(move |_| {
        resized.track();
        element.get().map_or((0.0, 0.0), |element| (element.client_width().into(), element.client_height().into()))
    })
}

/// Returns whether the key was the grid's.
fn handle_key(selection: Selection, layout: Layout, event: &KeyboardEvent) -> bool {
    let (cursor, last) = (selection.cursor.get(), selection.listed.read().len().saturating_sub(1));
    let page = layout.columns * layout.rows_in_view.saturating_sub(1).max(1);
    let target = match (event.key().as_str(), browser::arrow(event)) {
        (_, Some(_)) if selection.count() == 0 && !browser::command(event) => cursor,
        (_, Some((right, down))) => cursor.saturating_add_signed(right + down * layout.columns as isize),
        ("PageDown", _) => cursor + page,
        ("PageUp", _) => cursor.saturating_sub(page),
        ("Home", _) => 0,
        ("End", _) => last,
        (key, _) => {
            match key {
                " " => selection.pick(cursor, false, true),
                "a" if browser::command(event) => selection.select_all(),
                "Escape" => selection.clear(),
                _ => return false,
            }
            return true;
        }
    };
    if browser::command(event) && !event.shift_key() {
        selection.cursor.set(target.min(last));
    } else {
        selection.pick(target.min(last), event.shift_key(), false);
    }
    true
}

fn cell(project: Project, selection: Selection, layout: Memo<Layout>, caption: Caption, index: usize) -> AnyView {
    let at = Memo::new(move |_| selection.at(index));
    // Cutting a thumbnail from its pack waits on the browser's main process, so other files' arrival must not cause it.
    let pack = Memo::new(move |_| Some(project.library.read().source_of(at.get()?)?.pack.clone()));
    let display_frame = Memo::new(move |_| {
        pack.track();
        DisplayFrame::of(&project.library.read_untracked(), at.get()?)
    });
    let read = move |value: fn(&Source, usize) -> Option<String>| {
        let at = at.get()?;
        value(project.library.read().source_of(at)?, at.frame)
    };
    let label = Memo::new(move |_| {
        project.labelled.track();
        read(|source, frame| source.info.label_of(frame).map(String::from)).filter(|_| caption != Caption::File)
    });
    let proposal = Memo::new(move |_| {
        let Caption::FrameOr(proposed) = caption else { return None };
        proposed.read().get(&at.get()?).filter(|_| label.read().is_none()).cloned()
    });
    let class = move || label.get().or_else(|| Some(proposal.get()?.label));
    let certainty = move || {
        let certainty = text::percent(proposal.get()?.certainty.min(0.99).into());
        Some(
            view! { <span class="certainty" aria-label=tr!("proposed, {certainty} sure")>{format!("{certainty}?")}</span> },
        )
    };
    let full_name = move || match caption {
        Caption::File => read(|source, _| Some(source.info.name.clone())),
        _ => read(|source, frame| Some(frame_location(source, frame))),
    };
    // A recording is named at its first frame, and from then on its times are enough.
    let short_name = move || {
        read(|source, frame| match frame {
            0 => Some(text::file_name(&source.info.name).into()),
            _ => Some(text::clock(source.info.frames[frame].time)),
        })
    };
    let selected = move || at.get().is_some_and(|at| selection.chosen.read().contains(&at)).to_string();
    let colour = move || class().map_or("transparent".into(), |class| class_colour(project, &class));
    let pick = move |event: MouseEvent| selection.pick(index, event.shift_key(), event.ctrl_key() || event.meta_key());
    let caption = view! {
        <div class="caption" class:proposed=move || proposal.read().is_some() style:border-color=colour>
            <span class="where">{short_name}</span>
            {redraw(move || (class().map(|class| class_chip(project, &class)), certainty()).into_any())}
        </div>
    };
    view! {
        <div
            class="cell"
            class:cursor=move || selection.cursor.get() == index
            id=cell_id(index)
            role="option"
            aria-selected=selected
            title=full_name
            style:top=move || format!("{}px", layout.get().top(index))
            style:left=move || layout.get().across(index % layout.get().columns)
            style:width=move || layout.get().across(1)
            style:height=move || format!("{}px", layout.get().row_height)
            on:click=pick
        >
            {frame(display_frame, ().into_any())}
            {caption.into_any()}
        </div>
    }
    .into_any()
}
