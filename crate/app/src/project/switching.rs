//! Changing the study. The files then count as if they had been dropped on the new one.

use std::cell::RefCell;
use std::collections::HashSet;

use emberlens_client::{self as client, Destination, ImportEvent, NamedBlob, tr};
use emberlens_protocol::{Error, FileFinder, LabelRow, Labels, SourceInfo, StudyId, class_key};
use leptos::prelude::*;

use super::{Part, Project};

/// Whether nobody has labelled the file, by hand or by a table.
fn is_unlabelled(info: &SourceInfo) -> bool {
    let by_folder = client::folder_label(&info.name).map(class_key);
    let is_by_folder = match &info.labels.spans[..] {
        [] => true,
        [span] => (span.start, span.end) == (0.0, Labels::END) && Some(class_key(&span.label)) == by_folder,
        _ => false,
    };
    is_by_folder && info.labels.keys.is_empty()
}

impl Project {
    pub fn change_study(self, study: StudyId) {
        self.recipe.write().study = study;
        if study.inputs().reads_label_tables() {
            return self.apply_tables_as_labels();
        }
        self.spawn(async move {
            // An import that is under way may still set tables aside.
            self.file_task.finished().await;
            if !self.recipe.read_untracked().study.inputs().reads_label_tables() && !self.run.is_closing() {
                self.take_back_tables();
            }
        });
    }

    fn take_back_tables(self) {
        let tables = std::mem::take(&mut *self.set_aside.write());
        if !tables.is_empty() {
            let is_about_them = |error: &Error| matches!(error, Error::MissingColumn { file, .. } if tables.iter().any(|table| table.name == *file));
            self.skipped.write().retain(|error| !is_about_them(error));
            self.save(Part::Skipped);
            self.save(Part::SetAside);
            self.add_files(tables);
        }
    }

    pub(super) fn set_table_aside(self, table: NamedBlob) {
        self.set_aside.update(|tables| {
            tables.retain(|known| known.name != table.name);
            tables.push(table);
        });
        self.save(Part::SetAside);
    }

    /// The tables may have been applied before, so files that have labels keep them.
    fn apply_tables_as_labels(self) {
        self.spawn(self.file_task.run(tr!("Reading files"), async move |control| {
            let tables = self
                .tables
                .get_untracked()
                .into_iter()
                .map(|table| NamedBlob { blob: table.blob().clone(), name: table.info.name });
            let (study, problems) = (self.recipe.read_untracked().study, RefCell::new(Vec::new()));
            // A log or a table of readings lacks the columns of a label table, which is no fault of its own.
            let receive = |event| match event {
                ImportEvent::Skipped(Error::MissingColumn { .. }) => {}
                ImportEvent::Skipped(error) => problems.borrow_mut().push(error),
                _ => {}
            };
            match client::import(tables.collect(), study, Destination::New, control, receive).await {
                Ok(rows) => self.take_rows_for_unlabelled(rows),
                Err(error) => self.show_error(&error),
            }
            self.note_skipped(problems.take());
        }));
    }

    fn take_rows_for_unlabelled(self, mut rows: Vec<LabelRow>) {
        let infos =
            Vec::from_iter(self.library.read_untracked().infos().map(|info| (info.name.clone(), is_unlabelled(info))));
        let (names, is_free): (Vec<_>, Vec<_>) = infos.into_iter().unzip();
        let finder = FileFinder::new(names.clone());
        rows.retain(|row| finder.find(&row.file).into_iter().all(|file| is_free[file]));
        // Beside a label table, a folder is only where the files happen to lie.
        if rows.iter().any(|row| row.label.is_some()) {
            let free = names.iter().zip(&is_free).filter(|(_, is_free)| **is_free);
            self.edit(|library, classes| {
                let kept = library.infos().filter(|info| !is_unlabelled(info)).flat_map(|info| &info.labels.spans);
                let kept: HashSet<&String> = kept.map(|span| &span.label).collect();
                let folders = library.infos().flat_map(|info| &info.labels.spans).map(|span| &span.label);
                let folders: HashSet<&String> = folders.filter(|label| !kept.contains(label)).collect();
                classes.retain(|class| !folders.contains(class));
                let cleared =
                    |name: &String| Some(Labels { spans: Vec::new(), ..library.by_name(name)?.info.labels.clone() });
                free.filter_map(|(name, _)| Some((name.clone(), cleared(name)?))).collect()
            });
        }
        self.take_rows(rows, &HashSet::new());
    }

    /// Whether the study has any use for a video or an image.
    pub(super) fn can_use(self, info: &SourceInfo) -> bool {
        self.recipe.read().study.inputs().media.accepts(info)
    }

    /// Says which of the project's files are of no use to its study, if any are.
    pub fn unsuited(self) -> Option<String> {
        let count =
            Some(self.library.read().infos().filter(|info| !self.can_use(info)).count()).filter(|&count| count > 0)?;
        Some(client::unused_media_sentence(self.recipe.read().study, count))
    }
}
