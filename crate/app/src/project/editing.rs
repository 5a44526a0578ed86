//! Changes to labels and classes, each of which can be undone.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use emberlens_protocol::{Labels, class_key};
use leptos::prelude::*;

use super::{FrameIndex, Library, Part, Project};

const UNDO_STEPS: usize = 200;

#[derive(Default)]
pub struct History {
    pub undo: Vec<UndoStep>,
    pub redo: Vec<UndoStep>,
}

/// The classes, and the labels of the files that an edit touched.
pub struct UndoStep {
    classes: Vec<String>,
    labels: BTreeMap<String, Labels>,
}

/// Maps each spelling of a label to its class's name, and adds classes that are new.
pub(super) struct ClassNormaliser<'a> {
    classes: &'a mut Vec<String>,
    /// Each class's index, by its key and by each spelling seen so far.
    numbers: HashMap<String, usize>,
}

impl<'a> ClassNormaliser<'a> {
    pub fn new(classes: &'a mut Vec<String>) -> Self {
        Self { numbers: classes.iter().map(|class| class_key(class)).zip(0..).collect(), classes }
    }

    fn normalise(&mut self, label: &str) -> &str {
        if !self.numbers.contains_key(label) {
            let number = *self.numbers.entry(class_key(label)).or_insert_with(|| {
                self.classes.push(label.trim().into());
                self.classes.len() - 1
            });
            self.numbers.insert(label.into(), number);
        }
        &self.classes[self.numbers[label]]
    }

    pub fn normalise_labels(&mut self, labels: &mut Labels) {
        labels.spans.iter_mut().for_each(|span| self.normalise(&span.label).clone_into(&mut span.label));
    }
}

impl Project {
    /// Makes one undoable change. `change` returns the new labels of the files that it touches.
    pub(super) fn edit(self, change: impl FnOnce(&Library, &mut Vec<String>) -> BTreeMap<String, Labels>) -> bool {
        let mut classes = self.classes.get_untracked();
        let labels = self.library.with_untracked(|library| {
            let mut labels = change(library, &mut classes);
            labels.retain(|name, new| library.by_name(name).is_some_and(|source| source.info.labels != *new));
            labels
        });
        if labels.is_empty() && classes == *self.classes.read_untracked() {
            return false;
        }
        let before = self.restore(UndoStep { classes, labels });
        self.history.update(|history| {
            history.redo.clear();
            history.undo.push(before);
            history.undo.drain(..history.undo.len().saturating_sub(UNDO_STEPS));
        });
        true
    }

    /// Applies an undo step, and returns the step that reverses it.
    fn restore(self, UndoStep { mut classes, mut labels }: UndoStep) -> UndoStep {
        self.library.update_untracked(|library| {
            for (name, labels) in &mut labels {
                if let Some(source) = library.by_name_mut(name) {
                    std::mem::swap(&mut source.info.labels, labels);
                }
            }
            // Every file, since those that came after the snapshot may use classes that it lacks.
            let mut normaliser = ClassNormaliser::new(&mut classes);
            library.infos_mut().for_each(|info| normaliser.normalise_labels(&mut info.labels));
        });
        labels.keys().for_each(|name| self.save(Part::Labels(name.clone())));
        let before = self.classes.get_untracked();
        if before != classes {
            self.classes.set(classes);
        }
        self.labelled.notify();
        UndoStep { classes: before, labels }
    }

    pub fn undo(self) {
        let Some(step) = self.history.write().undo.pop() else { return };
        let undone = self.restore(step);
        self.history.write().redo.push(undone);
    }

    pub fn redo(self) {
        let Some(step) = self.history.write().redo.pop() else { return };
        let redone = self.restore(step);
        self.history.write().undo.push(redone);
    }

    /// Labels, or with `None` clears, some frames.
    pub fn label_frames(self, frames: &BTreeSet<FrameIndex>, label: Option<&str>) {
        self.label_each(frames.iter().map(|&frame| (frame, label)).collect(), Labels::paint);
    }

    /// Gives each frame its own label, as one edit. Labels that lie between the sampled frames stay.
    pub fn fill_frames(self, frames: BTreeMap<FrameIndex, &str>) {
        self.label_each(frames.into_iter().collect(), Labels::fill);
    }

    /// `frames` are in order. `apply` labels a stretch.
    fn label_each<Label: Copy + PartialEq>(
        self,
        frames: Vec<(FrameIndex, Label)>,
        apply: impl Fn(&mut Labels, f64, f64, Label),
    ) {
        self.edit(|library, _| {
            let mut changed = BTreeMap::new();
            // A whole run of neighbours is painted at once: one by one, a long recording would stall the page.
            for run in frames
                .chunk_by(|(left, label), right| (FrameIndex { frame: left.frame + 1, ..*left }, *label) == *right)
            {
                let ((first, label), (last, _)) = (run[0], run[run.len() - 1]);
                let Some(info) = library.source_of(last).map(|source| &source.info) else { continue };
                let end = info.frames.get(last.frame + 1).map_or(Labels::END, |next| next.time);
                let labels = changed.entry(info.name.clone()).or_insert_with(|| info.labels.clone());
                apply(labels, info.frames[first.frame].time, end, label);
            }
            changed
        });
    }

    /// Labels, or with `None` clears, a stretch of a recording. Returns whether anything changed.
    pub fn label_stretch(self, name: &str, start: f64, end: f64, label: Option<&str>) -> bool {
        self.edit(|library, _| {
            let painted = library.by_name(name).map(|source| {
                let mut labels = source.info.labels.clone();
                let reaches_end = source.info.duration.is_some_and(|duration| start < end && end >= duration);
                labels.paint(start, if reaches_end { Labels::END } else { end }, label);
                (source.info.name.clone(), labels)
            });
            painted.into_iter().collect()
        })
    }

    /// Changes one file's labels in any way.
    pub fn edit_labels(self, name: &str, change: impl FnOnce(&mut Labels)) {
        self.edit(|library, _| {
            let Some(mut labels) = library.by_name(name).map(|source| source.info.labels.clone()) else {
                return BTreeMap::new();
            };
            change(&mut labels);
            BTreeMap::from([(name.into(), labels)])
        });
    }

    /// Makes the last edit part of the one before, so that a stroke saved piece by piece is undone whole.
    pub fn join_edits(self) {
        self.history.update(|history| {
            if let [.., earlier, last] = history.undo.as_mut_slice() {
                last.labels.append(&mut earlier.labels);
                std::mem::swap(&mut earlier.labels, &mut last.labels);
                history.undo.pop();
            }
        });
    }

    pub fn add_classes(self, names: &[&str]) {
        self.edit(|_, classes| {
            let mut normaliser = ClassNormaliser::new(classes);
            for name in names.iter().filter(|name| !name.trim().is_empty()) {
                normaliser.normalise(name);
            }
            BTreeMap::new()
        });
    }

    /// Renames a class, or merges it into another of that name. `None` removes it and clears its labels.
    pub fn replace_class(self, old: &str, new: Option<&str>) {
        self.edit(|library, classes| {
            let Some(index) = classes.iter().position(|class| class == old) else { return BTreeMap::new() };
            classes.remove(index);
            let new = new.map(|new| {
                classes.iter().find(|class| class_key(class) == class_key(new)).cloned().unwrap_or_else(|| {
                    classes.insert(index, new.trim().into());
                    new.trim().into()
                })
            });
            let relabel = |labels: &Labels| {
                let mut labels = labels.clone();
                labels.spans.retain(|span| span.label != old || new.is_some());
                let renamed = labels.spans.iter_mut().filter(|span| span.label == old);
                renamed.for_each(|span| span.label = new.clone().unwrap_or_default());
                labels
            };
            library.infos().map(|info| (info.name.clone(), relabel(&info.labels))).collect()
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_with_one_key_are_one_class() {
        let mut classes = vec!["High".to_owned()];
        let mut normaliser = ClassNormaliser::new(&mut classes);
        let spelled =
            ["high ", "HIGH", " Too  low", "too low", "HIGH"].map(|label| normaliser.normalise(label).to_owned());
        assert_eq!(spelled, ["High", "High", "Too  low", "Too  low", "High"]);
        assert_eq!(classes, ["High", "Too  low"]);
    }
}
