//! Bringing files into the project, sampling them again, and taking them out.

use emberlens_ordering::natural_order;
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashSet};

use emberlens_client::{self as client, Control, Destination, ImportEvent, NamedBlob, RowOutcome, Source, tr};
use emberlens_protocol::{Crop, Error, LabelRow, Sampling, SourceInfo, is_litter};
use futures::future::{Either, select};
use leptos::prelude::*;

use super::editing::ClassNormaliser;
use super::{Part, Pending, Project, Step};
use crate::{browser, text};

/// Batches an import's events, so that the page redraws a few times a second and not once a file.
struct ImportBatcher {
    project: Project,
    sources: RefCell<Vec<Source>>,
    skipped: RefCell<Vec<Error>>,
    /// Everything that has been skipped so far.
    problems: RefCell<Vec<Error>>,
    new_names: RefCell<HashSet<String>>,
    /// Sampling again must not bring back a file that was removed meanwhile.
    only_known: Cell<bool>,
}

impl ImportBatcher {
    fn new(project: Project) -> Self {
        let (sources, skipped, problems, new_names, only_known) = Default::default();
        Self { project, sources, skipped, problems, new_names, only_known }
    }

    fn receive(&self, event: ImportEvent) {
        match event {
            ImportEvent::Planned { sampling } => self.project.sampling.set(Some(sampling)),
            ImportEvent::Progress { fraction } => self.project.file_task.advance(fraction),
            ImportEvent::Source(source) => self.sources.borrow_mut().push(source),
            ImportEvent::Table(table) => {
                self.project.note_read([&table.info.name]);
                self.project.add_table(table);
            }
            ImportEvent::SetAside(table) => self.project.set_table_aside(table),
            ImportEvent::Skipped(error) => self.skipped.borrow_mut().push(error),
        }
    }

    /// Awaits an import, showing its files as they come. `None` if it did not reach its end.
    async fn follow<T>(&self, import: impl Future<Output = Result<T, Error>>) -> Option<T> {
        let mut import = std::pin::pin!(import);
        loop {
            let pause = std::pin::pin!(browser::sleep(300));
            let first = select(import.as_mut(), pause).await;
            self.deliver();
            if let Either::Left((outcome, _)) = first {
                return outcome.inspect_err(|error| self.project.show_error(error)).ok();
            }
        }
    }

    fn deliver(&self) {
        let project = self.project;
        self.problems.borrow_mut().extend(self.skipped.borrow().iter().cloned());
        project.note_skipped(self.skipped.take());
        let sources = self.sources.take();
        project.note_read(sources.iter().map(|source| &source.info.name));
        let Some(first) = sources.first() else { return };
        if project.sampling.read_untracked().is_none() {
            project.sampling.set(Some(first.info.sampling));
        }
        let (mut library, mut classes) = (project.library.write(), project.classes.write());
        let mut normaliser = ClassNormaliser::new(&mut classes);
        for mut source in sources {
            if self.only_known.get() {
                let Some(known) = library.by_name(&source.info.name) else { continue };
                source.info.labels = known.info.labels.clone();
            }
            if let Some(name) =
                library.awaiting(source.info.digest).filter(|_| library.by_name(&source.info.name).is_none())
            {
                source.info.name = name.into();
            }
            let (name, is_new) = library.add(source);
            if let Some(added) = library.by_name_mut(&name) {
                normaliser.normalise_labels(&mut added.info.labels);
            }
            project.save(Part::Labels(name.clone()));
            project.save(Part::Source(name.clone()));
            if !self.only_known.get() {
                project.save(Part::Original(name.clone()));
            }
            if is_new {
                self.new_names.borrow_mut().insert(name);
            }
        }
    }

    /// Brings every file that can be read again up to the project's sampling.
    async fn resample_outdated(&self, control: &Control) {
        let project = self.project;
        let Some(sampling) = project.sampling.get_untracked() else { return };
        let outdated: Vec<Source> = project.library.with_untracked(|library| {
            let outdated = library.sources().iter().filter(|source| client::needs_resampling(&source.info, &sampling));
            outdated.filter(|source| source.can_be_read_again()).cloned().collect()
        });
        if !outdated.is_empty() && !control.is_cancelled() && !project.run.is_closing() {
            project.file_task.begin(tr!("Sampling the files again"));
            self.only_known.set(true);
            self.follow(client::resample(outdated, sampling, control, |event| self.receive(event))).await;
        }
    }
}

impl Project {
    pub fn add_files(self, mut files: Vec<NamedBlob>) {
        // In the grid's order, so that the pictures on show stay put while the rest arrive.
        files.sort_by(|first, second| natural_order(&first.name, &second.name));
        self.notice.set(None);
        let names = Vec::from_iter(files.iter().map(|file| file.name.clone()).filter(|name| !is_litter(name)));
        self.unread.write().extend(names.iter().cloned());
        self.save(Part::Unread);
        self.spawn(self.file_task.run(tr!("Reading files"), async move |control| {
            let batcher = ImportBatcher::new(self);
            let destination = self.destination(&files);
            let study = self.recipe.read_untracked().study;
            let import = client::import(files, study, destination, control, |event| batcher.receive(event));
            if let Some(rows) = batcher.follow(import).await {
                batcher.problems.borrow_mut().extend(self.take_rows(rows, &batcher.new_names.take()));
                self.note_read(&names);
            }
            untrack(|| self.notify_unused(&batcher.problems.take(), &names));
            batcher.resample_outdated(control).await;
        }));
    }

    fn note_read<'a>(self, names: impl IntoIterator<Item = &'a String>) {
        let mut has_changed = false;
        self.unread.maybe_update(|unread| {
            names.into_iter().for_each(|name| has_changed |= unread.remove(name));
            has_changed
        });
        if has_changed {
            self.save(Part::Unread);
        }
    }

    /// Only the Data step lists what a drop left unused, so on any other it becomes a notice.
    fn notify_unused(self, problems: &[Error], dropped: &[String]) {
        let is_dropped = |info: &SourceInfo| dropped.iter().any(|name| info.name.starts_with(name));
        let has_media = || self.library.read().infos().any(|info| is_dropped(info) && !self.can_use(info));
        let unsuited = self.unsuited().filter(|_| has_media());
        let mut all = problems.iter().map(client::sentence).chain(unsuited).chain(self.absent_rows());
        if let Some(first) = all.next().filter(|_| self.step.get() != Step::Data && self.notice.read().is_none()) {
            let more = if all.next().is_some() { tr!(" The Data step lists more that was not used.") } else { "" };
            self.notice.set(Some(first + more));
        }
    }

    /// Says that label rows wait for their files, if any do.
    pub fn absent_rows(self) -> Option<String> {
        let rows = text::count(Some(self.pending.read().absent as usize).filter(|&rows| rows > 0)?, tr!("row|rows"));
        Some(tr!("No file here matches {rows} of the label table. Drop those files and they will be labelled."))
    }

    fn destination(self, files: &[NamedBlob]) -> Destination {
        let library = self.library.read_untracked();
        let Some(sampling) = self.sampling.get_untracked().filter(|_| !library.sources().is_empty()) else {
            return Destination::New;
        };
        // A file dropped again replaces itself.
        let names: HashSet<&String> = files.iter().map(|file| &file.name).collect();
        let frames = library.infos().filter(|info| !names.contains(&info.name)).map(|info| info.frames.len()).sum();
        Destination::Set { sampling, has_video: library.infos().any(|info| info.duration.is_some()), frames }
    }

    /// Takes in whatever a simulator sends.
    pub fn add_example(
        self,
        simulate: impl AsyncFnOnce(&Control, &dyn Fn(ImportEvent)) -> Result<(), Error> + 'static,
    ) {
        self.spawn(self.file_task.run(tr!("Simulating the furnace"), async move |control| {
            let batcher = ImportBatcher::new(self);
            batcher.follow(simulate(control, &|event| batcher.receive(event))).await;
        }));
    }

    /// Changes how files become frames, and samples those that it affects again.
    pub fn resample(self, change: impl FnOnce(&mut Sampling) + 'static) {
        self.spawn(self.file_task.run(tr!("Sampling the files again"), async move |control| {
            self.sampling.update(|sampling| sampling.as_mut().map(change).unwrap_or_default());
            ImportBatcher::new(self).resample_outdated(control).await;
        }));
    }

    /// Takes effect at once, even if the project closes before its files are sampled again.
    pub fn crop(self, crop: Crop) {
        if self.sampling.get_untracked().is_some_and(|sampling| sampling.crop != crop) {
            self.sampling.write().iter_mut().for_each(|sampling| sampling.crop = crop);
            self.resample(|_| {});
        }
    }

    /// The files whose frames do not follow the project's sampling: how many can be read again, and the names of
    /// those that must be dropped again.
    pub fn needing_resampling(self) -> (usize, Vec<String>) {
        let Some(sampling) = self.sampling.get() else { return Default::default() };
        let library = self.library.read();
        let outdated = library.sources().iter().filter(|source| client::needs_resampling(&source.info, &sampling));
        let (readable, wanted): (Vec<_>, Vec<_>) = outdated.partition(|source| source.can_be_read_again());
        (readable.len(), wanted.into_iter().map(|source| source.info.name.clone()).collect())
    }

    pub fn remove_files(self, names: &BTreeSet<String>) {
        self.library.write().retain(|source| !names.contains(&source.info.name));
        for name in names {
            [Part::Source, Part::Labels, Part::Original].into_iter().for_each(|part| self.save(part(name.clone())));
        }
    }

    pub(super) fn note_skipped(self, mut errors: Vec<Error>) {
        self.skipped.with_untracked(|known| errors.retain(|error| !known.contains(error)));
        if !errors.is_empty() {
            self.skipped.write().append(&mut errors);
            self.save(Part::Skipped);
        }
    }

    pub fn forget_skipped(self) {
        self.skipped.write().clear();
        for row in std::mem::take(&mut *self.pending.write()).rows {
            self.save(Part::Labels(row.file));
        }
        self.unread.write().clear();
        self.set_aside.write().clear();
        [Part::Skipped, Part::Pending, Part::Unread, Part::SetAside].into_iter().for_each(|part| self.save(part));
    }

    /// Applies new rows to every file, and waiting rows only to the new files, whose labels nobody has edited.
    /// Returns what is wrong with the rows.
    pub(super) fn take_rows(self, rows: Vec<LabelRow>, new_names: &HashSet<String>) -> Vec<Error> {
        let mut waiting = self.pending.get_untracked().rows;
        if rows.is_empty() && waiting.is_empty() {
            return Vec::new();
        }
        let renewed: HashSet<&String> = rows.iter().map(|row| &row.file).collect();
        waiting.retain(|row| !renewed.contains(&row.file));
        let (mut absent, mut problems) = (0, Vec::new());
        self.edit(|library, _| {
            let mut infos: Vec<SourceInfo> = library.infos().cloned().collect();
            RowOutcome { absent, problems, .. } = client::apply_rows(&waiting, infos.iter_mut());
            for (info, old) in infos.iter_mut().zip(library.infos()).filter(|(_, old)| !new_names.contains(&old.name)) {
                info.labels = old.labels.clone();
            }
            let outcome = client::apply_rows(&rows, infos.iter_mut());
            absent += outcome.absent;
            problems.extend(outcome.problems);
            infos.into_iter().map(|info| (info.name, info.labels)).collect::<BTreeMap<_, _>>()
        });
        self.note_skipped(problems.clone());
        waiting.extend(rows);
        self.pending.set(if absent > 0 { Pending { rows: waiting, absent } } else { Pending::default() });
        self.save(Part::Pending);
        problems
    }
}
