//! The live monitor: a control-room view over the project's screens. It goes on watching while that view is closed.

mod alarms;
mod log;
mod picture;
mod readout;
mod session;
mod settings;
mod source;
mod trend;
mod words;

use emberlens_client::tr;
use emberlens_protocol::live::suits;
use leptos::prelude::*;
use web_sys::KeyboardEvent;

use self::session::Monitor;
use crate::browser;
use crate::project::{Project, Step};
use crate::widgets::{button, maybe, show, task_bar};

/// The bar that leads to the monitor, and its view.
pub fn monitor(project: Project) -> AnyView {
    let monitor = Monitor::of(project);
    browser::listen("beforeunload", move |event: &web_sys::Event| {
        if untrack(|| monitor.is_running()) {
            event.prevent_default();
        }
    });
    let is_offered = move || {
        let has_use = project.report.read().as_deref().is_some_and(suits);
        monitor.report.read().is_some() && (monitor.is_running() || !monitor.outstanding.read().is_empty())
            || project.step.get() == Step::Use && has_use
    };
    show(is_offered, move || (bar(monitor), monitor_dialog(monitor)).into_any())
}

fn bar(monitor: Monitor) -> AnyView {
    let sentence = move || match monitor.is_running() || !monitor.outstanding.read().is_empty() {
        true => tr!("Live monitor: {}", readout::headline(monitor)),
        false => tr!("This model can also watch a camera, a shared window or a playing file.").into(),
    };
    let open = move || {
        monitor.project.go(Step::Use);
        monitor.is_open.set(true);
    };
    view! {
        <div class="banner live-bar" class:problem=move || !monitor.outstanding.read().is_empty()>
            <p>{sentence}</p>
            {button("", tr!("Open the live monitor"), open)}
        </div>
    }
    .into_any()
}

fn monitor_dialog(monitor: Monitor) -> AnyView {
    let (dialog, inside) = (NodeRef::<leptos::html::Dialog>::new(), NodeRef::<leptos::html::Div>::new());
    Effect::new(move || match (dialog.get(), monitor.is_open.get()) {
        (Some(dialog), true) => drop(dialog.show_modal()),
        (Some(dialog), false) => {
            document().fullscreen_element().inspect(|_| document().exit_fullscreen());
            dialog.close();
        }
        (None, _) => {}
    });
    let is_acknowledging = |event: &KeyboardEvent| event.key().eq_ignore_ascii_case("a") && !browser::command(event);
    browser::hot_keys(move |event| {
        (monitor.is_open.get_untracked() && is_acknowledging(event)).then(|| monitor.acknowledge()).is_some()
    });
    // The screen beneath has keys of its own.
    let keep_keys = move |event: KeyboardEvent| {
        if !is_acknowledging(&event) {
            event.stop_propagation();
        }
    };
    let full_screen = move || match document().fullscreen_element() {
        Some(_) => document().exit_fullscreen(),
        None => drop(inside.get_untracked().map(|inside| inside.request_fullscreen())),
    };
    let problem = move |sentence| view! { <p class="banner problem" role="alert">{sentence}</p> }.into_any();
    let unsaved = move || {
        monitor
            .project
            .saver
            .storage_error
            .get()
            .map(|_| tr!("This project is not being saved, so download the log before you leave."))
    };
    view! {
        <dialog
            class="live"
            node_ref=dialog
            aria-label=tr!("Live monitor")
            on:close=move |_| _ = monitor.is_open.try_set(false)
            on:keydown=keep_keys
        >
            <div node_ref=inside>
                <header>
                    <h1>{tr!("Live monitor")}</h1>
                    {source::controls(monitor)}
                    <span class="spread"></span>
                    {button("", tr!("Full screen"), full_screen)}
                    {button("", tr!("Back to the project"), move || monitor.is_open.set(false))}
                </header>
                {maybe(move || monitor.problem(), problem)}
                {show(move || monitor.is_open.get(), move || task_bar(monitor.project.file_task))}
                <div class="panels">
                    <div class="scene">{picture::picture(monitor)} {trend::trend(monitor)}</div>
                    <div class="side">
                        {readout::readout(monitor)} {alarms::alarms(monitor)} {settings::settings(monitor)} {log::log(monitor)}
                    </div>
                </div>
                <footer class="hint">
                    <span>{tr!("This monitor is advisory. It is not a safety system.")}</span>
                    <span>{unsaved}</span>
                    <span class="pace figure">{move || readout::pace(monitor)}</span>
                </footer>
            </div>
        </dialog>
    }
    .into_any()
}
