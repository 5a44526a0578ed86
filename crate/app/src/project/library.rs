//! A set of sampled files, in the order of their names.

use emberlens_ordering::natural_order;

use emberlens_client::Source;
use emberlens_protocol::SourceInfo;

use crate::text;

/// A frame's position in a library, valid until files are added or removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct FrameIndex {
    pub file: usize,
    pub frame: usize,
}

#[derive(Clone, Default)]
pub struct Library(Vec<Source>);

impl Library {
    pub fn sources(&self) -> &[Source] {
        &self.0
    }

    pub fn infos(&self) -> impl Iterator<Item = &SourceInfo> {
        self.0.iter().map(|source| &source.info)
    }

    pub fn infos_mut(&mut self) -> impl Iterator<Item = &mut SourceInfo> {
        self.0.iter_mut().map(|source| &mut source.info)
    }

    pub fn frames(&self) -> impl Iterator<Item = FrameIndex> {
        self.infos()
            .enumerate()
            .flat_map(|(file, info)| (0..info.frames.len()).map(move |frame| FrameIndex { file, frame }))
    }

    /// The source that holds a frame, if the frame still exists.
    pub fn source_of(&self, at: FrameIndex) -> Option<&Source> {
        self.0.get(at.file).filter(|source| at.frame < source.info.frames.len())
    }

    fn search(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|source| natural_order(&source.info.name, name))
    }

    pub fn index_of(&self, name: &str) -> Option<usize> {
        self.search(name).ok()
    }

    pub fn by_name(&self, name: &str) -> Option<&Source> {
        self.0.get(self.search(name).ok()?)
    }

    pub fn by_name_mut(&mut self, name: &str) -> Option<&mut Source> {
        self.search(name).ok().map(|file| &mut self.0[file])
    }

    /// The sampled frame that is on show at a moment.
    pub fn frame_at(&self, name: &str, time: f64) -> Option<FrameIndex> {
        let file = self.search(name).ok()?;
        let after = self.0[file].info.frames.partition_point(|frame| frame.time <= time);
        Some(FrameIndex { file, frame: after.saturating_sub(1) })
    }

    /// The name of a source with this digest whose original file is missing, as a large video's is after a reload.
    pub fn awaiting(&self, digest: u64) -> Option<&str> {
        let is_awaited =
            |source: &&Source| source.original.is_none() && !source.info.simulated && source.info.digest == digest;
        self.0.iter().find(is_awaited).map(|source| source.info.name.as_str())
    }

    /// Adds a source, and returns its name here and whether it is new.
    ///
    /// The same name with the same content is the same file, which keeps its labels. Any other is numbered.
    pub fn add(&mut self, mut source: Source) -> (String, bool) {
        let dropped = source.info.name.clone();
        let (stem, extension) = text::split_extension(&dropped);
        let mut number = 1;
        loop {
            let name = source.info.name.clone();
            match self.search(&name) {
                Err(index) => {
                    self.0.insert(index, source);
                    return (name, true);
                }
                Ok(file) if self.0[file].info.digest == source.info.digest => {
                    let old = &mut self.0[file];
                    if old.info.labels != Default::default() {
                        source.info.labels = std::mem::take(&mut old.info.labels);
                    }
                    source.original = source.original.or(old.original.take());
                    *old = source;
                    return (name, false);
                }
                Ok(_) => {
                    number += 1;
                    source.info.name = format!("{stem} ({number}){extension}");
                }
            }
        }
    }

    pub fn retain(&mut self, keep: impl FnMut(&Source) -> bool) {
        self.0.retain(keep);
    }
}

impl FromIterator<Source> for Library {
    fn from_iter<Sources: IntoIterator<Item = Source>>(sources: Sources) -> Self {
        let mut library = Self::default();
        sources.into_iter().for_each(|source| drop(library.add(source)));
        library
    }
}
