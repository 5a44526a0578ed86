//! Getting files from the user: by dropping them, or by a picker.

use std::cell::Cell;

use emberlens_client::{NamedBlob, provide, sentence, tr};
use js_sys::{Array, Promise, Reflect};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DataTransfer, DragEvent, File, HtmlInputElement};

use crate::{address, browser};

#[wasm_bindgen]
extern "C" {
    /// From `www/drops.ts`.
    #[wasm_bindgen(js_name = emberlensDrops)]
    fn dropped_files(transfer: &DataTransfer) -> Promise;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Pick {
    One,
    Many,
    Folder,
}

pub fn file_picker(label: &'static str, pick: Pick, receive: impl Fn(Vec<NamedBlob>) + 'static) -> AnyView {
    let input = NodeRef::<leptos::html::Input>::new();
    let picked = move |event| {
        let input: HtmlInputElement = event_target(&event);
        let Some(list) = input.files() else { return };
        let files: Vec<_> = (0..list.length()).filter_map(|index| list.get(index)).map(with_path).collect();
        // Otherwise picking the same files again would be no change.
        input.set_value("");
        if !files.is_empty() {
            receive(files);
        }
    };
    let open = move || {
        if let Some(input) = input.get_untracked() {
            input.set_webkitdirectory(pick == Pick::Folder);
            input.click();
        }
    };
    view! {
        {super::button("", label, open)}
        <input node_ref=input type="file" hidden multiple=pick != Pick::One on:change=picked />
    }
    .into_any()
}

/// Takes the parts that the single file leaves out, and says how that went.
pub fn add_parts(notice: RwSignal<Option<String>>, files: Vec<NamedBlob>) {
    spawn_local(async move {
        let mut outcomes = Vec::new();
        for file in files {
            let added = tr!("“{}” was added, and stays until this tab closes.", file.name);
            outcomes.push(provide(file).await.map_or_else(|error| sentence(&error), |()| added));
        }
        notice.set(Some(outcomes.join(" ")));
    });
}

pub fn part_picker(notice: RwSignal<Option<String>>) -> AnyView {
    file_picker(tr!("Add a downloaded part"), Pick::Many, move |files| add_parts(notice, files))
}

fn with_path(file: File) -> NamedBlob {
    let path = Reflect::get(&file, &"webkitRelativePath".into()).ok().and_then(|path| path.as_string());
    NamedBlob { name: path.filter(|path| !path.is_empty()).unwrap_or_else(|| file.name()), blob: file.into() }
}

thread_local! {
    /// How many of the views on show take drops.
    static TAKERS: Cell<u32> = const { Cell::new(0) };
}

/// Takes files dropped anywhere while the calling view is shown. The signal says when some are held over the page.
fn accept_drops(receive: impl Fn(Vec<NamedBlob>) + Copy + 'static) -> ReadSignal<bool> {
    let (hovering, set_hovering) = signal(false);
    TAKERS.set(TAKERS.get() + 1);
    on_cleanup(|| TAKERS.set(TAKERS.get() - 1));
    browser::listen("dragenter", move |_: &DragEvent| set_hovering.set(true));
    browser::listen("dragleave", move |event: &DragEvent| set_hovering.set(event.related_target().is_some()));
    browser::listen("drop", move |event: &DragEvent| {
        set_hovering.set(false);
        read_drop(event, receive);
    });
    hovering
}

/// Takes the drops that no view on show takes.
pub fn accept_other_drops(receive: impl Fn(Vec<NamedBlob>) + Copy + 'static) {
    browser::listen("drop", move |event: &DragEvent| {
        if TAKERS.get() == 0 {
            read_drop(event, receive);
        }
    });
}

/// Listing a folder takes a while. The files still count if the view changes meanwhile, but not if the project does.
fn read_drop(event: &DragEvent, receive: impl FnOnce(Vec<NamedBlob>) + 'static) {
    let Some(found) = event.data_transfer().map(|transfer| dropped_files(&transfer)) else { return };
    let project = address::read().0;
    spawn_local(async move {
        let found: Array = JsFuture::from(found).await.map(JsCast::unchecked_into).unwrap_or_default();
        let pairs = found.iter().map(|pair| Array::from(&pair));
        let file = |pair: Array| NamedBlob {
            name: pair.get(0).as_string().unwrap_or_default(),
            blob: pair.get(1).unchecked_into(),
        };
        let files: Vec<_> = pairs.map(file).collect();
        if !files.is_empty() && address::read().0 == project {
            receive(files);
        }
    });
}

pub fn drop_zone(
    size: &'static str,
    title: &'static str,
    hint: &'static str,
    receive: impl Fn(Vec<NamedBlob>) + Copy + 'static,
) -> AnyView {
    let hovering = accept_drops(receive);
    view! {
        <section class=format!("drop {size}") class:hovering=hovering aria-label=title>
            <svg viewBox="0 0 24 24" aria-hidden="true">
                <path d="M12 4v11M7.5 10.5 12 15l4.5-4.5M4 15v5h16v-5" />
            </svg>
            <div>
                <p class="title">{title}</p>
                <p class="hint">{hint}</p>
            </div>
            <div class="row">
                {file_picker(tr!("Choose files"), Pick::Many, receive)}
                {file_picker(tr!("Choose a folder"), Pick::Folder, receive)}
            </div>
        </section>
    }
    .into_any()
}
