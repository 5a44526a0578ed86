//! Labelling by selecting frames in the grid.

use emberlens_client::tr;
use leptos::prelude::*;

use crate::project::Project;
use crate::text;
use crate::widgets::{Caption, Selection, button, callout, choice, grid, key_hint, keyed, show};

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
            let fixed = [(Filter::All, tr!("All frames").into()), (Filter::Unlabelled, tr!("Unlabelled").into())];
            let options =
                fixed.into_iter().chain(classes.into_iter().map(|class| (Filter::Class(class.clone()), class)));
            let choose = move |new| {
                selection.cursor.set(0);
                filter.set(new);
            };
            choice(tr!("Show"), options.collect(), move || filter.get(), choose)
        };
        let selected = move || tr!("{} selected", text::number(selection.count()));
        view! {
            {keyed(move || project.classes.get(), filters)}
            {button("", tr!("Select all"), move || selection.select_all())}
            <span class="hint spread" role="status">{selected}</span>
        }
        .into_any()
    }

    pub fn view(self) -> AnyView {
        view! {
            {show(move || self.selection.listed.read().is_empty(), || callout("", tr!("No frame fits this filter.")))}
            {grid(self.project, self.selection, Caption::Frame)}
            {key_hint(tr!("Click to select, with [Shift] for a run and [Ctrl] for one more. Then [1]–[9] labels and [0] clears."))}
        }
        .into_any()
    }
}
