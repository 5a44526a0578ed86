//! Debounces one alarm's condition over its hold time.

/// A timer that counts up while the condition holds and down while it does not, so that one stray frame does not
/// restart it.
#[derive(Default)]
pub struct Debouncer {
    level: f64,
    pub is_raised: bool,
}

impl Debouncer {
    /// Returns whether this raised it or cleared it.
    pub fn advance(&mut self, seconds: f64, holds: bool, hold: f64) -> bool {
        self.level = (self.level + if holds { seconds } else { -seconds }).clamp(0.0, hold);
        let turns = holds != self.is_raised && if holds { self.level >= hold } else { self.level <= 0.0 };
        self.is_raised ^= turns;
        turns
    }
}
