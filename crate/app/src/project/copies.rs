//! Once a file is stored, the project reads the stored copy. A dropped file is only a pointer to its drive, which may
//! be removed, and a model that was trained here lies in memory.

use emberlens_protocol::Error;
use futures::future::join_all;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Blob, File};

use super::parts::Original;
use super::{Part, Project};
use crate::browser;
use crate::storage::Storage;
use crate::storage::records::MAX_ORIGINAL_BYTES;

/// A private window's storage keeps only the pointer to a dropped file. So files are copied before they are stored, up to
/// this many bytes in all, since such a window must hold its copies in memory.
const MAX_COPIED_BYTES: f64 = MAX_ORIGINAL_BYTES;

impl Project {
    /// Replaces the dropped files among these parts by copies of their content.
    pub(super) async fn copy_from_drive(self, batch: &[Part]) {
        let copy = async |part: &Part| {
            let file = self.file_of(part).filter(|file| file.has_type::<File>())?;
            let copied =
                Some(self.saver.copied_bytes.get_value() + file.size()).filter(|&all| all <= MAX_COPIED_BYTES)?;
            self.saver.copied_bytes.set_value(copied);
            let Some(copy) = browser::copy(&file).await else {
                self.forget_moved(vec![(part, file)]).await;
                return None;
            };
            (self.file_of(part)? == file).then(|| self.replace_file(part, copy))
        };
        join_all(batch.iter().map(copy)).await;
    }

    /// The dropped file or the model file that a part holds.
    pub(super) fn file_of(self, part: &Part) -> Option<Blob> {
        match part {
            Part::Model => Some(self.trained.read_untracked().as_ref()?.value.file.clone()),
            Part::Run(_) => {
                Some(self.runs.read_untracked().iter().find(|run| Part::run(run.number) == *part)?.file.clone())
            }
            _ => self.original(part).map(|(Original::Table(file) | Original::Media(file))| file),
        }
    }

    /// `files` are those that were just written, each with its part.
    pub(super) async fn use_stored_copies(self, storage: &Storage, files: Vec<(&Part, Blob)>) {
        let id = self.id();
        let take = async |(part, written): (&Part, Blob)| {
            let (store, name) = part.location();
            let record = storage.read(store, &id, name).await.ok()??;
            let copy =
                record.dyn_into().or_else(|record| js_sys::Reflect::get(&record, &"file".into())?.dyn_into()).ok()?;
            // It may have been replaced meanwhile.
            (self.file_of(part)? == written).then(|| self.replace_file(part, copy))
        };
        join_all(files.into_iter().map(take)).await;
    }

    /// The content is the same, so no view is told.
    fn replace_file(self, part: &Part, copy: Blob) -> Option<()> {
        let (library, tables) = self.holders(part);
        match part {
            Part::Model => self.trained.write_untracked().as_mut()?.value.file = copy,
            Part::Run(_) => {
                self.runs.write_untracked().iter_mut().find(|run| Part::run(run.number) == *part)?.file = copy
            }
            _ => match tables
                .write_untracked()
                .iter_mut()
                .find(|table| Some(table.info.name.as_str()) == part.original())
            {
                Some(table) => table.use_copy(copy),
                None => library.write_untracked().by_name_mut(part.original()?)?.original = Some(copy),
            },
        }
        Some(())
    }

    /// Lets go of the videos and images that left their drive before they could be copied, and lists them. Their frames
    /// and labels stay. Returns whether there were any.
    pub(super) async fn forget_moved(self, files: Vec<(&Part, Blob)>) -> bool {
        let mut has_any = false;
        for (part, file) in files {
            let (Some(name), false) = (part.original(), browser::is_readable(&file).await) else { continue };
            let library = self.holders(part).0;
            if library
                .write()
                .by_name_mut(name)
                .and_then(|source| source.original.take_if(|held| *held == file))
                .is_some()
            {
                self.note_skipped(vec![Error::FileMoved { file: name.into() }]);
                has_any = true;
            }
        }
        has_any
    }
}
