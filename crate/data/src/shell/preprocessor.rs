//! Takes a video's references as they come, and turns every later frame into a network's inputs.

use std::collections::VecDeque;

use emberlens_protocol::spot::{Rectangle, Variant};
use serde::{Deserialize, Serialize};

use super::plane::high_pass;
use super::steadiness::{Steadiness, Texture, View};
use super::{Lab, Reference, Size};

const MAX_REFERENCE_FRAMES: f64 = 100.0;
/// Glare is smooth over this many working pixels, and a young spot is not.
pub(super) const GLARE_RADIUS: usize = 12;
/// Input steps for a unit of L*, a* and b*, and for the paper's residual.
pub(super) const STEPS: [f32; 3] = [4.0, 8.0, 6.0];
const LUMA_STEPS: f32 = 400.0;
/// Time constants, in seconds, of the exponential smoothing: for rising lightness, for falling lightness, and for
/// colour.
pub(super) const RISE: f32 = 0.4;
pub(super) const FALL: f32 = 0.05;
pub(super) const FOLLOW: f32 = 0.2;

/// What a network is given of each pixel. The light is corrected to suit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum InputKind {
    /// The paper's: the residual in luma, after matching each Lab plane's mean and deviation to the reference.
    LumaResidual,
    /// Eight high-pass filtered channels, after a median gain: the residual in L*, a* and b*, each of those smoothed
    /// over time, and the reference's own L* and a*.
    LabChannels,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Method {
    pub input: InputKind,
    pub variant: Variant,
    pub reference_seconds: f64,
}

impl Method {
    pub fn channels(self) -> usize {
        match self.input {
            InputKind::LumaResidual => 1,
            InputKind::LabChannels => 8,
        }
    }

    /// One pixel's smoothed lightness above the reference, in L*, and how much it looks like glow.
    pub fn glow(self, inputs: &[u8], pixel: usize) -> [f32; 2] {
        let input = |channel: usize| f32::from(inputs[pixel * self.channels() + channel].cast_signed());
        match self.input {
            InputKind::LumaResidual => [100.0 * input(0) / LUMA_STEPS; 2],
            InputKind::LabChannels => [input(3) / STEPS[0], input(3) / STEPS[0] + input(4) / STEPS[1]],
        }
    }

    fn has_grey_consistency(self) -> bool {
        !matches!(self.variant, Variant::NoPreprocessing | Variant::NoGreyConsistency)
    }
}

pub enum Step {
    /// The reference is still being taken. It holds whatever glows in it so far.
    Reference(Vec<Rectangle>),
    Ready(Prepared),
}

pub struct Prepared {
    /// Signed bytes, pixel by pixel.
    pub inputs: Vec<u8>,
    pub residual: Vec<f32>,
    /// The first frame under a new reference.
    pub is_first: bool,
    pub is_steady: bool,
}

pub struct Preprocessor {
    method: Method,
    size: Size,
    /// The times at which the user wants a reference taken.
    planned: VecDeque<f64>,
    /// Whether the user chose the present reference, and so has seen that its pale patches are stains.
    is_confirmed: bool,
    /// Healthy references from other recordings.
    known: Vec<Reference>,
    confirmed: Option<Reference>,
    phase: Phase,
    /// When the camera moved or the video was cut.
    pub moves: Vec<f64>,
}

enum Phase {
    Starting,
    Waiting,
    Learning { since: f64, frames: Vec<Vec<u8>>, glowing: Vec<Rectangle> },
    Running(Box<Running>),
}

struct Running {
    reference: Reference,
    subtracted: Reference,
    reference_high_pass: [Vec<f32>; 2],
    steadiness: Steadiness,
    smoothed: [Vec<f32>; 3],
    last_time: Option<f64>,
}

impl Preprocessor {
    /// With no `references`, one is taken at the start.
    pub fn new(method: Method, size: Size, references: &[f64], known: Vec<Reference>) -> Self {
        let planned = references.iter().copied().collect();
        let phase = if references.is_empty() { Phase::Starting } else { Phase::Waiting };
        Self { method, size, planned, is_confirmed: false, known, confirmed: None, phase, moves: Vec::new() }
    }

    pub fn reference(&self) -> Option<&Reference> {
        if let Phase::Running(running) = &self.phase { Some(&running.reference) } else { None }
    }

    /// Takes a new reference from the next frame on, in which the user has seen no hot spot.
    pub fn confirm_healthy(&mut self) {
        self.planned.push_front(f64::MIN);
    }

    /// Whether the present reference is of a view that training showed, or that the user has confirmed as healthy. The last
    /// such view is remembered, in case the camera leaves it and comes back.
    pub fn knows_view(&mut self) -> bool {
        let Some(reference) = self.reference() else { return false };
        if self.is_confirmed && reference.is_healthy() {
            self.confirmed = Some(reference.clone());
            return true;
        }
        self.known.iter().chain(&self.confirmed).any(|known| known.shows_same(reference))
    }

    /// Where its own frames may glow, a healthy reference of the same view takes their place.
    fn learn(&self, frames: &[Vec<u8>], is_whole: bool) -> Reference {
        let mut own = Reference::new(frames, self.size, self.method.input, self.method.has_grey_consistency());
        if is_whole && !self.is_confirmed {
            own = own.searched_for_pale_glow();
        }
        let healthy =
            self.known.iter().chain(&self.confirmed).find(|known| !own.is_healthy() && known.shows_same(&own));
        healthy.cloned().unwrap_or(own)
    }

    pub fn push(&mut self, time: f64, rgb: &[u8]) -> Step {
        // Containers round their times.
        const SLACK: f64 = 1e-3;
        let learning = || Phase::Learning { since: time, frames: Vec::new(), glowing: Vec::new() };
        let window = self.method.reference_seconds;
        while self.planned.pop_front_if(|start| *start <= time + SLACK).is_some() {
            (self.phase, self.is_confirmed) = (learning(), true);
        }
        if matches!(self.phase, Phase::Starting) {
            self.phase = learning();
        }
        self.phase = match std::mem::replace(&mut self.phase, Phase::Waiting) {
            Phase::Learning { since, frames, .. } if !frames.is_empty() && time - since + SLACK >= window => {
                Phase::Running(Box::new(Running::new(self.learn(&frames, true), self.method)))
            }
            Phase::Learning { since, mut frames, mut glowing } => {
                if frames.len() as f64 <= (time - since + SLACK) / window * MAX_REFERENCE_FRAMES {
                    frames.push(rgb.to_vec());
                    if [1, 8, 32].contains(&frames.len()) {
                        glowing = self.learn(&frames, false).glowing;
                    }
                }
                self.phase = Phase::Learning { since, frames, glowing: glowing.clone() };
                return Step::Reference(glowing);
            }
            other => other,
        };
        let Phase::Running(running) = &mut self.phase else { return Step::Reference(Vec::new()) };
        let frame = running.reference.correct(rgb);
        match running.steadiness.watch(time, Texture::new(&frame, self.size)) {
            View::Moved(since) => {
                self.moves.push(since);
                (self.phase, self.is_confirmed) = (learning(), false);
                self.push(time, rgb)
            }
            view => Step::Ready(running.prepare(time, frame, self.method, view == View::Steady)),
        }
    }
}

fn byte(steps: f32) -> u8 {
    // Truncating after the offset rounds, without a call for each value.
    ((steps + 128.5) as u8).max(1) ^ 0x80
}

impl Running {
    fn new(reference: Reference, method: Method) -> Self {
        let (size, picture) = (reference.size, &reference.picture);
        let keeps_frame = matches!(method.variant, Variant::NoPreprocessing | Variant::NoResidual);
        let subtracted = if keeps_frame { reference.flattened() } else { reference.clone() };
        Self {
            reference_high_pass: [0, 1].map(|plane| high_pass(&subtracted.picture.0[plane], size, GLARE_RADIUS)),
            steadiness: Steadiness::new(Texture::new(picture, size), reference.correlation, size[0]),
            smoothed: [(); 3].map(|()| vec![0.0; size[0] * size[1]]),
            last_time: None,
            subtracted,
            reference,
        }
    }

    fn prepare(&mut self, time: f64, corrected: Lab, method: Method, is_steady: bool) -> Prepared {
        let residual = self.subtracted.residual(&corrected);
        let last_time = self.last_time.replace(time);
        let inputs = match method.input {
            InputKind::LumaResidual => residual.iter().map(|value| byte(value * LUMA_STEPS)).collect(),
            InputKind::LabChannels => {
                self.inputs(corrected, last_time.map_or(0.0, |last| (time - last).max(0.0) as f32))
            }
        };
        Prepared { inputs, residual, is_first: last_time.is_none(), is_steady }
    }

    fn inputs(&mut self, Lab(mut planes): Lab, elapsed: f32) -> Vec<u8> {
        let share = |seconds: f32| elapsed / (elapsed + seconds);
        let rates = [[RISE, FALL], [FOLLOW; 2], [FOLLOW; 2]].map(|pair| pair.map(share));
        for (index, (plane, smoothed)) in planes.iter_mut().zip(&mut self.smoothed).enumerate() {
            plane.iter_mut().zip(&self.subtracted.picture.0[index]).for_each(|(value, usual)| *value -= usual);
            *plane = high_pass(plane, self.reference.size, GLARE_RADIUS);
            let [rise, fall] = rates[index];
            for (smoothed, &value) in smoothed.iter_mut().zip(&*plane) {
                *smoothed += (value - *smoothed) * if value > *smoothed { rise } else { fall };
            }
        }
        let mut inputs = vec![0; 8 * planes[0].len()];
        for (channel, plane) in planes.iter().chain(&self.smoothed).chain(&self.reference_high_pass).enumerate() {
            let steps = STEPS[channel % 3];
            inputs
                .as_chunks_mut::<8>()
                .0
                .iter_mut()
                .zip(plane)
                .for_each(|(pixel, value)| pixel[channel] = byte(value * steps));
        }
        inputs
    }
}
