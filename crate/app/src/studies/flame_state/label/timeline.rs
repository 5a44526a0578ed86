//! A recording above its timeline, where stretches are dragged out or painted during playback.

use emberlens_client::tr;
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::{KeyboardEvent, PointerEvent};

use super::guides;
use super::player::Player;
use crate::browser::{self, ObjectUrl};
use crate::project::Project;
use crate::text;
use crate::widgets::{
    DisplayFrame, Stretch, band, button, button_when, choice, class_chip, frame, key_hint, keyed, maybe, redraw, share,
    time_axis,
};

const MAX_ZOOM: f64 = 64.0;
/// A press that strays fewer pixels than this is a click.
const DRAG_PIXELS: i32 = 4;

pub fn recordings(project: Project, player: Player) -> AnyView {
    let names = move || {
        let library = project.library.read();
        library.infos().filter(|info| info.duration.is_some()).map(|info| info.name.clone()).collect::<Vec<_>>()
    };
    let list = keyed(names, move |names| {
        let options = names.into_iter().map(|name| (name.clone(), name)).collect();
        choice(tr!("Recording"), options, move || player.name.get(), move |name| player.open(name))
    });
    let next = move || names().into_iter().skip_while(|name| *name != *player.name.read()).nth(1);
    let open_next = move || untrack(next).map_or((), |name| player.open(name));
    view! {
        {list}
        {button_when("", tr!("Next recording"), move || next().is_some(), open_next)}
        <span class="spread"></span>
    }
    .into_any()
}

pub fn view(project: Project, player: Player) -> AnyView {
    let at = Memo::new(move |_| project.library.read().frame_at(&player.name.read(), player.time.get()));
    let display_frame = Memo::new(move |_| DisplayFrame::of(&project.library.read(), at.get()?));
    let zoom = RwSignal::new(1.0);
    browser::hot_keys(move |event| {
        !browser::targets(event, "select") && untrack(|| handle_key(project, player, event))
    });
    let speeds = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 60.0, 300.0].map(|speed| (speed, format!("{speed}×"))).to_vec();
    let set_speed = move |speed| {
        player.speed.set(speed);
        player.synchronise();
    };
    let clock = move || format!("{} / {}", text::clock(player.time.get()), text::clock(player.duration.get()));
    let zoom_out = button_when("", tr!("Zoom out"), move || zoom.get() > 1.0, move || *zoom.write() /= 2.0);
    let zoom_in = button_when("", tr!("Zoom in"), move || zoom.get() < MAX_ZOOM, move || *zoom.write() *= 2.0);
    view! {
        <div class="viewer">{frame(display_frame, (video(project, player), guides::handles(project)).into_any())}</div>
        <div class="toolbar">
            <button type="button" class="play" on:click=move |_| player.toggle()>
                {move || if player.playing.get() { tr!("Pause") } else { tr!("Play") }}
            </button>
            <span class="figure">{clock}</span>
            {choice(tr!("Speed"), speeds, move || player.speed.get(), set_speed)}
            <span class="spread doing" role="status">{redraw(move || doing(project, player))}</span>
            {button("", tr!("Select all"), move || player.select_all())}
            {zoom_out}
            {zoom_in}
        </div>
        {track(project, player, zoom)}
        {key_hint(tr!("Drag a stretch and press its class's number, or press [Space] to play and a number to paint as it goes. [←] [→] step, and with [Shift] select."))}
    }
    .into_any()
}

/// Covers the thumbnails once the browser has shown that it can play the file.
fn video(project: Project, player: Player) -> AnyView {
    let original = move || project.library.read().by_name(&player.name.read())?.original.clone();
    maybe(original, move |file| {
        let address = StoredValue::new(ObjectUrl::new(&file));
        on_cleanup(move || _ = player.video_works.try_set(false));
        // An element that has left the page may still finish loading.
        let settle = move |works| {
            if !address.is_disposed() {
                player.video_works.set(works);
                player.synchronise();
            }
        };
        view! {
            <video
                node_ref=player.video
                class="sharp"
                class:ready=move || player.shows_video()
                src=address.read_value().0.clone()
                preload="auto"
                playsinline
                aria-hidden="true"
                on:loadeddata=move |event| settle(browser::has_picture(&event))
                on:error=move |_| settle(false)
            ></video>
        }
        .into_any()
    })
}

fn doing(project: Project, player: Player) -> AnyView {
    match (player.selected(), player.brush.get(), player.playing.get()) {
        (Some((start, end)), ..) => tr!("{} to {} selected", text::clock(start), text::clock(end)).into_any(),
        (None, Some(Some(class)), true) => (tr!("Painting "), class_chip(project, &class)).into_any(),
        (None, Some(Some(class)), false) => (tr!("Play to paint "), class_chip(project, &class)).into_any(),
        (None, Some(None), true) => tr!("Erasing").into_any(),
        (None, Some(None), false) => tr!("Play to erase").into_any(),
        (None, None, _) => ().into_any(),
    }
}

/// Returns whether the key was the timeline's.
fn handle_key(project: Project, player: Player, event: &KeyboardEvent) -> bool {
    let (time, duration) = (player.time.get(), player.duration.get());
    let step = project.sampling.get().map_or(1.0, |sampling| sampling.interval);
    let target = match event.key().as_str() {
        "ArrowLeft" => time - step,
        "ArrowRight" => time + step,
        "PageUp" => time - duration / 10.0,
        "PageDown" => time + duration / 10.0,
        "Home" => 0.0,
        "End" => duration,
        key => {
            match key {
                // On a button, Space already presses it.
                " " if !browser::targets(event, "button") => player.toggle(),
                "k" if !browser::command(event) => player.toggle(),
                "a" if browser::command(event) => player.select_all(),
                "Escape" => {
                    player.put_brush_down();
                    player.range.set(None);
                }
                _ => return false,
            }
            return true;
        }
    };
    if event.shift_key() {
        player.extend_to(target);
    } else {
        player.range.set(None);
        player.seek(target);
    }
    true
}

fn track(project: Project, player: Player, zoom: RwSignal<f64>) -> AnyView {
    let (window, surface) = (NodeRef::<Div>::new(), NodeRef::<Div>::new());
    let pressed_at = StoredValue::new(None::<(i32, f64)>);
    let along = move |time: f64| share(time / player.duration.get());
    let time_under = move |event: &PointerEvent| {
        browser::pointer_in(&event_target(event), event).0 * player.duration.get_untracked()
    };
    let press = move |event: PointerEvent| {
        browser::capture(&event);
        pressed_at.set_value(Some((event.client_x(), time_under(&event))));
        player.range.set(None);
        player.seek(time_under(&event));
    };
    let on_drag = move |event: PointerEvent| {
        let Some((start, time)) = pressed_at.get_value() else { return };
        if player.range.read_untracked().is_some() || (event.client_x() - start).abs() >= DRAG_PIXELS {
            player.range.set(Some((time, time)));
            player.extend_to(time_under(&event));
        }
    };
    // Keeps the playhead in view.
    Effect::new(move |_| {
        let window = window.get()?;
        let width = f64::from(window.client_width());
        let playhead = width * zoom.get() * player.time.get() / player.duration.get();
        let left = f64::from(window.scroll_left());
        (!(left..left + width).contains(&playhead)).then(|| window.set_scroll_left((playhead - width / 4.0) as i32))
    });
    // So that Space plays, rather than pressing again whatever was last clicked.
    let focus = move || surface.get().map(|surface| surface.focus());
    Effect::new(move |_| focus());
    browser::listen("click", move |event: &web_sys::MouseEvent| {
        let by_pointer = event.detail() > 0;
        if by_pointer && browser::targets(event, "button, button *") {
            untrack(focus);
        }
    });
    let labels = move || {
        project.labelled.track();
        let (library, duration) = (project.library.read(), player.duration.get());
        let spans = library.by_name(&player.name.read()).map_or(&[][..], |source| &source.info.labels.spans);
        let stretches = spans.iter().map(|span| Stretch {
            start: span.start / duration,
            end: span.end / duration,
            class: &span.label,
        });
        band(project, &stretches.collect::<Vec<_>>())
    };
    let spoken = move || {
        project.labelled.track();
        let (library, time) = (project.library.read(), player.time.get());
        let label = library.by_name(&player.name.read()).and_then(|source| source.info.labels.at(time));
        format!("{}, {}", text::clock(time), label.unwrap_or(tr!("no label")))
    };
    let selection = move || {
        let Some((start, end)) = player.selected() else { return ().into_any() };
        view! { <div class="selected" style:left=along(start) style:width=along(end - start)></div> }.into_any()
    };
    view! {
        <div node_ref=window class="timeline">
            <div style:width=move || share(zoom.get())>
                <div
                    node_ref=surface
                    class="surface"
                    role="slider"
                    tabindex="0"
                    aria-label=tr!("Timeline")
                    aria-valuemax=player.duration
                    aria-valuenow=move || format!("{:.1}", player.time.get())
                    aria-valuetext=spoken
                    on:pointerdown=press
                    on:pointermove=on_drag
                    on:lostpointercapture=move |_| pressed_at.set_value(None)
                >
                    {redraw(labels)}
                    {redraw(selection)}
                    <div class="playhead" style:left=move || along(player.time.get())></div>
                </div>
                {redraw(move || time_axis(player.duration.get(), 12.0 * zoom.get()))}
            </div>
        </div>
    }
    .into_any()
}
