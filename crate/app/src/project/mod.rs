//! The open project: its state, and everything that changes it. Screens only read it and call its verbs.

mod checkpoints;
mod copies;
mod editing;
mod importing;
mod library;
mod loading;
mod monitoring;
mod new_files;
mod parts;
mod progress;
mod running;
mod runs;
mod saving;
mod switching;
mod tables;
mod task;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use emberlens_client::fingerprint::FingerprintInput;
use emberlens_client::{Model, NamedBlob, RunOptions, TableSource, tr};
use emberlens_protocol::{Error, Findings, Goal, LabelRow, Recipe, Report, Sampling};
use leptos::prelude::*;
use leptos::reactive::owner::WeakOwner;
use serde::{Deserialize, Serialize};

use crate::browser;
use crate::storage::records::RunRecord;
use crate::storage::{PROJECT_EXTENSION, Storage, StorageError};
pub use editing::History;
pub use library::{FrameIndex, Library};
use monitoring::Monitoring;
use new_files::NewFiles;
use parts::Part;
pub use progress::{Curve, Throttled};
pub use running::{Run, RunObserver};
use saving::Saver;
pub use task::Task;

pub const MODEL_EXTENSION: &str = ".emberlens-model";

/// A signal whose value stays on this thread.
pub type Local<T> = RwSignal<T, LocalStorage>;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Step {
    #[default]
    Data,
    Label,
    Train,
    Results,
    Use,
}

impl Step {
    pub const ALL: [Self; 5] = [Self::Data, Self::Label, Self::Train, Self::Results, Self::Use];

    pub fn title(self) -> &'static str {
        [tr!("Data"), tr!("Label"), tr!("Train"), tr!("Results"), tr!("Use")][self as usize]
    }

    /// Its name in addresses and in storage.
    pub fn key(self) -> &'static str {
        ["data", "label", "train", "results", "use"][self as usize]
    }

    pub fn from_key(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|step| step.key() == key)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Hidden,
    Horizontal,
    Vertical,
}

impl Direction {
    pub const ALL: [Self; 3] = [Self::Hidden, Self::Horizontal, Self::Vertical];

    pub fn key(self) -> &'static str {
        ["hidden", "horizontal", "vertical"][self as usize]
    }
}

/// Two lines over the pictures to judge the combustion line against. They never reach a model.
#[derive(Clone, Copy, PartialEq)]
pub struct Guides {
    pub direction: Direction,
    /// Fractions of the uncropped picture.
    pub positions: [f64; 2],
}

#[derive(Clone, Default, PartialEq)]
pub struct DatasetStats {
    pub files: usize,
    pub frames: usize,
    pub videos: usize,
    pub seconds: f64,
    pub simulated: bool,
    /// Frames in each of the project's classes.
    pub classes: Vec<usize>,
    pub unlabelled: usize,
}

/// Rows of label tables, kept while `absent` of them name files that are still to come.
#[derive(Clone, Default)]
pub struct Pending {
    pub rows: Vec<LabelRow>,
    pub absent: u32,
}

/// A result with the fingerprint of the data and labels behind it, which is empty if they are unknown.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Artifact<T> {
    pub value: T,
    pub fingerprint: String,
}

/// One pointer, since every view's closures copy it. The `State` behind it is leaked, but is under a kilobyte: the
/// signals' values are freed with their owner.
#[derive(Clone, Copy)]
pub struct Project(&'static State);

impl std::ops::Deref for Project {
    type Target = State;

    fn deref(&self) -> &State {
        self.0
    }
}

pub struct State {
    id: StoredValue<String>,
    owner: StoredValue<WeakOwner>,
    pub notice: RwSignal<Option<String>>,
    pub saver: Saver,

    pub name: RwSignal<String>,
    pub step: RwSignal<Step>,
    pub sampling: RwSignal<Option<Sampling>>,
    pub classes: RwSignal<Vec<String>>,
    pub guides: RwSignal<Guides>,
    pub recipe: RwSignal<Recipe>,
    pub options: RwSignal<RunOptions>,

    /// Notifies when files come and go. A label edit notifies only `labelled`.
    pub library: Local<Library>,
    pub labelled: Trigger,
    /// In the order of their names.
    pub tables: Local<Vec<TableSource>>,
    pub history: RwSignal<History>,
    pub skipped: RwSignal<Vec<Error>>,
    pub pending: RwSignal<Pending>,
    /// The dropped files that have not been read yet.
    pub unread: RwSignal<BTreeSet<String>>,
    /// Tables that were dropped on a study of pictures, kept in case the study is changed.
    set_aside: Local<Vec<NamedBlob>>,
    pub stats: Memo<DatasetStats>,
    fingerprint: Memo<String>,
    /// What the first release would have stored as the fingerprint.
    version_1_fingerprint: Memo<Option<String>>,
    pub file_task: Task,

    pub run: Run,
    pub trained: Local<Option<Artifact<Model>>>,
    /// The oldest first.
    pub runs: Local<Vec<RunRecord>>,
    pub current_run: RwSignal<Option<u32>>,
    pub report: Memo<Option<Arc<Report>>>,
    /// The last comparison of each goal.
    pub findings: RwSignal<Vec<(Goal, Artifact<Findings>)>>,

    pub new_files: NewFiles,
    pub model_task: Task,
    pub monitoring: Monitoring,
}

impl PartialEq for Project {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Project {
    /// `owner` must be the current one. The project lives for as long as it, or any task of the project, does.
    pub fn new(
        id: String,
        owner: &Owner,
        storage: Result<Storage, StorageError>,
        notice: RwSignal<Option<String>>,
    ) -> Self {
        let library = RwSignal::new_local(Library::default());
        let labelled = Trigger::new();
        let classes = RwSignal::new(Vec::new());
        let trained = RwSignal::new_local(None::<Artifact<Model>>);
        let (tables, recipe) = (RwSignal::new_local(Vec::<TableSource>::new()), RwSignal::<Recipe>::default());
        // A model stays with the project when its study is changed, but is not shown as that study's.
        let study = Memo::new(move |_| recipe.read().study);
        let report = Memo::new(move |_| {
            let report = trained.read().as_ref().map(|artifact| Arc::new(Report::clone(&artifact.value.report)));
            report.filter(|report| report.recipe().study == study.get())
        });
        let digest = move |of: fn(&FingerprintInput) -> Option<String>| {
            labelled.track();
            let (library, tables, recipe) = (library.read(), tables.read(), recipe.read());
            let tables = tables.iter().map(|table| &table.info).collect();
            of(&FingerprintInput { sources: library.infos().collect(), tables, recipe: &recipe })
        };
        let state = State {
            id: StoredValue::new(id),
            owner: StoredValue::new(owner.downgrade()),
            notice,
            saver: Saver::new(storage),
            name: RwSignal::default(),
            step: RwSignal::default(),
            sampling: RwSignal::default(),
            classes,
            guides: RwSignal::new(Guides { direction: Direction::Hidden, positions: [0.4, 0.6] }),
            recipe,
            options: RwSignal::default(),
            library,
            labelled,
            tables,
            history: RwSignal::default(),
            skipped: RwSignal::default(),
            pending: RwSignal::default(),
            unread: RwSignal::default(),
            set_aside: RwSignal::new_local(Vec::new()),
            stats: Memo::new(move |_| {
                labelled.track();
                stats(&library.read(), &classes.read())
            }),
            fingerprint: Memo::new(move |_| digest(|basis| Some(basis.fingerprint())).unwrap_or_default()),
            version_1_fingerprint: Memo::new(move |_| digest(|basis| basis.version_1_fingerprint())),
            file_task: Task::new(),
            run: Run::new(),
            trained,
            runs: RwSignal::new_local(Vec::new()),
            current_run: RwSignal::default(),
            report,
            findings: RwSignal::default(),
            new_files: NewFiles::new(),
            model_task: Task::new(),
            monitoring: Monitoring::new(),
        };
        Self(Box::leak(Box::new(state)))
    }

    pub fn id(self) -> String {
        self.id.get_value()
    }

    /// State that one study keeps for as long as the project is open. It is made when first asked for.
    pub fn local_state<T: Copy + Default + Send + Sync + 'static>(self) -> T {
        let owner = self.owner.try_with_value(WeakOwner::upgrade).flatten().unwrap_or_default();
        let state = owner.with(|| use_context().unwrap_or_default());
        owner.with(|| provide_context(state));
        state
    }

    pub fn address(self, step: Step) -> String {
        format!("#/{}/{}", self.id(), step.key())
    }

    pub fn go(self, step: Step) {
        location().set_hash(&self.address(step)).unwrap_or_default();
    }

    /// Runs work that may outlast the screen, or even the project, that started it.
    pub fn spawn(self, work: impl Future<Output = ()> + 'static) {
        let owner = self.owner.with_value(WeakOwner::upgrade);
        leptos::task::spawn_local(async move {
            work.await;
            drop(owner);
        });
    }

    /// Shows an error's sentence, unless the user asked for the stop.
    pub fn show_error(self, error: &Error) {
        if *error != Error::Cancelled {
            self.notice.set(Some(emberlens_client::sentence(error)));
        }
    }

    /// Whether dropped files are still to be read.
    fn is_importing(self) -> bool {
        self.file_task.is_busy() && !self.unread.read().is_empty()
            || self.model_task.is_busy() && !self.new_files.unread.read().is_empty()
    }

    pub fn is_busy(self) -> bool {
        self.run.goal.read().is_some()
            || [self.file_task, self.model_task, self.monitoring.task].into_iter().any(Task::is_busy)
    }

    pub fn is_simulated(self) -> bool {
        self.stats.read().simulated
            || self.tables.read().iter().any(|table| table.info.simulated)
            || self.report.read().as_ref().is_some_and(|report| report.is_simulated())
    }

    pub fn file_count(self) -> usize {
        self.stats.read().files + self.tables.read().len()
    }

    /// Whether a stored fingerprint is that of the data and labels as they are now.
    pub fn is_current(self, fingerprint: &str) -> bool {
        *self.fingerprint.read() == fingerprint || self.version_1_fingerprint.read().as_deref() == Some(fingerprint)
    }

    /// Whether the data or labels have changed since something was made from them.
    pub fn is_stale<T>(self, artifact: &Artifact<T>) -> bool {
        !artifact.fingerprint.is_empty() && !self.is_current(&artifact.fingerprint)
    }

    pub fn is_model_stale(self) -> bool {
        self.trained.read().as_ref().is_some_and(|artifact| self.is_stale(artifact))
    }

    /// Takes on a model that was opened from a file.
    pub fn adopt(self, model: Model) {
        self.current_run.set(None);
        self.recipe.write().study = model.report.recipe().study;
        self.recipe.write().inherit_marks(model.report.recipe());
        self.trained.set(Some(Artifact { value: model, fingerprint: String::new() }));
        self.save(Part::Model);
    }

    /// Downloads the project as one file. Without `media` it has the sampled frames, but not the videos and images.
    pub fn save_to_file(self, media: bool) {
        self.spawn(self.file_task.run(tr!("Writing the project file"), async move |control| {
            // Set first, so that a change made while the file is written clears it again.
            self.saver.is_exported.set_value(true);
            match control.guard(async { self.snapshot(media).await.to_file().await }).await {
                Ok(file) => browser::download(&file, &format!("{}{PROJECT_EXTENSION}", self.name.get_untracked())),
                Err(error) => {
                    self.saver.is_exported.set_value(false);
                    self.show_error(&error);
                }
            }
        }));
    }

    /// Stops all work, saves what is left, and lets other tabs have the project.
    pub async fn close(self) {
        self.file_task.cancel();
        self.model_task.cancel();
        self.monitoring.task.cancel();
        self.run.interrupt();
        self.monitoring.task.finished().await;
        self.model_task.finished().await;
        self.file_task.finished().await;
        self.saver.finish().await;
    }
}

fn stats(library: &Library, classes: &[String]) -> DatasetStats {
    let numbers: HashMap<&str, usize> = classes.iter().map(String::as_str).zip(0..).collect();
    let mut stats = DatasetStats { classes: vec![0; classes.len()], ..DatasetStats::default() };
    for info in library.infos() {
        stats.files += 1;
        stats.frames += info.frames.len();
        stats.videos += usize::from(info.duration.is_some());
        stats.seconds += info.duration.unwrap_or(0.0);
        stats.simulated |= info.simulated;
        let frames_before = |time: f64| info.frames.partition_point(|frame| frame.time < time);
        for span in &info.labels.spans {
            if let Some(&class) = numbers.get(span.label.as_str()) {
                stats.classes[class] += frames_before(span.end) - frames_before(span.start);
            }
        }
    }
    stats.unlabelled = stats.frames - stats.classes.iter().sum::<usize>();
    stats
}
