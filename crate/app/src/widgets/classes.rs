//! A class's colour, which is the same on every screen.

use leptos::prelude::*;

use crate::project::Project;

/// As many as `tokens.css` defines.
const COLOURS: usize = 8;

/// A class that only the model knows is numbered after the project's own.
pub fn class_colour(project: Project, class: &str) -> String {
    let classes = project.classes.read();
    let place = classes.iter().position(|name| name == class).or_else(|| {
        let place = project.report.read().as_ref()?.classes.iter().position(|name| name == class)?;
        Some(classes.len() + place)
    });
    place.map_or("var(--muted)".into(), |place| format!("var(--class-{})", place % COLOURS))
}

pub fn class_chip(project: Project, class: &str) -> AnyView {
    let colour = class_colour(project, class);
    view! { <span class="chip"><i style:background=colour></i><span>{class.to_owned()}</span></span> }.into_any()
}
