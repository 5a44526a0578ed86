//! The rule from each frame's score to its alarm.

pub const USUAL_THRESHOLD: f64 = 0.7;
pub(super) const LONGEST_HOLD: f64 = 1.0;

/// An alarm starts at the threshold and goes on at half of it. Mist may hide a spot, so an alarm then holds for as
/// long as it had lasted, up to a second.
pub struct Alarm {
    threshold: f32,
    /// When the present alarm began, and when a score last bore it out.
    span: Option<(f64, f64)>,
}

impl Alarm {
    pub fn new(threshold: f64) -> Self {
        Self { threshold: threshold as f32, span: None }
    }

    pub fn is_borne_out(&self, score: f32) -> bool {
        score >= if self.span.is_some() { self.threshold / 2.0 } else { self.threshold }
    }

    pub fn sounds(&mut self, time: f64, score: f32) -> bool {
        self.span = match self.span {
            span if self.is_borne_out(score) => Some((span.map_or(time, |(since, _)| since), time)),
            span => span.filter(|(since, last)| time - last < (last - since).min(LONGEST_HOLD)),
        };
        self.span.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blip_is_not_held_but_a_spot_behind_mist_is() {
        let mut alarm = Alarm::new(0.6);
        let scores = [0.5, 0.7, 0.0, 0.9, 0.4, 0.9, 0.9, 0.0, 0.0, 0.0, 0.0];
        let heard: Vec<u8> =
            (0..).zip(scores).map(|(frame, score)| alarm.sounds(f64::from(frame) / 4.0, score).into()).collect();
        assert_eq!(heard, [0, 1, 0, 1, 1, 1, 1, 1, 1, 0, 0]);
    }
}
