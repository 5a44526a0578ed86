//! The client's registry of studies.

use emberlens_protocol::Study;

use crate::study::StudyHooks;
use crate::{emission_risk, flame_state, hot_spot, soft_sensor};

pub(crate) fn hooks(study: Study) -> &'static StudyHooks {
    match study {
        Study::FlameState => &flame_state::HOOKS,
        Study::HotSpot => &hot_spot::HOOKS,
        Study::EmissionRisk => &emission_risk::HOOKS,
        Study::SoftSensor => &soft_sensor::HOOKS,
    }
}

/// Says that a study leaves out so many videos or images.
pub fn unused_media_sentence(study: Study, files: usize) -> String {
    (hooks(study).unused_media)(files)
}
