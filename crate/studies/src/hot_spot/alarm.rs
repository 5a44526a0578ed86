//! The rule from each frame's score to its alarm.

/// The score of what needs no confirming, such as a glow in the reference.
pub const CERTAIN: f32 = 1.0;
/// Seconds for which a score must stay at the threshold. Mist that looks like a new spot seldom does.
pub(super) const CONFIRMATION: f64 = 0.15;
/// Seconds that an alarm must have lasted before it is held at all.
pub(super) const SHORTEST_HELD: f64 = 0.3;
pub(super) const LONGEST_HOLD: f64 = 1.0;

#[derive(Clone, Copy)]
enum Phase {
    Quiet,
    Rising { since: f64 },
    Active { since: f64, confirmed: f64 },
}

/// Hysteresis: an alarm starts once the score has stayed at the threshold, and goes on at half of it. Mist may hide a
/// spot, so an alarm then holds for nearly as long as it had lasted, up to a second.
pub struct Alarm {
    threshold: f32,
    phase: Phase,
}

impl Alarm {
    pub fn new(threshold: f64) -> Self {
        Self { threshold: threshold as f32, phase: Phase::Quiet }
    }

    pub fn is_confirmed(&self, score: f32) -> bool {
        score >= if self.is_active() { self.threshold / 2.0 } else { self.threshold }
    }

    fn is_active(&self) -> bool {
        matches!(self.phase, Phase::Active { .. })
    }

    pub fn sounds(&mut self, time: f64, score: f32) -> bool {
        let started = Phase::Active { since: time, confirmed: time };
        self.phase = match (self.phase, self.is_confirmed(score)) {
            (Phase::Active { since, .. }, true) => Phase::Active { since, confirmed: time },
            (Phase::Active { since, confirmed }, false)
                if time - confirmed < (confirmed - since - SHORTEST_HELD).min(LONGEST_HOLD) =>
            {
                self.phase
            }
            (_, false) => Phase::Quiet,
            _ if score >= CERTAIN => started,
            (Phase::Rising { since }, true) if time - since >= CONFIRMATION => started,
            (Phase::Rising { .. }, true) => self.phase,
            (Phase::Quiet, true) => Phase::Rising { since: time },
        };
        self.is_active()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Scores are in tenths, at ten frames a second.
    fn with_alarms(scores: &str) -> String {
        let mut alarm = Alarm::new(0.6);
        let sounds = |(frame, digit): (u32, char)| {
            let score = digit.to_digit(11).unwrap() as f32 / 10.0;
            if alarm.sounds(f64::from(frame) / 10.0, score) { '#' } else { '.' }
        };
        (0..).zip(scores.chars()).map(sounds).collect()
    }

    #[test]
    fn a_blip_is_no_alarm_and_a_brief_alarm_is_not_held() {
        assert_eq!(with_alarms("5770959099940000"), "..........##....");
    }

    #[test]
    fn a_spot_behind_mist_is_held() {
        assert_eq!(with_alarms("99999999900900"), "..############");
        let long = with_alarms(&format!("{}{}", "9".repeat(40), "0".repeat(12)));
        assert_eq!((&long[40..49], &long[50..]), ("#########", ".."));
    }

    #[test]
    fn what_is_certain_starts_at_once() {
        assert_eq!(with_alarms("0a0"), ".#.");
    }
}
