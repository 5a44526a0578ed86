//! The reader's language: the browser's own, until another is chosen.

use emberlens_client::Language;
use leptos::prelude::*;
use web_sys::Storage;

use crate::browser;

const KEY: &str = "emberlens-language";

/// The single file writes nothing that other pages on the disk could read.
fn memory() -> Option<Storage> {
    window().local_storage().ok().flatten().filter(|_| !browser::is_on_disk())
}

pub fn start() -> RwSignal<Language> {
    let tag = memory().and_then(|memory| memory.get_item(KEY).ok()?).or(window().navigator().language());
    RwSignal::new(activate(Language::of_tag(&tag.unwrap_or_default())))
}

fn activate(language: Language) -> Language {
    language.activate();
    document().document_element().map(|page| page.set_attribute("lang", language.tag()));
    language
}

/// Names the other language in that language, so that its reader can find it.
pub fn switch(language: RwSignal<Language>) -> AnyView {
    let other = if language.get_untracked() == Language::English { Language::Chinese } else { Language::English };
    let change = move |_| {
        memory().map(|memory| memory.set_item(KEY, other.tag()));
        language.set(activate(other));
    };
    view! { <button type="button" class="quiet" lang=other.tag() on:click=change>{other.pick("English", "中文")}</button> }
        .into_any()
}
