//! Labelling by selecting frames in the grid.

use leptos::prelude::*;

use crate::project::Project;
use crate::text;
use crate::widgets::{Caption, Selection, button, callout, choice, grid, keyed, show};

#[derive(Clone, PartialEq)]
enum Filter {
    All,
    Unlabelled,
    Class(String),
}

impl Filter {
    fn passes(&self, label: Option<&str>) -> bool {
        match self {
            Self::All => true,
            Self::Unlabelled => label.is_none(),
            Self::Class(class) => label == Some(class),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Frames {
    project: Project,
    filter: RwSignal<Filter>,
    pub selection: Selection,
}

impl Frames {
    pub fn new(project: Project) -> Self {
        let filter = RwSignal::new(Filter::All);
        let selection = Selection::new(project, move || {
            let (library, filter) = (project.library.read(), filter.read());
            if *filter != Filter::All {
                project.labelled.track();
            }
            library.frames().filter(|at| filter.passes(library.sources()[at.file].info.label_of(at.frame))).collect()
        });
        Self { project, filter, selection }
    }

    pub fn assign(self, label: Option<&str>) {
        let selection = self.selection;
        let chosen = selection.chosen.get_untracked();
        let first = chosen.first().and_then(|first| selection.listed.read_untracked().binary_search(first).ok());
        self.project.label_frames(&chosen, label);
        // Under a filter the labelled frames leave the grid, and the next one takes over.
        if let Some(place) = first.filter(|&place| untrack(|| selection.at(place)) != chosen.first().copied()) {
            selection.pick(place, false, false);
        }
    }

    pub fn tools(self) -> AnyView {
        let Self { project, filter, selection } = self;
        let filters = move |classes: Vec<String>| {
            if matches!(filter.get_untracked(), Filter::Class(class) if !classes.contains(&class)) {
                filter.set(Filter::All);
            }
            let fixed = [(Filter::All, "All frames".into()), (Filter::Unlabelled, "Unlabelled".into())];
            let options =
                fixed.into_iter().chain(classes.into_iter().map(|class| (Filter::Class(class.clone()), class)));
            let choose = move |new| {
                selection.cursor.set(0);
                filter.set(new);
            };
            choice("Show", options.collect(), move || filter.get(), choose)
        };
        let selected = move || format!("{} selected", text::number(selection.count()));
        view! {
            {keyed(move || project.classes.get(), filters)}
            {button("", "Select all", move || selection.select_all())}
            <span class="hint spread" role="status">{selected}</span>
        }
        .into_any()
    }

    pub fn view(self) -> AnyView {
        view! {
            {show(move || self.selection.listed.read().is_empty(), || callout("", "No frame fits this filter."))}
            {grid(self.project, self.selection, Caption::Frame)}
            <p class="hint keys">
                "Click to select, with " <kbd>"Shift"</kbd> " for a run and " <kbd>"Ctrl"</kbd> " for one more. Then "
                <kbd>"1"</kbd> "–" <kbd>"9"</kbd> " labels and " <kbd>"0"</kbd> " clears."
            </p>
        }
        .into_any()
    }
}
