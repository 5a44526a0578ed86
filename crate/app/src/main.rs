//! The page: its screens, the open project, and the project's storage. `emberlens-client` does all the computing.

mod address;
mod app;
mod browser;
mod frames;
mod home;
mod lab;
mod language;
mod monitor;
mod passphrase;
mod project;
mod project_list;
mod recipes;
mod screens;
mod shell;
mod snapshots;
mod speed;
mod steps;
mod storage;
mod studies;
mod tables;
mod text;
mod widgets;

use emberlens_client::tr;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

fn main() {
    emberlens_client::install();
    screens::register(studies::ALL);
    let Some(root) = document().get_element_by_id("app") else { return };
    std::panic::set_hook(Box::new(|panic| {
        console_error_panic_hook::hook(panic);
        show_start_failure();
    }));
    root.set_text_content(None);
    leptos::mount::mount_to(root.unchecked_into(), || shell::shell(app::App::start())).forget();
}

/// Tells the user why the page has stopped responding after a panic.
fn show_start_failure() -> Option<()> {
    let line = document().create_element("p").ok()?;
    line.set_class_name("crashed");
    line.set_attribute("role", "alert").ok()?;
    line.set_text_content(Some(tr!("Emberlens met a fault of its own and has stopped. Reload the page to go on.")));
    document().body()?.append_child(&line).ok().map(drop)
}

#[cfg(test)]
mod layers;
