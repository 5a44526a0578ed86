//! Making a box: by dragging over a picture, or by typing its sides.

use emberlens_client::tr;
use emberlens_protocol::spot::Rectangle;
use leptos::prelude::*;
use web_sys::PointerEvent;

use super::{optional_number, outline, redraw};
use crate::browser;

/// In the video's pixels.
const MIN_SIDE: f32 = 2.0;
/// As a share of the picture's side.
pub const MIN_REGION_SIDE: f64 = 0.05;

/// A [`surface`] for marking the region to watch. A drag that is too small for one is ignored.
pub fn region_surface(area: Rectangle, draw: impl Fn(Rectangle) + 'static) -> AnyView {
    surface(area, move |bounds| {
        if f64::from((bounds.width / area.width).min(bounds.height / area.height)) >= MIN_REGION_SIDE {
            draw(bounds);
        }
    })
}

/// SVG that covers `area`, and reports each box that is dragged over it.
pub fn surface(area: Rectangle, draw: impl Fn(Rectangle) + 'static) -> AnyView {
    let (pressed, drag) = (StoredValue::new_local(None::<PointerEvent>), RwSignal::new(None::<[[f32; 2]; 2]>));
    let point = move |event: &PointerEvent| {
        let (across, down) = browser::pointer_in(&event_target(event), event);
        [area.x + across as f32 * area.width, area.y + down as f32 * area.height].map(f32::round)
    };
    let dragged = move || {
        let [from, to] = drag.get()?;
        let [width, height] = [0, 1].map(|axis| (from[axis] - to[axis]).abs());
        Some(Rectangle { x: from[0].min(to[0]), y: from[1].min(to[1]), width, height })
    };
    let press = move |event: PointerEvent| {
        browser::capture(&event);
        pressed.set_value(Some(event));
    };
    let on_drag = move |event: PointerEvent| {
        if let Some(pressed) = pressed.get_value() {
            drag.set(browser::has_dragged(&pressed, &event).then(|| [point(&pressed), point(&event)]));
        }
    };
    let release = move |_| {
        let bounds = untrack(dragged).filter(|bounds| bounds.width.min(bounds.height) >= MIN_SIDE);
        pressed.set_value(None);
        drag.set(None);
        bounds.into_iter().for_each(&draw);
    };
    let Rectangle { x, y, width, height } = area;
    view! {
        {redraw(move || dragged().map(|bounds| outline("drawn", bounds)).into_any())}
        <rect class="drawing" x=x y=y width=width height=height on:pointerdown=press on:pointermove=on_drag on:lostpointercapture=release />
    }
    .into_any()
}

/// The box that is set always lies inside `area`.
pub fn fields(area: Rectangle, bounds: Signal<Rectangle>, set: impl Fn(Rectangle) + Copy + 'static) -> AnyView {
    let field = move |label, side: fn(&mut Rectangle) -> &mut f32| {
        let change = move |value: Option<f64>| {
            let mut new = bounds.get_untracked();
            *side(&mut new) = value.unwrap_or(0.0).round() as f32;
            let (x, y) = (new.x.min(area.width - MIN_SIDE).max(0.0), new.y.min(area.height - MIN_SIDE).max(0.0));
            let [width, height] =
                [new.width.min(area.width - x), new.height.min(area.height - y)].map(|side| side.max(MIN_SIDE));
            set(Rectangle { x, y, width, height });
        };
        optional_number(
            label,
            "1",
            Signal::derive(move || Some(side(&mut bounds.get()).round().into())),
            Box::new(change),
        )
    };
    view! {
        <div class="sides">
            {field(tr!("Left"), |bounds| &mut bounds.x)}
            {field(tr!("Top"), |bounds| &mut bounds.y)}
            {field(tr!("Width"), |bounds| &mut bounds.width)}
            {field(tr!("Height"), |bounds| &mut bounds.height)}
        </div>
    }
    .into_any()
}
