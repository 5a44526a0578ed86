//! Labelling by selecting frames in the grid.

use std::collections::BTreeSet;

use emberlens_client::tr;
use leptos::prelude::*;
use wasm_bindgen::JsCast;

use super::proposals::Proposals;
use crate::project::{FrameIndex, Project};
use crate::text;
use crate::widgets::{
    Caption, Selection, button, button_when, callout, choice, grid, key_hint, keyed, maybe, show, task_bar,
};

#[derive(Clone, PartialEq)]
enum Filter {
    All,
    Unlabelled,
    /// The least certain first.
    Proposed,
    Class(String),
}

impl Filter {
    fn passes(&self, label: Option<&str>) -> bool {
        match self {
            Self::All => true,
            Self::Unlabelled | Self::Proposed => label.is_none(),
            Self::Class(class) => label == Some(class),
        }
    }
}

/// Keeps the keyboard's focus on the page when the focused button is removed.
fn focus_grid() -> Option<()> {
    document().query_selector(".grid").ok()??.unchecked_into::<web_sys::HtmlElement>().focus().ok()
}

#[derive(Clone, Copy)]
pub struct Frames {
    project: Project,
    filter: RwSignal<Filter>,
    proposals: Proposals,
    pub selection: Selection,
}

impl Frames {
    pub fn new(project: Project) -> Self {
        let (filter, proposals) = (RwSignal::new(Filter::All), Proposals::new(project));
        let selection = Selection::new(project, move || {
            let (library, filter) = (project.library.read(), filter.read());
            if *filter == Filter::Proposed {
                return proposals.open.get();
            }
            if *filter != Filter::All {
                project.labelled.track();
            }
            library.frames().filter(|at| filter.passes(library.sources()[at.file].info.label_of(at.frame))).collect()
        });
        Self { project, filter, proposals, selection }
    }

    pub fn assign(self, label: Option<&str>) {
        self.moving_on(|chosen| self.project.label_frames(chosen, label));
    }

    pub fn accept_selected(self) {
        self.moving_on(|chosen| self.proposals.accept(|frame| chosen.contains(frame)));
    }

    /// Under a filter the frames that an edit labels leave the grid, and the next one takes over.
    fn moving_on(self, edit: impl FnOnce(&BTreeSet<FrameIndex>)) {
        let (selection, chosen) = (self.selection, self.selection.chosen.get_untracked());
        let first = selection.listed.read_untracked().iter().copied().enumerate().find(|(_, at)| chosen.contains(at));
        edit(&chosen);
        if let Some((index, _)) = first.filter(|&(index, at)| untrack(|| selection.at(index)) != Some(at)) {
            selection.pick(index, false, false);
        }
    }

    fn list(self, filter: Filter) {
        self.selection.cursor.set(0);
        self.filter.set(filter);
    }

    pub fn tools(self) -> AnyView {
        let Self { project, filter, proposals, selection } = self;
        let filters = move |(classes, has_proposals): (Vec<String>, bool)| {
            let fixed = [(Filter::All, tr!("All frames")), (Filter::Unlabelled, tr!("Unlabelled"))];
            let fixed = fixed.into_iter().chain(has_proposals.then(|| (Filter::Proposed, tr!("Proposed"))));
            let classes = classes.into_iter().map(|class| (Filter::Class(class.clone()), class));
            let options = Vec::from_iter(fixed.map(|(filter, name)| (filter, name.into())).chain(classes));
            if options.iter().all(|(offered, _)| *offered != filter.get_untracked()) {
                filter.set(Filter::All);
            }
            choice(tr!("Show"), options, move || filter.get(), move |new| self.list(new))
        };
        let selected = move || tr!("{} selected", text::number(selection.count()));
        view! {
            {keyed(move || (project.classes.get(), !proposals.open.read().is_empty()), filters)}
            {button("", tr!("Select all"), move || selection.select_all())}
            <span class="hint spread" role="status">{selected}</span>
        }
        .into_any()
    }

    /// Offers proposals while some frames have a label and others have none, and then says what to do with them.
    fn proposal_bar(self) -> AnyView {
        let Self { project, proposals, selection, .. } = self;
        let propose = move |label: &'static str| {
            let review = move || {
                selection.clear();
                self.list(Filter::Proposed);
                focus_grid();
            };
            button_when("", label, move || proposals.can_propose(), move || proposals.propose(review))
        };
        let offer = move || {
            let advice = tr!(
                "Label a few frames of each state, and the rest can be proposed from their looks and their neighbours."
            );
            view! { <div class="row proposal-bar"><span class="hint spread">{advice}</span> {propose(tr!("Propose labels"))}</div> }.into_any()
        };
        let review = move || {
            let caution = |classes: String| {
                callout("warning", tr!("No frame is labelled {classes} yet, so none is proposed as that."))
            };
            let count = move || {
                let frames = text::count(proposals.open.read().len(), tr!("frame|frames"));
                tr!("Proposals for {frames} count only once accepted.")
            };
            view! {
                <div class="row proposal-bar">
                    <span class="spread" role="status">{count}</span>
                    {button("quiet", tr!("Discard proposals"), move || proposals.dismiss())}
                    {button_when("", tr!("Accept selected"), move || selection.count() > 0, move || self.accept_selected())}
                    {button("", tr!("Accept all"), move || proposals.accept(|_| true))}
                    {propose(tr!("Propose again"))}
                </div>
                {maybe(move || proposals.unseen_classes(), caution)}
            }
            .into_any()
        };
        let state =
            move || (proposals.task.is_busy(), !proposals.open.read().is_empty(), project.stats.read().unlabelled > 0);
        keyed(state, move |state| match state {
            (true, ..) => task_bar(proposals.task),
            (_, true, _) => review(),
            (.., true) => offer(),
            _ => ().into_any(),
        })
    }

    pub fn view(self) -> AnyView {
        let keys = |is_reviewing| {
            key_hint(match is_reviewing {
                true => tr!("The least certain come first. [Enter] accepts the selection, and [1]–[9] corrects it."),
                false => tr!(
                    "Click to select, with [Shift] for a run and [Ctrl] for one more. Then [1]–[9] labels and [0] clears."
                ),
            })
        };
        view! {
            {self.proposal_bar()}
            {show(move || self.selection.listed.read().is_empty(), || callout("", tr!("No frame fits this filter.")))}
            {grid(self.project, self.selection, Caption::FrameOr(self.proposals.all))}
            {keyed(move || self.filter.get() == Filter::Proposed, keys)}
        }
        .into_any()
    }
}
