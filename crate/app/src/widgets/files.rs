//! Getting files from the user: by dropping them, or by a picker.

use emberlens_client::{Dropped, provide, sentence};
use js_sys::{Array, Promise, Reflect};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{DragEvent, File, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry, HtmlInputElement};

use crate::browser;

#[derive(Clone, Copy, PartialEq)]
pub enum Pick {
    One,
    Many,
    Folder,
}

pub fn file_picker(label: &'static str, pick: Pick, receive: impl Fn(Vec<Dropped>) + 'static) -> AnyView {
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
pub fn add_parts(notice: RwSignal<Option<String>>, files: Vec<Dropped>) {
    spawn_local(async move {
        let mut outcomes = Vec::new();
        for file in files {
            let added = format!("“{}” was added, and stays until this tab closes.", file.name);
            outcomes.push(provide(file).await.map_or_else(|error| sentence(&error), |()| added));
        }
        notice.set(Some(outcomes.join(" ")));
    });
}

pub fn part_picker(notice: RwSignal<Option<String>>) -> AnyView {
    file_picker("Add a downloaded part", Pick::Many, move |files| add_parts(notice, files))
}

fn with_path(file: File) -> Dropped {
    let path = Reflect::get(&file, &"webkitRelativePath".into()).ok().and_then(|path| path.as_string());
    Dropped { name: path.filter(|path| !path.is_empty()).unwrap_or_else(|| file.name()), blob: file.into() }
}

/// Takes files dropped anywhere while the calling view is shown. The signal says when some are held over the page.
pub fn accept_drops(receive: impl Fn(Vec<Dropped>) + Copy + 'static) -> ReadSignal<bool> {
    let (hovering, set_hovering) = signal(false);
    browser::listen("dragenter", move |_: &DragEvent| set_hovering.set(true));
    browser::listen("dragleave", move |event: &DragEvent| set_hovering.set(event.related_target().is_some()));
    browser::listen("drop", move |event: &DragEvent| {
        set_hovering.set(false);
        let Some(items) = event.data_transfer().map(|transfer| transfer.items()) else { return };
        // The items can be read only during the event.
        let (mut files, mut folders) = (Vec::new(), Vec::new());
        for item in (0..items.length()).filter_map(|index| items.get(index)) {
            match item.webkit_get_as_entry().ok().flatten().filter(FileSystemEntry::is_directory) {
                Some(folder) => folders.push(folder),
                None => files.extend(item.get_as_file().ok().flatten().map(with_path)),
            }
        }
        spawn_local(async move {
            files.extend(walk(folders).await);
            if !files.is_empty() && !hovering.is_disposed() {
                receive(files);
            }
        });
    });
    hovering
}

async fn walk(mut folders: Vec<FileSystemEntry>) -> Vec<Dropped> {
    let mut files = Vec::new();
    while let Some(folder) = folders.pop() {
        let reader = folder.unchecked_ref::<FileSystemDirectoryEntry>().create_reader();
        // A folder comes a hundred entries at a time, then as an empty list.
        loop {
            let read =
                Promise::new(&mut |done, failed| drop(reader.read_entries_with_callback_and_callback(&done, &failed)));
            let listed: Array = JsFuture::from(read).await.map(JsCast::unchecked_into).unwrap_or_default();
            if listed.length() == 0 {
                break;
            }
            let (inner, plain): (Vec<_>, Vec<_>) =
                listed.iter().map(JsCast::unchecked_into).partition(FileSystemEntry::is_directory);
            folders.extend(inner);
            files.extend(futures::future::join_all(plain.into_iter().map(open)).await);
        }
    }
    files
}

async fn open(entry: FileSystemEntry) -> Dropped {
    let file: &FileSystemFileEntry = entry.unchecked_ref();
    let read = Promise::new(&mut |done, failed| file.file_with_callback_and_callback(&done, &failed));
    // An unreadable file goes on as an empty one, so that it is listed as skipped.
    let blob = JsFuture::from(read).await.map_or_else(|_| browser::blob(&[], ""), JsCast::unchecked_into);
    Dropped { name: entry.full_path().trim_start_matches('/').into(), blob }
}

pub fn drop_zone(
    size: &'static str,
    title: &'static str,
    hint: &'static str,
    receive: impl Fn(Vec<Dropped>) + Copy + 'static,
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
                {file_picker("Choose files", Pick::Many, receive)}
                {file_picker("Choose a folder", Pick::Folder, receive)}
            </div>
        </section>
    }
    .into_any()
}
