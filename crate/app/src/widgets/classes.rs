//! A class's colour, which is the same on every screen.

use leptos::prelude::*;

use crate::project::Project;

/// As many as `tokens.css` defines.
const COLOURS: usize = 8;

/// A class that only the model knows is numbered after the project's own.
pub fn class_colour(project: Project, class: &str) -> String {
    let classes = project.classes.read();
    let index = classes.iter().position(|name| name == class).or_else(|| {
        let index = project.report.read().as_ref()?.frame_classes().iter().position(|name| name == class)?;
        Some(classes.len() + index)
    });
    index.map_or("var(--muted)".into(), |index| format!("var(--class-{})", index % COLOURS))
}

pub(super) fn chip(class: &str, colour: String) -> AnyView {
    view! { <span class="chip"><i style:background=colour></i><span>{class.to_owned()}</span></span> }.into_any()
}

pub fn class_chip(project: Project, class: &str) -> AnyView {
    chip(class, class_colour(project, class))
}

/// A report's classes, each with its colour.
#[derive(Clone, PartialEq)]
pub struct Legend(Vec<(String, String)>);

impl Legend {
    pub fn of_project(project: Project, classes: &[String]) -> Self {
        Self(classes.iter().map(|class| (class.clone(), class_colour(project, class))).collect())
    }

    /// From cool to warm, as levels rise.
    pub fn of_levels(classes: &[String]) -> Self {
        let colours: &[usize] = match classes.len() {
            ..=2 => &[0, 5],
            3 => &[0, 2, 5],
            4 => &[0, 1, 2, 5],
            5 => &[0, 4, 1, 2, 5],
            _ => &[0, 4, 1, 6, 2, 5, 3, 7],
        };
        let colours = colours.iter().cycle().map(|colour| format!("var(--class-{colour})"));
        Self(classes.iter().cloned().zip(colours).collect())
    }

    pub fn name(&self, class: usize) -> String {
        self.0.get(class).map(|class| class.0.clone()).unwrap_or_default()
    }

    pub fn colour(&self, class: usize) -> String {
        self.0.get(class).map(|class| class.1.clone()).unwrap_or_default()
    }

    pub fn chip(&self, class: usize) -> AnyView {
        chip(&self.name(class), self.colour(class))
    }
}
