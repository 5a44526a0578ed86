//! Notices a moved camera or a cut, from the shell's fine texture.

use super::plane::{dot, high_pass};
use super::{Lab, Size};

/// A reference whose correlation with its own frames is below this has too little texture to show movement.
pub(super) const FEATURELESS: f32 = 0.3;
/// The least correlation of a steady view, as a share of the usual one.
pub(super) const MIN_CORRELATION: f32 = 0.35;
/// By how much a shifted copy must fit better, for the view to have slipped.
pub(super) const SLIP: f32 = 0.02;
pub(super) const TEXTURE_RADIUS: usize = 2;
/// A new view must hold still for this long, which mist does not.
const SETTLING_SECONDS: f64 = 1.0;

/// High-pass filtered lightness, normalised to unit length. It is clipped, so that a few bright wisps cannot outweigh
/// the rest.
pub struct Texture(Vec<f32>);

impl Texture {
    pub fn new(picture: &Lab, size: Size) -> Self {
        let mut values = high_pass(&picture.0[0], size, TEXTURE_RADIUS);
        let limit = 2.0 * dot(&values, &values, |value, _| value.abs()) / values.len() as f32;
        values.iter_mut().for_each(|value| *value = value.max(-limit).min(limit));
        let length = dot(&values, &values, |value, _| value * value).sqrt().max(1e-6);
        values.iter_mut().for_each(|value| *value /= length);
        Self(values)
    }

    pub fn correlation(&self, other: &Self) -> f32 {
        self.shifted_correlation(other, 0)
    }

    fn shifted_correlation(&self, other: &Self, shift: usize) -> f32 {
        dot(&self.0[shift..], &other.0, |own, other| own * other)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum View {
    Steady,
    Unsettled,
    /// It has been another view since this time.
    Moved(f64),
}

pub struct Steadiness {
    reference: Texture,
    /// The usual correlation between the reference and its own frames.
    usual: f32,
    width: usize,
    /// When the view that may be a new one began, and its texture.
    candidate: Option<(f64, Texture)>,
}

impl Steadiness {
    pub fn new(reference: Texture, usual: f32, width: usize) -> Self {
        Self { reference, usual, width, candidate: None }
    }

    pub fn watch(&mut self, time: f64, texture: Texture) -> View {
        let (reference, correlation) = (&self.reference, self.reference.correlation(&texture));
        // Streaks look the same after a shift along them, but a shifted copy then fits better still.
        let shifted =
            |shift| reference.shifted_correlation(&texture, shift).max(texture.shifted_correlation(reference, shift));
        let has_slipped = [1, self.width].into_iter().any(|shift| shifted(shift) > correlation + SLIP);
        if self.usual < FEATURELESS || (correlation > MIN_CORRELATION * self.usual && !has_slipped) {
            self.candidate = None;
            return View::Steady;
        }
        match self.candidate.as_ref().filter(|(_, first)| first.correlation(&texture) > 0.5 * self.usual) {
            Some(&(since, _)) if time - since >= SETTLING_SECONDS => return View::Moved(since),
            Some(_) => {}
            None => self.candidate = Some((time, texture)),
        }
        View::Unsettled
    }
}
