//! What surrounds every screen: the top bar with its rail of steps, and the notices.

use emberlens_client::tr;
use emberlens_protocol::MediaUse;
use leptos::prelude::*;

use crate::app::{App, Screen};
use crate::project::{Library, Local, Project, Step};
use crate::storage::StorageError;
use crate::widgets::{accept_other_drops, button, keyed, maybe, menu, show, simulated_mark, task_bar, waiting};
use crate::{home, lab, language, screens, speed};

pub fn shell(app: App) -> AnyView {
    let top = move || view! { <header class="top">{brand()}<div class="state">{language::switch(app.language)}</div></header> };
    let screen = move |(screen, _)| match screen {
        Screen::Opening => view! { {top()} {waiting(tr!("Opening…"))} }.into_any(),
        Screen::Home => view! { {top()} {notice(app)} {home::home(app)} }.into_any(),
        Screen::Speed => view! { {top()} {speed::screen()} }.into_any(),
        Screen::Lab(study) => view! { {top()} {lab::screen(study)} }.into_any(),
        Screen::Project(project) => workspace(app, project),
    };
    keyed(move || (app.screen.get(), app.language.get()), screen)
}

fn brand() -> AnyView {
    const FLAME: &str = "M16.5 7c.5 4.5 5.5 6.5 5.5 11.5a6 6 0 0 1-12 0c0-2.2 1-3.6 \
                         2.3-5 .2 1.6.8 2.4 1.7 2.8C13.5 13 14 9.5 16.5 7z";
    view! {
        <a class="brand" href="#/" aria-label=tr!("Emberlens home")>
            <svg viewBox="0 0 32 32" aria-hidden="true">
                <circle cx="16" cy="16" r="14" />
                <path d=FLAME />
            </svg>
            "Emberlens"
        </a>
    }
    .into_any()
}

fn workspace(app: App, project: Project) -> AnyView {
    accept_other_drops(move |files| {
        match project.step.get_untracked() {
        Step::Data | Step::Label | Step::Train => project.add_files(files),
        Step::Results | Step::Use => project.notice.set(Some(
            tr!("Nothing was added. Drop files on the Data step to learn from them, or on the Use step once there is a model.").into(),
        )),
    }
    });
    let rename = move |event| {
        let name = event_target_value(&event);
        project.name.update(|old| *old = if name.trim().is_empty() { old.clone() } else { name.trim().into() });
    };
    let screen = move |(study, step)| view! { <main>{(screens::of(study).screen)(project, step)}</main> }.into_any();
    let storage_error = move |storage_error: StorageError| {
        let retry = (matches!(storage_error, StorageError::Full | StorageError::Forbidden)
            && app.storage.with_untracked(Result::is_ok))
        .then(|| button("quiet", tr!("Try again"), move || project.retry_saving()));
        view! { <div class="banner warning"><p role="alert">{storage_error.sentence()}</p>{retry}</div> }.into_any()
    };
    view! {
        <header class="top">
            <div class="identity">
                {brand()}
                <input class="name" aria-label=tr!("Project name") prop:value=project.name on:change=rename />
            </div>
            {rail(project)}
            <div class="state">
                {show(move || project.is_simulated(), simulated_mark)}
                <span class="saved">{move || project.saving_status()}</span>
                {file_menu(project)}
                {language::switch(app.language)}
            </div>
        </header>
        {maybe(move || project.saver.storage_error.get(), storage_error)}
        {notice(app)}
        {task_bar(project.file_task)}
        {crate::monitor::monitor(project)}
        {keyed(move || (project.recipe.read().study, project.step.get()), screen)}
        {eviction_notice(project)}
    }
    .into_any()
}

fn eviction_notice(project: Project) -> AnyView {
    let may_be_evicted = project.saver.may_be_evicted;
    let notice = move || {
        view! {
            <footer class="eviction hint">
                <p class="spread">{tr!("The browser may delete this project if the disk runs low, so keep a copy of it.")}</p>
                {button("quiet", tr!("Download the project file"), move || project.save_to_file(true))}
                {button("quiet", tr!("Hide"), move || may_be_evicted.set(false))}
            </footer>
        }
        .into_any()
    };
    show(move || may_be_evicted.get() && project.saver.storage_error.read().is_none(), notice)
}

fn file_menu(project: Project) -> AnyView {
    let save = move |media| move || project.save_to_file(media);
    let has_choice = move || {
        let has_media =
            |library: Local<Library>| library.read().sources().iter().any(|source| source.original.is_some());
        // A study that reads the videos themselves has no use for sampled frames.
        project.recipe.read().study.inputs().media != MediaUse::WholeVideos
            && (has_media(project.library) || has_media(project.new_files.library))
    };
    let choices = move |has_choice| match has_choice {
        false => button("quiet", tr!("Save to a file"), save(true)),
        true => {
            let choices = (
                button("quiet", tr!("With its videos and images"), save(true)),
                button("quiet", tr!("With sampled frames only"), save(false)),
            );
            menu("quiet", tr!("Save to a file").into(), tr!("Save to a file").into_any(), choices.into_any())
        }
    };
    keyed(has_choice, choices)
}

fn rail(project: Project) -> AnyView {
    let link = move |(index, step): (usize, Step)| {
        let screens = move || screens::of(project.recipe.read().study);
        let done = move || match step {
            Step::Data => project.file_count() > 0,
            Step::Label => (screens().is_labelled)(project),
            Step::Train | Step::Results => project.report.read().is_some(),
            Step::Use => !project.new_files.is_empty(),
        };
        view! {
            <a
                href=project.address(step)
                aria-current=move || (project.step.get() == step).then_some("step")
                class:done=done
                class:busy=move || step == Step::Train && project.run.is_training()
            >
                <span aria-hidden="true">{index + 1}</span>
                {step.title()}
            </a>
        }
    };
    view! { <nav class="rail" aria-label=tr!("Steps")>{Step::ALL.into_iter().enumerate().map(link).collect_view()}</nav> }
        .into_any()
}

fn notice(app: App) -> AnyView {
    maybe(
        move || app.notice.get(),
        move |sentence| {
            view! {
                <div class="banner problem">
                    <p role="alert">{sentence}</p>
                    {button("quiet", tr!("Dismiss"), move || app.notice.set(None))}
                </div>
            }
            .into_any()
        },
    )
}
