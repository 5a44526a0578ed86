//! The labelled frames of a run, checked and ready to split.

use std::collections::{BTreeMap, HashMap, HashSet};

use emberlens_data::order::looks_sequential;
use emberlens_data::split::{Item, Origin};
use emberlens_ordering::NaturalKey;
use emberlens_protocol::flame::{self, Classifier};
use emberlens_protocol::{
    Error, FrameRef, Note, Picture, Recipe, Result, Sampling, SourceInfo, SplitChoice, class_key, limits,
};

use super::frames::{Frames, Windows};
use crate::Sample;
use crate::evaluation::{Evaluation, FoldPlanner, Scheme};

const CONTEXT_SECONDS: f64 = 2.0;

/// Frames are numbered in the order of their files' names, unlabelled ones too, since they serve as context.
pub struct Dataset {
    pub sources: Vec<SourceInfo>,
    pub frames: Frames,
    /// For each frame, its source and its number there.
    places: Vec<(usize, usize)>,
    /// For each frame; only those of `labelled` frames mean anything.
    items: Vec<Item>,
    pub labelled: Vec<usize>,
    pub classes: Vec<String>,
    /// Seconds of the past that a frame may draw on; 0 for none.
    pub context: f64,
    pub notes: Vec<Note>,
}

/// The classes in alphabetical order, each in its first spelling, and each label's place among them.
pub fn number_classes(labels: &[Option<&str>]) -> (Vec<String>, Vec<Option<usize>>) {
    let mut spellings: BTreeMap<String, &str> = BTreeMap::new();
    labels.iter().flatten().for_each(|label| _ = spellings.entry(class_key(label)).or_insert(label.trim()));
    let keys: Vec<&String> = spellings.keys().collect();
    let truth = labels.iter().map(|&label| keys.binary_search(&&class_key(label?)).ok()).collect();
    (spellings.values().map(|&spelling| spelling.into()).collect(), truth)
}

pub fn check_class_count(classes: &[String]) -> Result<()> {
    match classes {
        [] => Err(Error::NoLabels),
        [class] => Err(Error::Flame(flame::Error::OneClass { class: class.clone() })),
        many if many.len() > limits::CLASSES => {
            Err(Error::Flame(flame::Error::TooManyClasses { classes: many.len() as u32 }))
        }
        _ => Ok(()),
    }
}

impl Dataset {
    pub fn new(
        sources: Vec<SourceInfo>,
        samples: Vec<Vec<Sample>>,
        recipe: &Recipe,
        mut notes: Vec<Note>,
    ) -> Result<Self> {
        let mut files: Vec<_> = sources.into_iter().zip(samples).collect();
        files.sort_by_cached_key(|(source, _)| NaturalKey::new(&source.name));
        let (sources, samples): (Vec<SourceInfo>, Vec<Vec<Sample>>) = files.into_iter().unzip();
        let samples: Vec<Sample> = samples.into_iter().flatten().collect();
        let places: Vec<_> = (0..sources.len())
            .flat_map(|source| (0..sources[source].frames.len()).map(move |frame| (source, frame)))
            .collect();
        if places.is_empty() {
            return Err(Error::NoFrames);
        }

        let labels: Vec<Option<&str>> = places.iter().map(|&(source, frame)| sources[source].label_of(frame)).collect();
        let (classes, truth) = number_classes(&labels);
        let truth: Vec<usize> = truth.into_iter().map(Option::unwrap_or_default).collect();

        let with_label: Vec<usize> = (0..labels.len()).filter(|&frame| labels[frame].is_some()).collect();
        let mut seen = HashSet::new();
        let labelled: Vec<usize> =
            with_label.iter().copied().filter(|&frame| seen.insert(&samples[frame].picture)).collect();
        let (unlabelled, copies) =
            ((labels.len() - with_label.len()) as u32, (with_label.len() - labelled.len()) as u32);
        notes.extend((unlabelled > 0).then_some(Note::Flame(flame::Note::UnlabelledFrames { frames: unlabelled })));
        notes.extend((copies > 0).then_some(Note::DuplicateFrames { frames: copies }));

        let items = items(&sources, &places, &truth);
        let frames = Frames { windows: Windows::new(&sources, 0.0), samples };
        let mut data = Self { sources, frames, places, items, labelled, classes, context: 0.0, notes };
        data.check_classes()?;
        if recipe.split == SplitChoice::Auto {
            data.settle_image_order();
        }
        data.settle_context(recipe);
        Ok(data)
    }

    fn check_classes(&self) -> Result<()> {
        check_class_count(&self.classes)?;
        match self
            .classes
            .iter()
            .zip(self.class_frames())
            .find(|(_, frames)| (*frames as usize) < limits::FRAMES_PER_CLASS)
        {
            Some((class, frames)) => Err(Error::Flame(flame::Error::TooFewFrames { class: class.clone(), frames })),
            None => Ok(()),
        }
    }

    /// Loose images count as a sequence only if they look like one.
    fn settle_image_order(&mut self) {
        let mut runs: BTreeMap<_, Vec<&Picture>> = BTreeMap::new();
        for &frame in self.labelled.iter().filter(|&&frame| self.items[frame].origin == Origin::Loose) {
            let Item { class, place, .. } = self.items[frame];
            runs.entry((class, place.map(|place| place.0))).or_default().push(&self.frames.samples[frame].picture);
        }
        if runs.is_empty() {
            return;
        }
        if looks_sequential(&runs.into_values().collect::<Vec<_>>()) {
            self.notes.push(Note::ImagesInOrder);
        } else {
            self.notes.push(Note::ImagesUnordered);
            self.items.iter_mut().filter(|item| item.origin == Origin::Loose).for_each(|item| item.place = None);
        }
    }

    /// A class with no video could never be predicted from the past, so then no frame draws on it.
    fn settle_context(&mut self, recipe: &Recipe) {
        let at_least_three_frames = CONTEXT_SECONDS.max(2.0 * self.sampling().interval);
        let context = recipe.context.unwrap_or(if flame::classifier(recipe) == Classifier::Cnn {
            0.0
        } else {
            at_least_three_frames
        });
        let windows = Windows::new(&self.sources, context);
        let with_past = |class| {
            self.labelled.iter().filter(|&&frame| self.class(frame) == class && windows.has_past(frame)).count()
        };
        if (0..self.classes.len()).all(|class| with_past(class) >= limits::FRAMES_PER_CLASS) {
            (self.context, self.frames.windows) = (context, windows);
        }
    }

    pub fn class(&self, frame: usize) -> usize {
        self.items[frame].class
    }

    pub fn class_frames(&self) -> Vec<u32> {
        let mut counts = vec![0; self.classes.len()];
        self.labelled.iter().for_each(|&frame| counts[self.class(frame)] += 1);
        counts
    }

    pub fn of_class(&self, frames: &[usize], class: usize) -> Vec<usize> {
        frames.iter().copied().filter(|&frame| self.class(frame) == class).collect()
    }

    pub fn reference(&self, frame: usize) -> FrameRef {
        let (source, number) = self.places[frame];
        FrameRef { source: self.sources[source].name.clone(), time: self.sources[source].frames[number].time }
    }

    pub fn sampling(&self) -> Sampling {
        Sampling::of(&self.sources)
    }

    pub fn is_simulated(&self) -> bool {
        self.sources.iter().any(|source| source.simulated)
    }

    pub fn split(&self, frames: &[usize], choice: SplitChoice, scheme: Scheme, seed: u64) -> Evaluation {
        FoldPlanner { items: &self.items, choice, min_gap: self.frames.windows.longest(), min_train: 0 }.plan(
            frames,
            scheme,
            &[seed],
        )
    }

    /// The split behind the score. A recording may be cut where it must, but never a group that the user set.
    pub fn test_split(&self, choice: SplitChoice, scheme: Scheme, seed: u64) -> Result<Evaluation> {
        let split = self.split(&self.labelled, choice, scheme, seed);
        let is_grouped =
            |class: &usize| matches!(self.items[self.of_class(&self.labelled, *class)[0]].origin, Origin::Group(_));
        match split.cut_classes().iter().copied().find(is_grouped) {
            Some(class) => Err(Error::Flame(flame::Error::TooFewGroups { class: self.classes[class].clone() })),
            None => Ok(split),
        }
    }
}

/// A video is a sequence of its own. The images of one folder are one, in the order of their names.
fn items(sources: &[SourceInfo], places: &[(usize, usize)], truth: &[usize]) -> Vec<Item> {
    let mut groups: HashMap<&str, usize> = HashMap::new();
    let mut folders: HashMap<&str, (usize, usize)> = HashMap::new();
    let item = |(&(number, frame), &class): (&(usize, usize), &usize)| {
        let source = &sources[number];
        let origin = match (&source.labels.group, source.duration) {
            (Some(group), _) => Origin::Group(*groups.entry(group).or_insert(number)),
            (None, Some(_)) => Origin::Recording(number),
            (None, None) => Origin::Loose,
        };
        let place = match origin {
            Origin::Loose => {
                let folder = source.name.rsplit_once('/').map_or("", |(folder, _)| folder);
                *folders.entry(folder).and_modify(|place| place.1 += 1).or_insert((number, 0))
            }
            _ => (number, frame),
        };
        Item { class, origin, place: Some(place) }
    };
    places.iter().zip(truth).map(item).collect()
}
