//! The two guide lines that the combustion line is judged against.

use emberlens_client::tr;
use leptos::prelude::*;
use web_sys::{KeyboardEvent, PointerEvent};

use crate::browser;
use crate::project::{Direction, Project};
use crate::widgets::{segments, share, show};

const KEY_STEP: f64 = 0.01;

pub fn direction(project: Project) -> AnyView {
    let options = Direction::ALL.into_iter().zip([tr!("Off"), tr!("Horizontal"), tr!("Vertical")]).collect();
    let chosen = Signal::derive(move || project.guides.get().direction);
    segments(tr!("Guide lines"), options, chosen, move |direction| project.guides.write().direction = direction)
}

/// Lies over a picture, whose style draws the lines themselves.
pub fn handles(project: Project) -> AnyView {
    show(
        move || project.guides.get().direction != Direction::Hidden,
        move || (handle(project, 0, tr!("First guide line")), handle(project, 1, tr!("Second guide line"))).into_any(),
    )
}

fn handle(project: Project, number: usize, name: &'static str) -> AnyView {
    let guides = project.guides;
    let horizontal = move || guides.get().direction == Direction::Horizontal;
    let position = move || guides.get().positions[number];
    let set = move |position: f64| guides.write().positions[number] = position.clamp(0.0, 1.0);
    let on_drag = move |event: PointerEvent| {
        let handle: web_sys::Element = event_target(&event);
        if let Some(picture) = handle.parent_element().filter(|_| handle.has_pointer_capture(event.pointer_id())) {
            let (x, y) = browser::pointer_in(&picture, &event);
            set(if untrack(horizontal) { y } else { x });
        }
    };
    let handle_key = move |event: KeyboardEvent| {
        if let Some((right, down)) = browser::arrow(&event) {
            event.prevent_default();
            set(untrack(position) + (right + down) as f64 * KEY_STEP);
        }
    };
    view! {
        <div
            class="guide"
            role="slider"
            tabindex="0"
            aria-label=name
            aria-orientation=move || if horizontal() { "vertical" } else { "horizontal" }
            aria-valuenow=move || (100.0 * position()).round()
            style=("--at", move || share(position()))
            on:pointerdown=|event| browser::capture(&event)
            on:pointermove=on_drag
            on:keydown=handle_key
        ></div>
    }
    .into_any()
}
