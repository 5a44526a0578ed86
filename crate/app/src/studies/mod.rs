//! The page's registry of studies. Their modules are private, so shared code cannot reach into one.

mod emission_risk;
mod flame_state;
mod hot_spot;
mod soft_sensor;

use crate::screens::Screens;

/// In the order in which the page offers them.
pub const ALL: &[&Screens] =
    &[&flame_state::SCREENS, &hot_spot::SCREENS, &emission_risk::SCREENS, &soft_sensor::SCREENS];

#[cfg(test)]
mod tests {
    use emberlens_protocol::Study;

    use super::*;

    #[test]
    fn every_study_is_registered_once() {
        for &study in Study::ALL {
            assert_eq!(ALL.iter().filter(|screens| screens.study == study).count(), 1, "{study:?}");
        }
    }
}
