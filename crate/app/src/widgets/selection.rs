//! Which of a list of frames are selected.

use std::collections::BTreeSet;

use leptos::prelude::*;

use crate::project::{FrameIndex, Project};

#[derive(Clone, Copy)]
pub struct Selection {
    /// In the order shown.
    pub listed: Memo<Vec<FrameIndex>>,
    pub chosen: RwSignal<BTreeSet<FrameIndex>>,
    /// The place in the list that the keyboard is at.
    pub cursor: RwSignal<usize>,
    /// Where a range made with Shift begins.
    anchor: StoredValue<usize>,
}

impl Selection {
    pub fn new(project: Project, listed: impl Fn() -> Vec<FrameIndex> + Send + Sync + 'static) -> Self {
        let selection = Self {
            listed: Memo::new(move |_| listed()),
            chosen: RwSignal::default(),
            cursor: RwSignal::default(),
            anchor: StoredValue::new(0),
        };
        // Places shift when files come or go, and a frame that is no longer listed must not stay selected unseen.
        Effect::watch(move || project.library.track(), move |(), _, _| selection.clear(), false);
        Effect::new(move || {
            let listed = selection.listed.read();
            selection
                .chosen
                .update(|chosen| *chosen = listed.iter().filter(|frame| chosen.contains(frame)).copied().collect());
            if selection.cursor.get_untracked() >= listed.len() {
                selection.cursor.set(listed.len().saturating_sub(1));
            }
        });
        selection
    }

    pub fn at(self, index: usize) -> Option<FrameIndex> {
        self.listed.read().get(index).copied()
    }

    pub fn count(self) -> usize {
        self.chosen.read().len()
    }

    pub fn clear(self) {
        self.chosen.write().clear();
    }

    pub fn select_all(self) {
        self.chosen.set(self.listed.read_untracked().iter().copied().collect());
    }

    /// A click: `extend` reaches back to the last plain one, and `add` keeps what was selected.
    pub fn pick(self, index: usize, extend: bool, add: bool) {
        let listed = self.listed.read_untracked();
        let Some(&frame) = listed.get(index) else { return };
        let mut chosen = self.chosen.write();
        if !add {
            chosen.clear();
        }
        if extend {
            let anchor = self.anchor.get_value().min(listed.len() - 1);
            chosen.extend(&listed[anchor.min(index)..=anchor.max(index)]);
        } else {
            self.anchor.set_value(index);
            if !chosen.remove(&frame) {
                chosen.insert(frame);
            }
        }
        self.cursor.set(index);
    }
}
