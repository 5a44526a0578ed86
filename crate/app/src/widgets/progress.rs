//! Progress bars, each with its way to stop.

use emberlens_client::tr;
use emberlens_protocol::{Error, Goal};
use leptos::prelude::*;

use super::{button, callout, maybe, part_picker, show};
use crate::project::{Project, Task};
use crate::{browser, text};

pub fn task_bar(task: Task) -> AnyView {
    let bar = move || {
        let title = move || task.title.get().unwrap_or_default();
        view! {
            <div class="banner task">
                <span role="status">{title} "…"</span>
                <progress aria-label=title max="100" value=move || task.percent.get()></progress>
                <span class="figure">{move || task.percent.get().map(|percent| format!("{percent}%"))}</span>
                {button("quiet", tr!("Cancel"), move || task.cancel())}
            </div>
        }
        .into_any()
    };
    show(move || task.is_busy(), bar)
}

pub fn run_progress(project: Project, goal: Goal) -> AnyView {
    let run = project.run;
    let progress = run.progress(goal).signal;
    let state = move || {
        let progress = progress.read();
        let done = text::percent(progress.fraction);
        match progress.seconds_left {
            _ if run.paused.get() => tr!("Paused at {done}"),
            _ if progress.fraction == 0.0 => tr!("Starting…").into(),
            Some(seconds) if seconds < 10.0 => tr!("{done} · a few seconds left"),
            Some(seconds) => tr!("{done} · about {} left", text::duration((seconds / 5.0).ceil() * 5.0)),
            None => done,
        }
    };
    let device = move || {
        let (backend, workers) = progress.read().device?;
        Some(tr!("On {} with {}", text::backend(backend), text::count(workers as usize, tr!("worker|workers"))))
    };
    let done = move || Some(progress.read().fraction).filter(|&done| done > 0.0);
    view! {
        <div class="run">
            <div>
                <p><strong>{state}</strong> <span class="hint">{device}</span></p>
                <progress aria-label=tr!("Progress of the run") max="1" value=done></progress>
            </div>
            <button type="button" on:click=move |_| run.toggle_pause()>
                {move || if run.paused.get() { tr!("Continue") } else { tr!("Pause") }}
            </button>
            {button("", tr!("Cancel"), move || run.cancel())}
        </div>
    }
    .into_any()
}

/// Why the last run for this goal did not finish.
pub fn run_failure(project: Project, goal: Goal) -> AnyView {
    let failure = move || project.run.last_result.get().filter(|last_result| last_result.0 == goal)?.1.err();
    maybe(failure, move |error| match error {
        Error::Cancelled => callout("", tr!("Cancelled. Your files and labels are as they were.")),
        Error::MissingAsset { .. } if browser::is_on_disk() => {
            let picker = view! { <div class="row">{part_picker(project.notice)}</div> };
            (callout("problem", emberlens_client::sentence(&error)), picker).into_any()
        }
        error => callout("problem", emberlens_client::sentence(&error)),
    })
}
