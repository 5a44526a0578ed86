//! Labels that the page proposes. They are kept apart from the project, and count only once accepted.

use std::collections::BTreeMap;

use emberlens_client::{self as client, tr};
use emberlens_protocol::flame::Proposal;

use leptos::prelude::*;

use crate::project::{FrameIndex, Project, Task};
use crate::widgets::Proposed;

#[derive(Clone, Copy)]
pub struct Proposals {
    project: Project,
    /// Includes frames that have since been labelled, so that undoing brings their proposals back.
    pub all: Proposed,
    /// The frames that still wait for a label, the least certain first.
    pub open: Memo<Vec<FrameIndex>>,
    pub task: Task,
}

impl Proposals {
    pub fn new(project: Project) -> Self {
        let all = Proposed::default();
        let open = Memo::new(move |_| {
            project.labelled.track();
            let (library, all) = (project.library.read(), all.read());
            let is_open =
                |at: FrameIndex| library.source_of(at).is_some_and(|source| source.info.label_of(at.frame).is_none());
            let mut open = Vec::from_iter(all.iter().filter(|(at, _)| is_open(**at)));
            open.sort_by(|first, second| first.1.certainty.total_cmp(&second.1.certainty));
            open.into_iter().map(|(at, _)| *at).collect()
        });
        let proposals = Self { project, all, open, task: Task::new() };
        // Places shift when files come or go, and a class may be renamed or removed.
        let basis = move || (project.library.track(), project.classes.track());
        Effect::watch(basis, move |_, _, _| proposals.dismiss(), false);
        on_cleanup(move || proposals.task.cancel());
        proposals
    }

    /// Whether two classes have a label, and some frame has none.
    pub fn can_propose(self) -> bool {
        let stats = self.project.stats.read();
        !self.task.is_busy() && stats.unlabelled > 0 && stats.classes.iter().filter(|&&frames| frames > 0).count() > 1
    }

    /// The names of the classes without a label, if there are any.
    pub fn unseen_classes(self) -> Option<String> {
        let (classes, stats) = (self.project.classes.read(), self.project.stats.read());
        let unseen = classes.iter().zip(&stats.classes).filter(|(_, frames)| **frames == 0);
        unseen.map(|(class, _)| format!("“{class}”")).reduce(|all, next| format!("{all} / {next}"))
    }

    pub fn propose(self, then: impl FnOnce() + 'static) {
        let sources = self.project.library.read_untracked().sources().to_vec();
        self.project.spawn(self.task.run(tr!("Proposing labels"), async move |control| {
            match client::flame_state::propose(&sources, control).await {
                Ok(proposals) => {
                    let at = |one: &Proposal| FrameIndex { file: one.source as usize, frame: one.frame as usize };
                    self.all.set(proposals.into_iter().map(|one| (at(&one), one)).collect());
                    then();
                }
                Err(error) => self.project.show_error(&error),
            }
        }));
    }

    /// Accepts the chosen proposals as one undoable edit. No label is replaced.
    pub fn accept(self, is_chosen: impl Fn(&FrameIndex) -> bool) {
        let (all, open) = (self.all.get_untracked(), self.open.get_untracked());
        let labels = open.into_iter().filter(is_chosen).map(|at| (at, all[&at].label.as_str()));
        self.project.fill_frames(BTreeMap::from_iter(labels));
    }

    pub fn dismiss(self) {
        self.task.cancel();
        self.all.write().clear();
    }
}
