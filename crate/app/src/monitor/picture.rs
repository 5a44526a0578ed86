//! The live picture, with what the model found drawn over it.

use emberlens_client::tr;
use emberlens_protocol::Crop;
use emberlens_protocol::live::Finding;
use emberlens_protocol::spot::Rectangle;
use leptos::prelude::*;

use super::Monitor;
use crate::widgets::boxes::region_surface;
use crate::widgets::{findings, maybe, outline, redraw, show};

pub fn picture(monitor: Monitor) -> AnyView {
    let holder = NodeRef::<leptos::html::Div>::new();
    Effect::new(move || {
        let Some(holder) = holder.get() else { return };
        holder.set_text_content(None);
        if let Some(video) = monitor.session.read().as_ref().map(|session| session.video()) {
            drop(holder.append_child(&video));
        }
    });
    let size = move || monitor.reading.read().as_ref().map(|reading| reading.size);
    let invitation = move || {
        view! { <p>{tr!("Choose a camera or capture card, a window such as the plant’s own viewer, or a video file. The picture stays on this computer.")}</p> }
            .into_any()
    };
    view! {
        <div class="viewer" role="img" aria-label=tr!("Live picture")>
            <div class="feed" node_ref=holder></div>
            {maybe(size, move |size| overlay(monitor, size))}
            {show(move || monitor.session.read().is_none(), invitation)}
        </div>
    }
    .into_any()
}

fn overlay(monitor: Monitor, size @ [width, height]: [u32; 2]) -> AnyView {
    let whole = Rectangle::of_crop(Crop::WHOLE, size);
    let marks =
        Memo::new(move |_| monitor.reading.read().as_ref().map(|reading| (reading.watched, reading.doubted.clone())));
    let shell = Memo::new(move |_| match &*monitor.outcome.read() {
        Some(Ok(Finding::Shell(shell))) => Some((shell.cells, shell.heat.clone(), shell.spots.clone())),
        _ => None,
    });
    let drawn = move || {
        let (watched, doubted) = marks.get().unwrap_or_default();
        let outlines = Vec::from_iter(doubted.into_iter().map(|patch| outline("marked", patch.grown(4.0))));
        let found = shell.get().map(|(cells, heat, spots)| findings(watched, cells, heat, spots));
        (outline("marked watched", watched), outlines, found).into_any()
    };
    let marking = move || {
        let area = move || outline("drawn", Rectangle::of_crop(monitor.area.get(), size));
        (redraw(area), region_surface(whole, move |bounds| monitor.set_area(bounds.to_crop(size)))).into_any()
    };
    view! {
        <div class="fit">
            <div class="shot" style=("--aspect", (whole.width / whole.height).to_string())>
                <svg viewBox=format!("0 0 {width} {height}") preserveAspectRatio="none">
                    {redraw(drawn)} {show(move || monitor.is_marking.get(), marking)}
                </svg>
            </div>
        </div>
    }
    .into_any()
}
