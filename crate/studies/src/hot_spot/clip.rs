//! A video as training reads it: every frame preprocessed, and labelled from the key frames.

use std::collections::{HashMap, VecDeque};

use emberlens_data::shell::{
    Geometry, Method, Preprocessor, Reference, Size, Step, VideoExcerpt, bounding, mask, pixels_in,
};
use emberlens_protocol::spot::{self, CELL, Note, Rectangle, boxes_at};
use emberlens_protocol::{Error, Result, SourceInfo};
use serde::{Deserialize, Serialize};

use super::alarm::CERTAIN;

/// Working pixels around a box that count neither as spot nor as shell, since a box is rough.
const IGNORED_MARGIN: f32 = 3.0;
/// The plain rule takes each pixel's least residual over this long.
const RULE_SECONDS: f64 = 1.0;

#[derive(Clone, Serialize, Deserialize)]
pub struct Video {
    pub source: SourceInfo,
    pub geometry: Geometry,
    pub video_excerpt: VideoExcerpt,
}

#[derive(Serialize, Deserialize)]
pub struct Clip {
    pub name: String,
    pub group: Option<String>,
    pub size: Size,
    /// The frames after the reference window.
    pub frames: Vec<ClipFrame>,
    /// Its first reference, if no spot glowed in it.
    pub healthy: Option<Reference>,
    pub notes: Vec<Note>,
}

#[derive(Serialize, Deserialize)]
pub struct ClipFrame {
    pub number: u32,
    pub time: f64,
    #[serde(with = "serde_bytes")]
    pub inputs: Vec<u8>,
    /// The first under its reference, or after a gap.
    pub is_first: bool,
    /// A score that preprocessing decides, which overrides the network's.
    pub settled: Option<f32>,
    pub annotations: Vec<Annotation>,
    /// The cell outside every annotation that looks most like glow.
    pub brightest: usize,
    /// The plain rule's score.
    pub rule: i8,
}

/// A labelled spot on one frame, in working pixels.
#[derive(Serialize, Deserialize)]
pub struct Annotation {
    /// Around its mask.
    pub bounds: Rectangle,
    ignored: Rectangle,
    /// The cell at its middle, then those that it mostly covers.
    pub cells: Vec<usize>,
    /// Seconds since its first frame here.
    pub age: f64,
}

/// A spot in the reference is always an alarm, and a view that has changed never starts one.
pub fn settled_score(reference: &Reference, is_steady: bool) -> Option<f32> {
    if reference.glowing.is_empty() { (!is_steady).then_some(0.0) } else { Some(CERTAIN) }
}

pub fn too_short(source: &SourceInfo, method: Method) -> Error {
    let needed = source.labels.references.first().unwrap_or(&0.0) + method.reference_seconds;
    Error::Spot(spot::Error::ClipTooShort {
        file: source.name.clone(),
        seconds: source.duration.unwrap_or(0.0),
        needed,
    })
}

pub fn cell_of(pixel: usize, width: usize) -> usize {
    pixel / width / CELL * (width / CELL) + pixel % width / CELL
}

pub fn cell_bounds(cell: usize, width: usize) -> Rectangle {
    let [x, y] = [cell % (width / CELL), cell / (width / CELL)].map(|at| (at * CELL) as f32);
    Rectangle { x, y, width: CELL as f32, height: CELL as f32 }
}

impl Annotation {
    fn new(rough: Rectangle, residual: &[f32], size @ [width, _]: Size, age: f64) -> Option<Self> {
        let pixels = mask(residual, size, rough);
        let bounds = bounding(&pixels, width);
        let [x, y] = bounds.centre();
        let middle =
            pixels_in(Rectangle { x, y, width: 0.01, height: 0.01 }, size).next().filter(|_| !pixels.is_empty())?;
        let mut cells: Vec<usize> = pixels.iter().map(|&pixel| cell_of(pixel, width)).collect();
        cells.sort_unstable();
        let enough = (CELL * CELL * 3 / 4).min(pixels.len().div_ceil(3));
        let covered =
            cells.chunk_by(|first, second| first == second).filter(|run| run.len() >= enough).map(|run| run[0]);
        Some(Self {
            bounds,
            ignored: rough.grown(IGNORED_MARGIN),
            cells: [cell_of(middle, width)].into_iter().chain(covered).collect(),
            age,
        })
    }
}

impl ClipFrame {
    pub fn is_clear(&self, cell: usize, width: usize) -> bool {
        self.annotations.iter().all(|annotation| annotation.ignored.shared_area(cell_bounds(cell, width)) == 0.0)
    }
}

impl Video {
    pub fn check(&self) -> Result<()> {
        let SourceInfo { name, width, height, labels, .. } = &self.source;
        let whole = |[width, height]: [f32; 2]| Rectangle { x: 0.0, y: 0.0, width, height };
        let is_within = |bounds: Rectangle, size| 2.0 * bounds.shared_area(whole(size)) >= bounds.width * bounds.height;
        for key in &labels.keys {
            let (file, frame, frames) = (name.clone(), key.frame, self.video_excerpt.frames);
            return Err(Error::Spot(if frame >= frames {
                spot::Error::KeyFrameBeyondEnd { file, frame, frames }
            } else if !is_within(key.bounds, [*width as f32, *height as f32]) {
                spot::Error::BoxOutsideFrame { file, frame, width: *width, height: *height }
            } else if self
                .geometry
                .to_working(key.bounds)
                .shared_area(whole(self.geometry.size.map(|side| side as f32)))
                == 0.0
            {
                spot::Error::BoxOutsideShell { file, frame }
            } else {
                continue;
            }));
        }
        Ok(())
    }

    fn notes(&self, moves: &[f64], glows: bool) -> Vec<Note> {
        let (file, keys) = (|| self.source.name.clone(), &self.source.labels.keys);
        let (used, frames) = (self.video_excerpt.reduced_frames.len() as u32, self.video_excerpt.frames);
        let lone = keys.iter().filter(|key| keys.iter().filter(|other| other.spot == key.spot).count() == 1);
        (moves.iter().map(|&seconds| Note::Moved { file: file(), seconds }))
            .chain(glows.then(|| Note::GlowInReference { file: file() }))
            .chain((used < frames).then(|| Note::Excerpted { file: file(), used, frames }))
            .chain(lone.map(|key| Note::LoneKeyFrame { file: file(), spot: key.spot.clone() }))
            .collect()
    }

    pub(super) fn prepare(&self, method: Method) -> Result<Clip> {
        let (labels, size @ [width, height]) = (&self.source.labels, self.geometry.size);
        let mut preprocessor = Preprocessor::new(method, size, &labels.references, Vec::new());
        let (mut frames, mut healthy, mut glows) = (Vec::<ClipFrame>::new(), None, false);
        let (mut births, mut recent) = (HashMap::new(), VecDeque::<(f64, Vec<i8>)>::new());
        for still in &self.video_excerpt.reduced_frames {
            let (number, time) = (still.number, still.time);
            let boxes = boxes_at(&labels.keys, number);
            for (spot, _) in &boxes {
                births.entry(*spot).or_insert(time);
            }
            let (Step::Ready(prepared), Some(reference)) =
                (preprocessor.push(time, &still.rgb), preprocessor.reference())
            else {
                continue;
            };
            glows |= !reference.glowing.is_empty();
            if frames.is_empty() && births.is_empty() {
                // The labels settle any doubt about a pale patch.
                healthy = reference.glowing.is_empty().then(|| reference.clone());
                healthy.iter_mut().for_each(|reference| reference.doubted.clear());
            }
            recent.retain(|(then, _)| time - then < RULE_SECONDS);
            recent.push_back((
                time,
                prepared.inputs.iter().step_by(method.channels()).map(|byte| byte.cast_signed()).collect(),
            ));
            let mut least = vec![i8::MAX; width * height];
            recent.iter().for_each(|(_, frame)| {
                least.iter_mut().zip(frame).for_each(|(least, &value)| *least = value.min(*least))
            });
            let annotation = |&(spot, bounds)| {
                Annotation::new(self.geometry.to_working(bounds), &prepared.residual, size, time - births[spot])
            };
            let mut frame = ClipFrame {
                number,
                time,
                is_first: prepared.is_first || frames.last().is_some_and(|last| last.number + 1 != number),
                settled: settled_score(reference, prepared.is_steady),
                annotations: boxes.iter().filter_map(annotation).collect(),
                brightest: 0,
                rule: if time - recent[0].0 < RULE_SECONDS / 2.0 { 0 } else { least.into_iter().max().unwrap_or(0) },
                inputs: prepared.inputs,
            };
            let mut peak = f32::MIN;
            for (pixel, [_, glow]) in (0..width * height).map(|pixel| (pixel, method.glow(&frame.inputs, pixel))) {
                if glow > peak && frame.is_clear(cell_of(pixel, width), width) {
                    (peak, frame.brightest) = (glow, cell_of(pixel, width));
                }
            }
            frames.push(frame);
        }
        if frames.is_empty() {
            return Err(too_short(&self.source, method));
        }
        let notes = self.notes(&preprocessor.moves, glows);
        Ok(Clip { name: self.source.name.clone(), group: labels.group.clone(), size, frames, healthy, notes })
    }
}

impl Clip {
    /// Another preprocessing of the same video, under these labels. A frame that it did not judge is left blank.
    pub fn with_inputs_of(mut self, other: Self) -> Self {
        let length = other.frames[0].inputs.len();
        let mut inputs: HashMap<u32, Vec<u8>> =
            other.frames.into_iter().map(|frame| (frame.number, frame.inputs)).collect();
        self.frames
            .iter_mut()
            .for_each(|frame| frame.inputs = inputs.remove(&frame.number).unwrap_or_else(|| vec![0; length]));
        self
    }
}
