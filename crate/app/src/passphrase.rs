//! Unlocking the single file's stored projects, or choosing a passphrase for them.

use emberlens_client::tr;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::app::App;
use crate::storage::{Storage, StorageError};
use crate::widgets::{button, callout, maybe, show};

/// Applies to new passphrases. A shorter one that already has projects still opens them.
const MIN_CHARACTERS: usize = 10;

#[derive(Clone, Copy, Default)]
struct Form {
    passphrase: RwSignal<String>,
    /// Whether it has no projects yet, and so must be typed a second time.
    is_new: RwSignal<bool>,
    repeated: RwSignal<String>,
    problem: RwSignal<Option<String>>,
    is_busy: RwSignal<bool>,
}

impl Form {
    /// `None` while the passphrase still has to be repeated. The error is a sentence.
    async fn unlock(self) -> Result<Option<Storage>, String> {
        let (passphrase, repeated) = (self.passphrase.get_untracked(), self.repeated.get_untracked());
        let opened = match self.is_new.get_untracked() {
            true if repeated != passphrase => return Err(tr!("The two passphrases differ. Type them again.").into()),
            true => Storage::create_sealed(&passphrase).await.map(Some),
            false => Storage::open_sealed(&passphrase).await,
        };
        match opened.map_err(StorageError::sentence)? {
            None if passphrase.chars().count() < MIN_CHARACTERS => Err(tr!(
                "No projects are kept under this passphrase. Type it again, or choose a new one of at least {MIN_CHARACTERS} characters."
            )),
            opened => Ok(opened),
        }
    }
}

pub fn form(app: App, eraser: AnyView) -> AnyView {
    let form = Form::default();
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        form.is_busy.set(true);
        form.problem.set(None);
        spawn_local(async move {
            let outcome = form.unlock().await;
            form.is_busy.try_set(false);
            match outcome {
                Ok(Some(storage)) => app.storage.set(Ok(storage)),
                Ok(None) => _ = form.is_new.try_set(true),
                Err(sentence) => _ = form.problem.try_set(Some(sentence)),
            }
        });
    };
    // A corrected passphrase may be one that has projects.
    let retype = move |_| {
        form.is_new.set(false);
        form.repeated.set(String::new());
    };
    let repeat = move || {
        let field = NodeRef::<leptos::html::Input>::new();
        Effect::new(move |_| field.get().map(|field| field.focus()));
        view! {
            <label class="field">
                <span>{tr!("Type it again")}</span>
                <input node_ref=field type="password" required autocomplete="off" bind:value=form.repeated />
            </label>
        }
        .into_any()
    };
    let explain = || {
        callout(
            "warning",
            tr!(
                "No projects are kept under this passphrase here. If it is mistyped, correct it. If it is new, type it again: without it, nobody can get the projects back."
            ),
        )
    };
    view! {
        <form class="card" on:submit=submit>
            <p>
                {tr!("Other files on this computer could read what this page stores, so it stores only under a passphrase. ")}
                {tr!("Without one, projects last until the tab closes, or you save them to a file.")}
            </p>
            {show(move || form.is_new.get(), explain)}
            {maybe(move || form.problem.get(), |sentence| callout("problem", sentence))}
            <div class="reading wide">
                <label class="field">
                    <span>{tr!("Passphrase, at least {MIN_CHARACTERS} characters")}</span>
                    <input type="password" required autocomplete="off" readonly=form.is_busy bind:value=form.passphrase on:input=retype />
                </label>
                {show(move || form.is_new.get(), repeat)}
                <button type="submit" disabled=form.is_busy>
                    {move || if form.is_new.get() { tr!("Start keeping projects") } else { tr!("Unlock my projects") }}
                </button>
                <span class="spread"></span>
                {eraser}
            </div>
        </form>
    }
    .into_any()
}

/// Leads back to the form.
pub fn lock_control(app: App) -> AnyView {
    button("quiet", tr!("Use another passphrase"), move || app.storage.set(Err(StorageError::FromDisk)))
}
