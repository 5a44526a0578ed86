//! Choosing what to watch, starting and stopping.

use emberlens_client::live::{Origin, cameras};
use emberlens_client::tr;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::Monitor;
use crate::widgets::{Pick, button, choice, file_picker, keyed, maybe};

pub fn controls(monitor: Monitor) -> AnyView {
    let (listed, chosen) = (RwSignal::new(Vec::<(String, String)>::new()), RwSignal::new(String::new()));
    // Cameras have names only once one has been allowed, and they come and go between sessions.
    let list = move || spawn_local(async move { _ = listed.try_set(cameras().await) });
    Effect::new(move || {
        monitor.session.track();
        monitor.is_open.get().then(list);
    });
    // A camera that was chosen and is gone stays chosen, so that starting says so and does not watch another.
    let camera = move || {
        let running = monitor.session.read().as_ref().map(|session| session.name());
        let named = listed.get().into_iter().find(|(_, name)| Some(name) == running.as_ref());
        Some(chosen.get())
            .filter(|id| !id.is_empty())
            .or(named.or(listed.get().into_iter().next()).map(|camera| camera.0))
    };
    let choose = move |id: String| {
        chosen.set(id.clone());
        if untrack(|| monitor.is_running()) {
            monitor.start(Origin::Camera(id));
        }
    };
    let cameras = move |all| choice(tr!("Camera"), all, move || camera().unwrap_or_default(), choose);
    let watch_camera = move || monitor.start(Origin::Camera(untrack(camera).unwrap_or_default()));
    // One button in one place, so that the keyboard's focus stays on it.
    let toggle = move |_| if untrack(|| monitor.is_running()) { monitor.stop() } else { watch_camera() };
    let others = move |is_running: bool| {
        match is_running {
        true => view! { <span class="hint end">{move || monitor.session.read().as_ref().map(|session| session.name())}</span> }.into_any(),
        false => (
            button("", tr!("Watch a window"), move || monitor.start(Origin::Window)),
            file_picker(tr!("Play a file"), Pick::One, move |mut files| monitor.start(Origin::File(files.remove(0)))),
        )
            .into_any(),
    }
    };
    view! {
        <div class="toolbar">
            <button type="button" class:primary=move || !monitor.is_running() on:click=toggle>
                {move || if monitor.is_running() { tr!("Stop watching") } else { tr!("Watch the camera") }}
            </button>
            {keyed(move || monitor.is_running(), others)}
            <div on:focusin=move |_| list()>{maybe(move || Some(listed.get()).filter(|all| !all.is_empty()), cameras)}</div>
        </div>
    }
    .into_any()
}
