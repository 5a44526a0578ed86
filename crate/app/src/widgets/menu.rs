//! A few choices under a button.

use leptos::prelude::*;
use web_sys::{KeyboardEvent, MouseEvent};

use crate::browser;

/// `style` is that of the button, which shows `face` and is read out as `label`.
pub fn menu(style: &'static str, label: String, face: AnyView, choices: AnyView) -> AnyView {
    let (menu, opener) = (NodeRef::<leptos::html::Details>::new(), NodeRef::<leptos::html::Summary>::new());
    let close = move || {
        menu.get_untracked().inspect(|menu| menu.set_open(false));
        opener.get_untracked().map(|opener| opener.focus());
    };
    let chosen = move |event: MouseEvent| browser::targets(&event, "button").then(close).unwrap_or_default();
    let pressed = move |event: KeyboardEvent| (event.key() == "Escape").then(close).unwrap_or_default();
    view! {
        // Under one name, opening a menu closes the last.
        <details class="menu" name="menu" node_ref=menu on:keydown=pressed>
            <summary class=format!("button {style}") aria-label=label.clone() title=label node_ref=opener>{face}</summary>
            <div class="card" on:click=chosen>{choices}</div>
        </details>
    }
    .into_any()
}
