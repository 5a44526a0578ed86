//! Choosing the part of the picture that the models see.

use emberlens_client::tr;
use emberlens_protocol::Crop;
use leptos::prelude::*;
use web_sys::{KeyboardEvent, PointerEvent};

use crate::project::Project;
use crate::widgets::{DisplayFrame, Selection, button_when, key_hint, share, sharp_frame};
use crate::{browser, text};

const MIN_SIDE: f64 = 0.05;
const KEY_STEP: f64 = 0.01;
/// How near to a corner a drag must begin to resize from it.
const GRAB_RADIUS: f64 = 0.04;

type Point = (f64, f64);

#[derive(Clone, Copy, Debug, PartialEq)]
enum Drag {
    /// Stretches the region from a corner that stays put.
    From(Point),
    /// Moves the region, held at this offset from its top left.
    Holding(Point),
}

impl Drag {
    fn begin(crop: Crop, (x, y): Point) -> Self {
        let (right, bottom) = (crop.x + crop.width, crop.y + crop.height);
        let opposite = |at: f64, low: f64, high: f64| {
            let (near, far) = if at - low < high - at { (low, high) } else { (high, low) };
            ((at - near).abs() < GRAB_RADIUS).then_some(far)
        };
        let inside = crop != Crop::WHOLE && (crop.x..right).contains(&x) && (crop.y..bottom).contains(&y);
        match opposite(x, crop.x, right).zip(opposite(y, crop.y, bottom)) {
            Some(corner) => Self::From(corner),
            None if inside => Self::Holding((x - crop.x, y - crop.y)),
            None => Self::From((x, y)),
        }
    }

    fn to(self, crop: Crop, (x, y): Point) -> Crop {
        fitted(match self {
            Self::From(from) => {
                Crop { x: x.min(from.0), y: y.min(from.1), width: (x - from.0).abs(), height: (y - from.1).abs() }
            }
            Self::Holding(offset) => Crop { x: x - offset.0, y: y - offset.1, ..crop },
        })
    }
}

/// The nearest region that is large enough and lies inside the picture.
fn fitted(crop: Crop) -> Crop {
    let (width, height) = (crop.width.clamp(MIN_SIDE, 1.0), crop.height.clamp(MIN_SIDE, 1.0));
    Crop { x: crop.x.clamp(0.0, 1.0 - width), y: crop.y.clamp(0.0, 1.0 - height), width, height }
}

/// A crop as a value of the CSS property `inset`.
pub fn inset(crop: Crop) -> String {
    [crop.y, 1.0 - crop.x - crop.width, 1.0 - crop.y - crop.height, crop.x].map(share).join(" ")
}

/// Shows the frame at the selection's cursor.
pub fn editor(project: Project, selection: Selection) -> AnyView {
    let applied = move || project.sampling.get().map_or(Crop::WHOLE, |sampling| sampling.crop);
    let crop = RwSignal::new(untrack(applied));
    let display_frame =
        Memo::new(move |_| DisplayFrame::of(&project.library.read(), selection.at(selection.cursor.get())?));
    let description = move || text::region(crop.get());
    let apply = move || project.crop(crop.get_untracked());
    // Going on to another view or step must not discard what was drawn.
    on_cleanup(apply);
    view! {
        <div class="viewer" style=("--crop", move || inset(crop.get()))>{sharp_frame(display_frame, surface(crop))}</div>
        <div class="toolbar">
            <label class="field">
                <span>{tr!("Check on another frame")}</span>
                <input
                    type="range"
                    max=move || selection.listed.read().len().saturating_sub(1)
                    prop:value=selection.cursor
                    on:input=move |event| selection.cursor.set(event_target_value(&event).parse().unwrap_or(0))
                />
            </label>
            <span class="hint spread end" aria-live="polite">{description}</span>
            {button_when("", tr!("Whole picture"), move || crop.get() != Crop::WHOLE, move || crop.set(Crop::WHOLE))}
            {button_when("", tr!("Revert"), move || crop.get() != applied(), move || crop.set(untrack(applied)))}
            {button_when("primary", tr!("Apply crop"), move || crop.get() != applied(), apply)}
        </div>
        <div id="crop-help">{key_hint(tr!("Drag over the part that the model should see, leaving out clocks and captions. Arrow keys move the region, and with [Shift] resize it."))}</div>
    }
    .into_any()
}

fn surface(crop: RwSignal<Crop>) -> AnyView {
    let drag = StoredValue::new(None::<Drag>);
    // Until the pointer has moved further than a slip of the hand.
    let pressed = StoredValue::new_local(None::<PointerEvent>);
    let point = |event: &PointerEvent| browser::pointer_in(&event_target(event), event);
    let press = move |event: PointerEvent| {
        browser::capture(&event);
        drag.set_value(Some(Drag::begin(crop.get_untracked(), point(&event))));
        pressed.set_value(Some(event));
    };
    let on_drag = move |event: PointerEvent| {
        pressed.write_value().take_if(|pressed| browser::has_dragged(pressed, &event));
        if let Some(drag) = drag.get_value().filter(|_| pressed.read_value().is_none()) {
            crop.update(|crop| *crop = drag.to(*crop, point(&event)));
        }
    };
    let handle_key = move |event: KeyboardEvent| {
        let Some((right, down)) = browser::arrow(&event) else { return };
        event.prevent_default();
        let (right, down, old) = (right as f64 * KEY_STEP, down as f64 * KEY_STEP, crop.get_untracked());
        crop.set(fitted(match event.shift_key() {
            true => Crop { width: old.width + right, height: old.height + down, ..old },
            false => Crop { x: old.x + right, y: old.y + down, ..old },
        }));
    };
    view! {
        <div
            class="crop-surface"
            role="application"
            aria-label=tr!("Crop region")
            aria-describedby="crop-help"
            tabindex="0"
            on:pointerdown=press
            on:pointermove=on_drag
            on:lostpointercapture=move |_| drag.set_value(None)
            on:keydown=handle_key
        >
            <div class="region"><i></i><i></i><i></i><i></i></div>
        </div>
    }
    .into_any()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drag_draws_moves_or_resizes_and_stays_inside() {
        let drag = |crop, from, to| Drag::begin(crop, from).to(crop, to);
        let drawn = drag(Crop::WHOLE, (0.75, 0.5), (0.25, 0.25));
        assert_eq!(drawn, Crop { x: 0.25, y: 0.25, width: 0.5, height: 0.25 });
        assert_eq!(drag(drawn, (0.5, 0.375), (1.0, 0.375)), Crop { x: 0.5, ..drawn });
        assert_eq!(drag(drawn, (0.76, 0.49), (1.0, 1.0)), Crop { width: 0.75, height: 0.75, ..drawn });
    }
}
