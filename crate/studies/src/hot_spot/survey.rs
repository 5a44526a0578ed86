//! One pass over a video: its references, its camera moves, and its slice of position against time.

use emberlens_data::frame::Frame;
use emberlens_data::shell::{Geometry, Method, Preprocessor, Reference, Step};
use emberlens_protocol::spot::{Rectangle, Survey, Variant};
use emberlens_protocol::{Recipe, Result, SourceInfo};

use super::preset::preprocessing;
use super::{clip, pictures};

const SLICE_COLUMNS: usize = 800;

pub struct Surveyor {
    source: SourceInfo,
    method: Method,
    pub(super) geometry: Geometry,
    pub(super) preprocessor: Preprocessor,
    survey: Survey,
    /// Column by column: the least, over the column's frames, of each row's strongest residual.
    slice: Vec<Option<Vec<f32>>>,
    seen: usize,
}

impl Surveyor {
    /// `times` are the player's, one for each frame.
    pub fn new(source: &SourceInfo, recipe: &Recipe, times: Vec<f64>, known: Vec<Reference>) -> Self {
        let (method, geometry) = (preprocessing(recipe, Variant::Crnn), Geometry::new(source, &recipe.spot));
        let [width, height] = geometry.size.map(|side| side as f32);
        let shell = geometry.to_video(Rectangle { x: 0.0, y: 0.0, width, height });
        Self {
            source: source.clone(),
            method,
            geometry,
            preprocessor: Preprocessor::new(method, geometry.size, &source.labels.references, known),
            slice: vec![None; times.len().min(SLICE_COLUMNS)],
            survey: Survey { times, shell, size: geometry.size.map(|side| side as u32), ..Survey::default() },
            seen: 0,
        }
    }

    /// Takes the next frame, and returns its seconds from the first.
    pub fn push(&mut self, frame: &Frame) -> (f64, Step) {
        let (survey, number) = (&mut self.survey, self.seen);
        let time = survey.times[number] - survey.times[0];
        let step = self.preprocessor.push(time, &self.geometry.reduce(frame));
        self.seen += 1;
        if let (Step::Ready(prepared), Some(reference)) = (&step, self.preprocessor.reference()) {
            if prepared.is_first {
                survey.glows |= !reference.glowing.is_empty();
                survey.doubted.extend(reference.doubted.iter().map(|&patch| self.geometry.to_video(patch)));
                survey.references.push((number as u32, postcard::to_stdvec(reference).expect("it serialises").into()));
            }
            let [width, height] = self.geometry.size;
            let place = (number as u64 * self.slice.len() as u64 / survey.times.len() as u64) as usize;
            let column = self.slice[place].get_or_insert_with(|| vec![f32::MAX; height]);
            for (least, row) in column.iter_mut().zip(prepared.residual.chunks(width)) {
                let strongest = row.iter().fold(f32::MIN, |most, &value| if value > most { value } else { most });
                *least = least.min(strongest - row.iter().sum::<f32>() / width as f32);
            }
        }
        (time, step)
    }

    pub fn finish(mut self) -> Result<Survey> {
        if self.survey.references.is_empty() {
            return Err(clip::too_short(&self.source, self.method));
        }
        self.survey.times.truncate(self.seen);
        Ok(Survey {
            moves: self.preprocessor.moves,
            slice: pictures::slice(&self.slice, self.geometry.size[1]),
            ..self.survey
        })
    }
}
